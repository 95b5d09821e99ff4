"""What `saccade eval` and `saccade arena` share: arms to compare, and runs that can be resumed."""
