"""Measurements of a picture that need no language model."""
