"""The grammars that decide what the wearer meant."""
