"""What kernels are made with: compiling, caching, bit sets and vector lanes."""
