"""Two published analyses as tools: `mssc.study` (in `truth`) and `mssc.landscape`."""
