"""The spending caps, priority and scheduling of work on the bridge."""
