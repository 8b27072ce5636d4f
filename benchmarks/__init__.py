"""Benchmarks and fitting. Run them with `scripts/bench`."""
