"""SigLIP, a model that puts pictures and words in one vector space."""

import threading
from functools import cache
from typing import Any

import cv2
import numpy as np
from tokenizers import Tokenizer

from cloud_bridge.core.similarity import Vector
from cloud_bridge.models.download import fetch
from saccade.pictures import Pixels

SIGLIP = "google/siglip-base-patch16-224"

_EDGE_PX, _TOKENS = 224, 64
_loading = threading.Lock()


class Siglip:
    """SigLIP's two encoders. Making one loads them, and every call blocks."""

    def __init__(self) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = fetch(SIGLIP, ("tokenizer.json", "config.json", "model.safetensors"))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.enable_padding(length=_TOKENS, pad_id=1)  # as it was trained
        self._model: Any = transformers.SiglipModel.from_pretrained(folder).requires_grad_(False)

    def embed_picture(self, picture: Pixels) -> Vector:
        import torch

        method = cv2.INTER_AREA if min(picture.shape[:2]) >= _EDGE_PX else cv2.INTER_CUBIC
        square = cv2.resize(picture, (_EDGE_PX, _EDGE_PX), interpolation=method)
        planes = square[None, ..., ::-1].transpose(0, 3, 1, 2).astype(np.float32) / 127.5 - 1
        vector: Vector = self._model.vision_model(torch.from_numpy(planes)).pooler_output[0].numpy()
        return vector

    def embed_text(self, text: str) -> Vector:
        import torch

        ids = torch.tensor([self._tokenizer.encode(text.lower()).ids])
        vector: Vector = self._model.text_model(ids).pooler_output[0].numpy()
        return vector

    def log_odds(self, picture: Pixels, text: Vector) -> float:
        """The log-odds that an embedded text is the picture's caption."""
        vector = self.embed_picture(picture)
        cosine = text @ vector / (np.linalg.norm(text) * np.linalg.norm(vector))
        return float(cosine * self._model.logit_scale.exp().item() + self._model.logit_bias.item())


_load = cache(Siglip)


def shared_siglip() -> Siglip:
    """The one copy that the index and the object detector use, since it takes 800 MB."""
    with _loading:
        return _load()
