"""Checking a picture from outside, and putting it in the one format that every model takes."""

import io

import cv2
import numpy as np
from PIL import Image

from saccade.errors import SaccadeError
from saccade.pictures import Pixels
from saccade.wire import MAX_PICTURE_EDGE


def decode(picture: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(picture), formats=["WEBP", "JPEG", "PNG"])
        if max(image.size) > MAX_PICTURE_EDGE:  # known from the header, before any decoding
            raise SaccadeError(f"the picture is over {MAX_PICTURE_EDGE} pixels on a side")
        return image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise SaccadeError("the picture is not a whole WebP, JPEG or PNG file") from error


def size_of(picture: bytes) -> tuple[int, int]:
    """Of one that `decode` has accepted, from its header alone."""
    return Image.open(io.BytesIO(picture)).size


def media_type(picture: bytes) -> str:
    """Of one that `decode` has accepted."""
    return {b"R": "image/webp", b"\x89": "image/png"}.get(picture[:1], "image/jpeg")


def pixels_of(picture: bytes) -> Pixels:
    return cv2.cvtColor(np.asarray(decode(picture)), cv2.COLOR_RGB2BGR)


def to_jpeg(picture: bytes) -> bytes:
    """llama.cpp and Ollama cannot read WebP."""
    data = io.BytesIO()
    decode(picture).save(data, "JPEG", quality=88)
    return data.getvalue()
