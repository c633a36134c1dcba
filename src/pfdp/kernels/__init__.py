"""The public kernels: each checks its arguments, allocates and calls the core."""
