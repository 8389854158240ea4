"""The tools that kernels are made with: compilation, caching, bit sets and SIMD lanes."""
