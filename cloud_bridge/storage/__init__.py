"""The bridge's databases: one of paired devices, and one for each wearer."""
