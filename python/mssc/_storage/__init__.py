"""Where evidence is kept: in memory, in a temporary file, and in a certificate's file."""
