"""One turn, spoken or typed, from its first packet to its stored record."""
