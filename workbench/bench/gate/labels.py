"""The distinct scenes in a video, model-labelled by DINOv2, and which samples are blurred."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import BaseModel, Field

from cloud_bridge.models.download import fetch
from saccade.errors import SaccadeError, validating
from saccade.files import read_text
from saccade.frames import Frame
from saccade.pictures import Pixels
from workbench import progress

FPS = 4
MODEL = "facebook/dinov2-small"
STEADY = 0.75  # the least cosine within a second that counts as a scene
SAME_SCENE = 0.80
BLURRED = 0.6  # of the sharpest sample within a second
_EDGE = 126
_MAX_FILE_BYTES = 50_000_000


class ClipLabels(BaseModel):
    """The labels of one video, in samples of a quarter of a second.

    Each scene is the set of samples that show it.
    """

    samples: Annotated[int, Field(ge=1)]
    scenes: list[frozenset[int]] = Field(alias="views")
    blurred: frozenset[int]


class Labeller:
    """A source of videos' frames that collects each video's labels in `clips`.

    Labels are read from the folder if they are there. If not, they are made, and saved in it.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.clips: list[ClipLabels] = []

    def watch(self, video: Path) -> Iterator[Frame]:
        file = self._folder and self._folder / f"{video.stem}.json"
        labels = read_labels(file) if file and file.exists() else None
        samples: list[tuple[Pixels, float]] = []
        for frame in progress.watch(video, FPS):
            if labels is None:
                while 0 < len(samples) < sample_at(frame.t):  # a video with fewer frames a second
                    samples.append(samples[-1])
                samples.append(_measure(frame.original()))
            yield frame
        if labels is None:
            labels = _label(samples)
            if file:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(labels.model_dump_json(by_alias=True))
        elif abs(labels.samples - sample_at(frame.t) - 1) > FPS:
            raise SaccadeError(f"{file} is for a video of another length than {video}")
        self.clips.append(labels)


def read_labels(path: Path) -> ClipLabels:
    with validating(path):
        return ClipLabels.model_validate_json(read_text(path, _MAX_FILE_BYTES))


@cache
def _model() -> Any:
    from transformers import AutoModel
    from transformers.utils import logging

    logging.disable_progress_bar()
    return AutoModel.from_pretrained(fetch(MODEL, ("config.json", "model.safetensors"))).eval()


def _measure(picture: Pixels) -> tuple[Pixels, float]:
    """Return the picture's embedding, as a unit vector, and its sharpness."""
    import torch

    model = _model()
    small = cv2.resize(picture, (_EDGE, _EDGE), interpolation=cv2.INTER_AREA)[..., ::-1] / 255
    pixels = ((small - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).transpose(2, 0, 1)
    with torch.inference_mode():
        vector = model(torch.tensor(pixels[None]).float()).pooler_output[0].numpy()
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return vector / np.linalg.norm(vector), float(cv2.Laplacian(grey, cv2.CV_32F).var())


def _label(samples: Sequence[tuple[Pixels, float]]) -> ClipLabels:
    """Find the scenes: each steady second that is unlike those before it starts a new one."""
    vectors, sharp = np.stack([vector for vector, _ in samples]), [value for _, value in samples]
    centres = np.empty((0, vectors.shape[1]), np.float32)
    for end in range(FPS, len(vectors) + 1):
        second = vectors[end - FPS : end]
        centre = second.sum(axis=0) / np.linalg.norm(second.sum(axis=0))
        if (second @ second.T).min() >= STEADY and not (centres @ centre >= SAME_SCENE).any():
            centres = np.vstack([centres, centre])
    sharpest = (max(sharp[max(i - FPS, 0) : i + FPS + 1]) for i in range(len(sharp)))
    return ClipLabels(
        samples=len(vectors),
        views=[frozenset(np.flatnonzero(vectors @ c >= SAME_SCENE).tolist()) for c in centres],
        blurred=frozenset(i for i, best in enumerate(sharpest) if sharp[i] < BLURRED * best),
    )


def sample_at(t: float) -> int:
    return int(t * FPS + 0.01)
