"""The latency benchmark: how long a wearer waits for an answer."""
