"""Erasure, retention and export of a wearer's data."""
