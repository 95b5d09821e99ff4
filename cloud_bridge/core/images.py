"""The checking of pictures from outside, and their conversion to what every model takes."""

import io
from collections.abc import Callable
from typing import TypeVar

import cv2
import numpy as np
from PIL import Image, ImageOps

from saccade.errors import SaccadeError
from saccade.pictures import Pixels, encode
from saccade.wire import MAX_PICTURE_EDGE

T = TypeVar("T")


def decode(picture: bytes) -> Image.Image:
    return _opened(picture, lambda image: image.convert("RGB"))


def _opened(picture: bytes, read: Callable[[Image.Image], T]) -> T:
    try:
        image = Image.open(io.BytesIO(picture), formats=["WEBP", "JPEG", "PNG"])
        if max(image.size) > MAX_PICTURE_EDGE:  # known from the header, before any decoding
            raise SaccadeError(f"the picture is over {MAX_PICTURE_EDGE} pixels on a side")
        return read(image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise SaccadeError("the picture is not a whole WebP, JPEG or PNG file") from error


def size_of(picture: bytes) -> tuple[int, int]:
    """The size of a picture that `decode` has accepted, from its header alone."""
    return Image.open(io.BytesIO(picture)).size


def media_type(picture: bytes) -> str:
    """The media type of a picture that `decode` has accepted."""
    return {b"R": "image/webp", b"\x89": "image/png"}.get(picture[:1], "image/jpeg")


def pixels_of(picture: bytes) -> Pixels:
    return cv2.cvtColor(np.asarray(decode(picture)), cv2.COLOR_RGB2BGR)


def upright(image: Image.Image) -> Pixels:
    """An image turned by its EXIF tag, and put on white where it is transparent."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # Pillow would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return cv2.cvtColor(np.asarray(flat), cv2.COLOR_RGBA2BGR)


def as_seen(picture: bytes) -> bytes:
    """A picture from a phone or a screen, as its viewer shows it."""
    return encode(_opened(picture, upright), "jpeg", 92)


def to_jpeg(picture: bytes) -> bytes:
    """A picture as JPEG, since llama.cpp and Ollama cannot read WebP.

    OpenCV encodes it, because Pillow would hold the interpreter's lock meanwhile.
    """
    return encode(pixels_of(picture), "jpeg", 88)
