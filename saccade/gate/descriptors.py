"""Descriptors: unit vectors that are close together for two pictures of one scene."""

from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from saccade.gate import paper
from saccade.gate.glance import Glance
from saccade.networks import load_network
from saccade.pictures import Pixels

WEIGHTS = Path(__file__).with_name("descriptor.onnx")
EDGE = 160
_MEAN = np.array([123.675, 116.28, 103.53], np.float32)[:, None, None]  # ImageNet's
_DEVIATION = np.array([58.395, 57.12, 57.375], np.float32)[:, None, None]
_DARK = 25


class DescriptorExtractor(Protocol):
    """A function from a frame to its descriptor."""

    same_scene: float
    """The cosine distance up to which a picture at rest shows a known scene."""

    def __call__(self, glance: Glance) -> Pixels: ...


def network_input(rgb: Pixels) -> Pixels:
    """Return the picture as the normalised tensor that the network takes."""
    small = cv2.resize(rgb, (EDGE, EDGE), interpolation=cv2.INTER_AREA)
    exposure = _MEAN.mean() / max(sum(cv2.mean(small)) / 3, _DARK)  # so that dusk is no new scene
    planes = np.ascontiguousarray(small.transpose(2, 0, 1), np.float32)
    return ((planes * np.float32(exposure) - _MEAN) / _DEVIATION)[None]


class LearnedExtractor:
    """The learned descriptor: the first layers of ResNet-18, quantised to 8 bits.

    `scripts/make_descriptor.py` makes the file of weights.
    """

    same_scene = 0.0141

    def __init__(self) -> None:
        self._session = load_network(WEIGHTS)

    def __call__(self, glance: Glance) -> Pixels:
        picture = network_input(cv2.cvtColor(glance.lores, cv2.COLOR_YUV2RGB_I420))
        vector: Pixels = self._session.run(None, {"picture": picture})[0].ravel()
        return vector / float(np.linalg.norm(vector))


class HandmadeExtractor:
    """The hand-made descriptor: VisualClaw's 128 numbers, which need no neural network."""

    same_scene = 0.047

    def __call__(self, glance: Glance) -> Pixels:
        return paper.descriptor(glance.lores)
