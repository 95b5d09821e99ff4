"""The clock, fault reports, the watchdog, safe writing of files, and child processes."""
