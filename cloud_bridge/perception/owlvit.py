"""OWL-ViT, an open-vocabulary detector: it proposes boxes, and scores any name against each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from cloud_bridge.models.base import ModelError
from cloud_bridge.models.download import fetch
from saccade.pictures import Pixels

OWL_VIT = "google/owlvit-base-patch32"

Floats = NDArray[np.float32]

_FILES = ("config.json", "model.safetensors", "vocab.json", "merges.txt", "tokenizer_config.json")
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
        folder = fetch(OWL_VIT, _FILES)
        try:
            import transformers

            transformers.logging.set_verbosity_error()
            transformers.logging.disable_progress_bar()
            self._tokenizer = transformers.CLIPTokenizer.from_pretrained(folder)
            model = transformers.OwlViTForObjectDetection.from_pretrained(folder)
        except (OSError, ValueError, RuntimeError, ImportError) as error:
            raise ModelError(f"cannot load {OWL_VIT}: {str(error)[:300]}") from error
        self._model: Any = model.requires_grad_(False)

    def embed(self, names: Sequence[str]) -> Floats:
        """A row for each name, to give to `detect`."""
        tokens = self._tokenizer([*names], padding=True, truncation=True, return_tensors="pt")
        vectors: Floats = self._model.owlvit.get_text_features(**tokens).pooler_output.numpy()
        return vectors

    def detect(self, picture: Pixels, names: Floats) -> Detections:
        import torch

        square = cv2.resize(picture, (_EDGE_PX, _EDGE_PX), interpolation=cv2.INTER_CUBIC)
        planes = ((square[..., ::-1] / np.float32(255) - _MEAN) / _DEVIATION).transpose(2, 0, 1)
        grid = self._model.image_embedder(torch.from_numpy(planes[None]))[0]
        patches = grid.flatten(1, 2)
        logits = self._model.class_predictor(patches, torch.from_numpy(names[None]))[0]
        centres, sizes = np.hsplit(self._model.box_predictor(patches, grid)[0].numpy(), 2)
        boxes = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
        return Detections(boxes, logits[0].sigmoid().numpy())
