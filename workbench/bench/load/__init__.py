"""Many simulated glasses on one real bridge, beside one pair alone."""
