"""The arena: scenarios in which an agent works on files from what a video shows."""
