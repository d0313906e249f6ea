"""Forward models: plain physics, on NumPy and numba alone."""
