"""Image descriptors, which say how alike two pictures are, and the type of embeddings."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cloud_bridge.core.images import pixels_of
from saccade.frames import PictureFrame
from saccade.gate.descriptors import LearnedExtractor
from saccade.gate.glance import Glance

Vector = NDArray[np.float32]
EMBEDDING_SIZE = 384
_descriptor = cache(LearnedExtractor)


def image_descriptor(picture: bytes) -> bytes:
    """The gate's descriptor of a picture: a unit vector, in the form that is stored."""
    vector: Vector = _descriptor()(Glance(PictureFrame(0, pixels_of(picture))))
    return vector.astype("<f2").tobytes()


def distances(these: Sequence[bytes], those: Sequence[bytes]) -> Vector:
    """Cosine distances, with a row for each of `these`."""
    a, b = (
        np.frombuffer(b"".join(views), "<f2").astype(np.float32).reshape(len(views), -1)
        for views in (these, those)
    )
    apart: Vector = 1 - np.einsum("ik,jk", a, b)
    return apart
