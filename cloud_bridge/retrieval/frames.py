"""The retrieval of the pictures that go with a wearer's question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.similarity import image_descriptor
from cloud_bridge.core.times import Moment, time_in_words
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.search import SearchQuery, parse_search, topic_of
from cloud_bridge.retrieval.keyframes import choose_keyframes
from cloud_bridge.retrieval.scope import QuestionScope
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.storage.timeline import KeyframeRef
from cloud_bridge.storage.wearers import Wearer

KEYFRAMES_CONSIDERED = 100
_LATELY_S = 120


@dataclass(frozen=True)
class RetrievedFrames:
    """The pictures that were chosen for a question, the most useful first.

    A question about the past may have a `best_match`, and a `time_note` that says when it is from.
    """

    evidence: list[Evidence]
    time_note: str = ""
    best_match: Evidence | None = None


@dataclass(frozen=True)
class Candidates:
    """The keyframes that may show a thing, the likeliest first.

    They are `complete` if they were chosen from all keyframes, and `time_given` if only from a time
    that the question names.
    """

    keyframes: list[Evidence]
    complete: bool = True
    time_given: bool = False


@dataclass(frozen=True)
class FrameRetriever:
    """A wearer's pictures as they stood when a question was `asked`, with its fresh `photo`.

    A typed question that has no photo has a `scope`.
    """

    wearer: Wearer
    index: IndexSearch
    asked: Moment
    zone: tzinfo | None
    photo: Evidence | None = None
    scope: QuestionScope | None = None

    def search_for(self, question: str) -> SearchQuery | None:
        parse = self.scope.search if self.scope else parse_search
        return parse(question, self.asked.utc, self.zone)

    def chosen(self) -> list[Evidence] | None:
        """The keyframe that the question was asked about, if it was about one. It blocks."""
        return self._load([self.scope.keyframe]) if self.scope and self.scope.keyframe else None

    def retrieve(self, question: str, search: SearchQuery | None, count: int) -> RetrievedFrames:
        """The photo, then the search's matches, then other keyframes up to `count`. It blocks."""
        now, then = self.asked.utc, search.time_range if search else None
        # Half are left for the latest keyframes, which may not be in the index yet.
        share = count if then and now - then.end > _LATELY_S else (count + 1) // 2
        loading = search and search.surely_past and self.index.is_loading(self.wearer, search)
        found = self.index.find(self.wearer, search, now, share) if search else []
        if then:
            others = self.wearer.timeline.spread(then.start, then.end, count - len(found))
        else:
            others = self._recent(question, count - len(found))
        matches = self._load(found)
        rest = self._load([each for each in others if each.id not in {f.id for f in found}])
        evidence = [*filter(None, [self.photo]), *matches, *rest]
        if not (matches and search and search.surely_past):
            note = "I have no pictures from that time." if then and not rest else ""
            if loading and not note:
                note = response("index_loading")
            return RetrievedFrames(evidence, note)
        when = time_in_words(now - matches[0].age_s, now, self.zone)
        when = when if matches[0].certain else f"{when} or earlier"
        return RetrievedFrames(evidence, f"The best match that I have is from {when}.", matches[0])

    def candidates(self, question: str, thing: str, count: int) -> Candidates:
        """The latest keyframes that the index lacks, and then its best matches. It blocks."""
        if (chosen := self.chosen()) is not None:
            return Candidates(chosen, time_given=True)
        now, search = self.asked.utc, self.search_for(question)
        then = search.time_range if search else None
        matches = self.index.find(self.wearer, SearchQuery(topic_of(thing), then), now, count)
        start, end = (then.start, then.end) if then else (0, now)
        latest = self.wearer.timeline.before(end, KEYFRAMES_CONSIDERED)
        latest = [each for each in latest if each.at.utc >= start]
        unindexed = self.index.lacking(self.wearer, latest) if matches else latest
        share = max(count - len(matches), count // 2)
        others = choose_keyframes("", unindexed, end, None, share)
        likeliest = [*others, *matches][:count]
        return Candidates(self._load(likeliest), len(unindexed) <= share, then is not None)

    def _recent(self, question: str, count: int) -> list[KeyframeRef]:
        recent = self.wearer.timeline.before(self.asked.utc, KEYFRAMES_CONSIDERED)
        photo = image_descriptor(self.photo.picture) if self.photo and len(recent) > count else None
        return choose_keyframes(question, recent, self.asked.utc, photo, count)

    def _load(self, keyframes: Sequence[KeyframeRef]) -> list[Evidence]:
        """One that has been erased meanwhile is left out."""
        loaded = ((each, self.wearer.timeline.picture(each.id)) for each in keyframes)
        return [self._dated(each, picture) for each, picture in loaded if picture]

    def _dated(self, keyframe: KeyframeRef, picture: bytes) -> Evidence:
        evidence = keyframe.evidence(picture, self.asked)
        if not evidence.certain or evidence.age_s < 3600:
            return evidence
        return replace(evidence, clock=time_in_words(keyframe.at.utc, self.asked.utc, self.zone))
