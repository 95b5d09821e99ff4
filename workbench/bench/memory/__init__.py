"""The memory benchmark: how fast memories are ranked, and whether facts reach their questions."""
