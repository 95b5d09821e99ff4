"""The agent: a model with tools that look at the wearer's day, and work in a folder of files."""
