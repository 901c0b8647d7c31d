"""What every part may use: files written whole, kernels and threads."""
