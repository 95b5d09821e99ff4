"""SigLIP, a model that puts pictures and words in one vector space."""

import threading
from functools import cache

import cv2
import numpy as np
from tokenizers import Tokenizer

from cloud_bridge.core.similarity import Vector
from cloud_bridge.models.download import fetch
from saccade.pictures import Pixels

SIGLIP = "google/siglip-base-patch16-224"
FILES = ("tokenizer.json", "model.safetensors")

_EDGE_PX, _TOKENS = 224, 64
_loading = threading.Lock()


class Siglip:
    """SigLIP's two encoders. Making one loads them, and every call blocks."""

    def __init__(self) -> None:
        from cloud_bridge.models.networks import siglip
        from cloud_bridge.models.networks.checkpoint import Checkpoint

        folder = fetch(SIGLIP, FILES)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.enable_padding(length=_TOKENS, pad_id=1)  # as it was trained
        weights = Checkpoint(folder)
        self._pictures = siglip.picture_encoder(weights, _EDGE_PX)
        self._texts = siglip.text_encoder(weights)
        self._scale, self._bias = np.exp(weights["logit_scale"][0]), weights["logit_bias"][0]

    def embed_picture(self, picture: Pixels) -> Vector:
        method = cv2.INTER_AREA if min(picture.shape[:2]) >= _EDGE_PX else cv2.INTER_CUBIC
        square = cv2.resize(picture, (_EDGE_PX, _EDGE_PX), interpolation=method)
        pixels = square[..., ::-1].astype(np.float32) / 127.5 - 1
        vector: Vector = self._pictures.run({"pixels": pixels})[0][0, 0].copy()
        return vector

    def embed_text(self, text: str) -> Vector:
        tokens = np.array([self._tokenizer.encode(text.lower()).ids], np.int64)
        vector: Vector = self._texts.run({"tokens": tokens})[0][0, 0].copy()
        return vector

    def log_odds(self, picture: Vector, text: Vector) -> float:
        """The log-odds that an embedded text is an embedded picture's caption."""
        cosine = text @ picture / (np.linalg.norm(text) * np.linalg.norm(picture))
        return float(cosine * self._scale + self._bias)


_load = cache(Siglip)


def shared_siglip() -> Siglip:
    """The one copy that the index and the object detector use, since it takes 800 MB."""
    with _loading:
        return _load()
