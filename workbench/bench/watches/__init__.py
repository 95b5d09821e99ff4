"""The benchmark of standing watches and of the day's summary, through the real programs."""
