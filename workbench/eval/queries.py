"""The pictures that go with each question, and the queries that are made of them."""

from collections.abc import Sequence

from cloud_bridge.answering.executor.renderers import LocalRenderer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.models.base import VisionModel
from saccade.errors import SaccadeError
from saccade.views.selection import evenly
from workbench.eval.formats import Item, Source
from workbench.eval.plan import QuestionSet
from workbench.experiment.frames import MAX_PICTURES, FramePolicy, SampledVideo
from workbench.experiment.learner import PACE_S
from workbench.media import photo_evidence, photo_renderer

MAX_SMALL_MODEL_PICTURES = 32


class QueryBuilder:
    """The maker of each arm's query for a question.

    It raises the model's limit on pictures, for the baselines; the gate keeps the wearer's limit.
    The last video stays in memory, since the next question is often about it too.
    """

    def __init__(self, questions: QuestionSet, model: VisionModel) -> None:
        self._questions, self._plan, self._model = questions, questions.plan, model
        self._gate_limits = self._plan.bridge.answers.keyframes, model.capabilities.max_pictures
        capable = model.capabilities.follows_instructions
        model.capabilities.max_pictures = MAX_PICTURES if capable else MAX_SMALL_MODEL_PICTURES
        self._last: tuple[Source, SampledVideo] | None = None

    def evidence(self, item: Item) -> dict[FramePolicy, list[Evidence]] | None:
        """Return each policy's pictures. If the media is unreadable, note why and return None."""
        try:
            return {p: self._choose(item.source, item.question, p) for p in self._plan.policies}
        except SaccadeError as error:
            self._questions.unreadable[item.id] = str(error)
            return None

    def _choose(self, source: Source, question: str, policy: FramePolicy) -> list[Evidence]:
        library = self._questions.library
        if source.images:
            count = policy.count or MAX_PICTURES
            return photo_evidence(library.images(source), source.times, count)
        if self._last is None or self._last[0] != source:
            video = SampledVideo(library.frames(source), self._plan.policies, self._plan.gate)
            self._last = source, video
        return self._last[1].evidence(policy, question, *self._gate_limits, source.observed)

    def query(self, item: Item, place: int, evidence: Sequence[Evidence]) -> Query:
        """Return the query. Too many pictures are thinned evenly, or the oldest would be lost."""
        shown = [*evidence[:1], *evenly(evidence[1:], self._model.capabilities.max_pictures - 1)]
        brief = self._plan.scorer != "gist"
        return Query(item.question, shown, item.options, brief, place * PACE_S, item.id)

    def originals(self, source: Source) -> LocalRenderer | None:
        return photo_renderer(self._questions.library.images(source)) if source.images else None
