"""The clock, fault reports, the watchdog and child processes."""
