"""Plants flakes in a real suite, and asks each tool for their causes. See docs/benchmarks.md."""
