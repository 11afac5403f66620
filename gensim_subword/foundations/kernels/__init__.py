"""Compiled code. Kernels take arrays and scalars, and release the GIL."""
