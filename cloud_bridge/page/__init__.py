"""The owner's page: plain forms with no scripts. Each module is one part of it."""
