"""Side-by-side benchmarks; see docs/performance.md."""
