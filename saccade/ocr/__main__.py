"""A program that reads a JPEG from standard input, and prints each sentence to say of its text."""

import sys

import cv2
import numpy as np

from saccade import pictures
from saccade.ocr import speech
from saccade.ocr.reader import TextReader

original = cv2.imdecode(np.frombuffer(sys.stdin.buffer.read(), np.uint8), cv2.IMREAD_COLOR)
if original is None:
    sys.exit("the input is not a picture")
reader = TextReader()
region = reader.locate(pictures.fit(original, 1280))
for sentence in speech.reading(region, reader.read(original, region) if region else ()):
    sys.stdout.buffer.write(f"{sentence}\n".encode())
    sys.stdout.buffer.flush()
