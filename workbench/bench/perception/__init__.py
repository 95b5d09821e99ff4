"""The perception benchmark: reading, finding and declining, on real photos."""
