"""Data and messages that commit 7d41384 wrote. They never change; make.py shows their origin."""
