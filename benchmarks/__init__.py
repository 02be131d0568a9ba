"""Every measured figure in docs/benchmarks.md: `python -m benchmarks --help`."""
