"""`saccade bench recall`: finding a moment in a day of video."""
