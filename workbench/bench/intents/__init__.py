"""The benchmark of the intent stage."""
