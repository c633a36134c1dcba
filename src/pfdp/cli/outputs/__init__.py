"""Guards the files that commands write: what may be replaced, and by which run."""
