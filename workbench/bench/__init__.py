"""The benchmarks: each measured figure in the docs, beside its baseline."""
