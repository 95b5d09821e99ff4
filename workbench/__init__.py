"""The commands that run on a laptop and use both sides: the demo, evaluations and benchmarks."""
