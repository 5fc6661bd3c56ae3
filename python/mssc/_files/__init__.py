"""Reading data and constraint files, and writing tables."""
