"""OWL-ViT, an open-vocabulary detector: it proposes boxes, and scores any name against each."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cloud_bridge.models.base import ModelError
from cloud_bridge.models.download import fetch
from saccade.pictures import Pixels

OWL_VIT = "google/owlvit-base-patch32"

Floats = NDArray[np.float32]

FILES = ("model.safetensors", "vocab.json", "merges.txt")
_EDGE_PX = 768
_MEAN = np.array([0.48145466, 0.4578275, 0.40821073], np.float32)
_DEVIATION = np.array([0.26862954, 0.26130258, 0.27577711], np.float32)


class Detections(NamedTuple):
    """A picture's boxes, as rows of x0, y0, x1, y1 in fractions, with a score for each name."""

    boxes: Floats
    scores: Floats


class OwlVit:
    """The detector's network. Making one loads it, and every call blocks."""

    def __init__(self) -> None:
        folder = fetch(OWL_VIT, FILES)
        try:
            from cloud_bridge.models.networks import owlvit
            from cloud_bridge.models.networks.checkpoint import Checkpoint

            weights, self._tokenizer = Checkpoint(folder), owlvit.tokenizer(folder)
            self._detector = owlvit.detector(weights, _EDGE_PX)
            self._texts = owlvit.text_encoder(weights)
        except (OSError, ValueError, RuntimeError, ImportError) as error:
            raise ModelError(f"cannot load {OWL_VIT}: {str(error)[:300]}") from error

    def embed(self, names: Sequence[str]) -> Floats:
        """A row for each name, to give to `detect`."""
        vectors = []
        for name in names:
            encoded = self._tokenizer.encode(name)
            [each] = self._texts.run({"tokens": np.array([encoded.ids], np.int64)})
            vectors.append(each[0, sum(encoded.attention_mask) - 1])
        return np.array(vectors)

    def detect(self, picture: Pixels, names: Floats) -> Detections:
        square = cv2.resize(picture, (_EDGE_PX, _EDGE_PX), interpolation=cv2.INTER_CUBIC)
        pixels = (square[..., ::-1] / np.float32(255) - _MEAN) / _DEVIATION
        [boxes], [scores] = self._detector.run({"pixels": pixels, "names": names})
        centres, sizes = np.hsplit(boxes, 2)
        return Detections(np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1), scores)
