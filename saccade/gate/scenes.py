"""The views that the gate has pictured lately."""

from dataclasses import dataclass

import numpy as np

from saccade.gate.spots import Planes
from saccade.pictures import Pixels

MAX_VIEWS = 256


@dataclass(eq=False)
class Scene:
    """`planes` follows the light and the head's pose, so that a sudden change stands out."""

    planes: Planes
    pictured: float
    seen: float


class SceneMemory:
    """A ring: the newest takes the place of the oldest."""

    def __init__(self, refresh_s: float) -> None:
        self.current: Scene | None = None
        self._refresh_s = refresh_s
        self._views: list[Scene] = []
        self._vectors: Pixels = np.empty(0)
        self._pictured = np.full(MAX_VIEWS, -np.inf)

    def add(self, vector: Pixels, view: Scene) -> None:
        if not self._views:
            self._vectors = np.zeros((MAX_VIEWS, len(vector)), np.float32)
        place = int(self._pictured.argmin())
        self._views[place : place + 1] = [view]
        self._vectors[place], self._pictured[place] = vector, view.pictured
        self.current = view

    def forget(self, view: Scene) -> None:
        self._pictured[self._views.index(view)] = -np.inf

    def nearest(self, vector: Pixels, t: float) -> tuple[Scene | None, float]:
        """With its cosine distance. An old picture counts only while the wearer stays with it."""
        count = len(self._views)
        usable = self._pictured[:count] >= t - self._refresh_s
        if self.current:
            usable[self._views.index(self.current)] = True
        if not usable.any():
            return None, 2.0
        # Not `@`: BLAS would wake its threads for this, and leave them spinning.
        likeness = np.where(usable, np.einsum("ij,j", self._vectors[:count], vector), -1)
        place = int(likeness.argmax())
        return self._views[place], 1 - float(likeness[place])
