"""The gate's memory of the scenes that it has kept a frame of."""

from dataclasses import dataclass

import numpy as np

from saccade.gate.spots import Planes
from saccade.pictures import Pixels

MAX_SCENES = 256


@dataclass(eq=False)
class Scene:
    """A scene whose keyframe was taken at the time `pictured`.

    `planes` is its latest small picture. It is updated as the light and the head drift, so that
    only a sudden change stands out.
    """

    planes: Planes
    pictured: float
    last_seen: float


class SceneMemory:
    """A ring buffer of recent scenes and their descriptors. The newest replaces the oldest."""

    def __init__(self, refresh_s: float) -> None:
        self.current: Scene | None = None
        self._refresh_s = refresh_s
        self._scenes: list[Scene] = []
        self._descriptors: Pixels = np.empty(0)
        self._pictured = np.full(MAX_SCENES, -np.inf)

    def add(self, descriptor: Pixels, scene: Scene) -> None:
        if not self._scenes:
            self._descriptors = np.zeros((MAX_SCENES, len(descriptor)), np.float32)
        slot = int(self._pictured.argmin())
        self._scenes[slot : slot + 1] = [scene]  # replaces, or appends while the ring is filling
        self._descriptors[slot], self._pictured[slot] = descriptor, scene.pictured
        self.current = scene

    def expire(self, scene: Scene) -> None:
        self._pictured[self._scenes.index(scene)] = -np.inf

    def nearest(self, descriptor: Pixels, t: float) -> tuple[Scene | None, float]:
        """Return the most similar scene, and its cosine distance.

        A scene whose keyframe is older than `refresh_s` is left out, unless it is the current one.
        """
        count = len(self._scenes)
        usable = self._pictured[:count] >= t - self._refresh_s
        if self.current:
            usable[self._scenes.index(self.current)] = True
        if not usable.any():
            return None, 2.0
        # Not `@`: BLAS would wake its threads for this, and leave them spinning.
        cosines = np.where(usable, np.einsum("ij,j", self._descriptors[:count], descriptor), -1)
        slot = int(cosines.argmax())
        return self._scenes[slot], 1 - float(cosines[slot])
