"""The two evolvers, and the examples, scorers and paired runner that they share."""
