"""Checks what the caller passes, and turns it into the problem that the core solves."""
