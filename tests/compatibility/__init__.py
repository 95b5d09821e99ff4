"""What commit 7d41384 released still works: its data, its messages and its programs."""
