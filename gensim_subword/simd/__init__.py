"""Vector arithmetic, prefetching and the compile cache. Kernels release the GIL."""
