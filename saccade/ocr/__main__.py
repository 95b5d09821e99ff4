"""A program that reads a JPEG from standard input, and prints its lines of text."""

import sys

import cv2
import numpy as np

from saccade.ocr.reader import TextReader

given = cv2.imdecode(np.frombuffer(sys.stdin.buffer.read(), np.uint8), cv2.IMREAD_COLOR)
assert given is not None
sys.stdout.buffer.write("\n".join(TextReader().lines(given)).encode())
