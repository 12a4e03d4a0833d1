"""Measurements of the product. `docs/benchmarks.md` has the figures and the method."""
