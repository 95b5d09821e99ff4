"""The device's database: its tables, its bounds and erasure."""
