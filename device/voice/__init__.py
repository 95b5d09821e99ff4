"""The spoken conversation: its state, audio input, playback, commands and the offline queue."""
