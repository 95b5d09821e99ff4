"""The hardware: cameras, audio, GPIO, the board and the network."""
