"""The glasses: the program that watches, listens, uploads and speaks."""
