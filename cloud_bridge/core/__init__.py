"""The records that the layers of the bridge pass to each other, and helpers for them."""
