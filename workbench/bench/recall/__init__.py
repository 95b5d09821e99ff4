"""The recall benchmark: finding a moment in a day of video."""
