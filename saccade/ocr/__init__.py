"""Optical character recognition: finding the text in a photo, reading it, and wording it."""

from importlib.util import find_spec


def installed() -> bool:
    return find_spec("rapidocr") is not None
