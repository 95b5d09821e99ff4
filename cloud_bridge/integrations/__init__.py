"""The owner's other systems, which the bridge calls: MCP servers and Home Assistant."""
