"""A turn, spoken or typed, from its first packet to its record."""
