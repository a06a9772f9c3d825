"""`python -m benchmarks [section ...]` measures the figures in docs/performance.md."""
