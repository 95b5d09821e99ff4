"""The device's store: its tables, its bounds, erasure, and recovery from damage."""
