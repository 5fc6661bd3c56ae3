"""Runs the core: its settings, threads, Ctrl-C, progress, checkpoints and Dask."""
