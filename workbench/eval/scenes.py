"""From a question's source to the pictures that go with it."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from cloud_bridge.answering.executor.renderers import LocalRenderer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.models.base import VisionModel
from cloud_bridge.settings import AnswerSettings
from saccade import pictures
from saccade.gate import GateSettings
from saccade.views.selection import evenly
from workbench.eval.formats import Source
from workbench.eval.frames import Policy, Watched
from workbench.eval.library import Library
from workbench.media import require_photo

MOST_FOR_A_SMALL_MODEL = 32
MOST = 3600


class Scenes:
    """The last video is kept, since the next question is often about it too."""

    def __init__(
        self,
        library: Library,
        policies: Sequence[Policy],
        gate: GateSettings,
        model: VisionModel,
        settings: AnswerSettings,
    ) -> None:
        self._library, self._policies, self._gate, self._model = library, policies, gate, model
        self._limits = settings.keyframes, model.capabilities.max_pictures
        model.capabilities.max_pictures = (
            MOST if model.capabilities.follows_instructions else MOST_FOR_A_SMALL_MODEL
        )  # for the baselines
        self._last: tuple[Source, Watched] | None = None

    def evidence(self, source: Source, question: str) -> dict[Policy, list[Evidence]]:
        if source.images:
            paths = self._paths(source)
            return {p: stills(paths, source.times, p.count or MOST) for p in self._policies}
        if self._last is None or self._last[0] != source:
            frames = self._library.frames(source)
            self._last = source, Watched(frames, self._policies, self._gate)
        watched, observed = self._last[1], source.observed
        return {p: watched.evidence(p, question, *self._limits, observed) for p in self._policies}

    def within_limit(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """Thinned evenly, where the model itself would drop the oldest."""
        return [*evidence[:1], *evenly(evidence[1:], self._model.capabilities.max_pictures - 1)]

    def originals(self, source: Source) -> LocalRenderer | None:
        return originals_of(self._paths(source)) if source.images else None

    def _paths(self, source: Source) -> list[Path]:
        return [*map(self._library.image, source.images)]


def stills(paths: Sequence[Path], times: Sequence[float], count: int) -> list[Evidence]:
    """Each one's id is its place among the paths."""
    evidence = []
    for place in evenly(range(len(paths)), count)[::-1]:
        label = f"At {times[place]:g} s:" if times else f"Image {place + 1}:"
        age = max(times) - times[place] if times else 0
        file = paths[place].stat() if paths[place].is_file() else None
        picture = _photo(paths[place], file and (file.st_mtime_ns, file.st_size))
        evidence.append(Evidence(str(place), picture, age, label=label))
    return evidence


@lru_cache(1024)
def _photo(path: Path, version: object) -> bytes:
    return pictures.photo(require_photo(path))


def originals_of(paths: Sequence[Path]) -> LocalRenderer:
    return LocalRenderer(lambda id: require_photo(paths[int(id)]))
