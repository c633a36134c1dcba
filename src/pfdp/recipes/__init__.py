"""One short file for each paper, which wires the shared parts together."""
