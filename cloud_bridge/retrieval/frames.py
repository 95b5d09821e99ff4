"""The pictures that go with a wearer's question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.similarity import image_descriptor
from cloud_bridge.core.times import Moment, time_in_words
from cloud_bridge.intents.search import parse_search
from cloud_bridge.retrieval.keyframes import choose_keyframes
from cloud_bridge.retrieval.search import IndexSearch
from cloud_bridge.storage.timeline import KeyframeRef
from cloud_bridge.storage.wearers import Wearer

KEYFRAMES_CONSIDERED = 100
_LATELY_S = 120


@dataclass(frozen=True)
class RetrievedFrames:
    """`seen` says when the best picture of a question about the past was taken."""

    evidence: list[Evidence]
    seen: str = ""


def retrieve_frames(
    wearer: Wearer,
    search: IndexSearch,
    answerer: Answerer,
    question: str,
    photo: Evidence | None,
    asked: Moment,
    zone: tzinfo | None,
) -> RetrievedFrames:
    """It blocks."""
    timeline, model = wearer.timeline, answerer.model
    fresh = [photo] if photo else []
    count = min(answerer.settings.keyframes, model.max_pictures - len(fresh))
    sought = parse_search(question, asked.utc, zone)
    if sought and model.small and not sought.surely_past:
        sought = None
    stretch = sought.stretch if sought else None
    # Half are left for the latest keyframes, which may not be in the index yet.
    share = count if stretch and asked.utc - stretch.end > _LATELY_S else (count + 1) // 2
    found = search.find(wearer, sought, asked.utc, share) if sought else []

    def shown(sightings: Sequence[KeyframeRef]) -> list[Evidence]:
        pictured = ((each, timeline.picture(each.id)) for each in sightings)
        return [_dated(each, picture, asked, zone) for each, picture in pictured if picture]

    if stretch:
        others = timeline.spread(stretch.start, stretch.end, count - len(found))
    else:
        earlier, room = timeline.before(asked.utc, KEYFRAMES_CONSIDERED), count - len(found)
        view = image_descriptor(photo.picture) if photo and len(earlier) > room else None
        others = choose_keyframes(question, earlier, asked.utc, view, room)
    matches = shown(found)
    rest = shown([each for each in others if each.id not in {f.id for f in found}])
    if not (matches and sought and sought.surely_past):
        empty = stretch and not rest
        return RetrievedFrames(
            [*fresh, *matches, *rest], "I have no pictures from that time." if empty else ""
        )
    when = time_in_words(asked.utc - matches[0].age_s, asked.utc, zone)
    when = when if matches[0].certain else f"{when} or earlier"
    # A small model cannot tell one picture from another.
    evidence = matches[:1] if model.small else [*fresh, *matches, *rest]
    return RetrievedFrames(evidence, f"The best match that I have is from {when}.")


def _dated(sighting: KeyframeRef, picture: bytes, asked: Moment, zone: tzinfo | None) -> Evidence:
    evidence = sighting.evidence(picture, asked)
    long_ago = evidence.certain and evidence.age_s >= 3600
    return replace(evidence, clock=time_in_words(sighting.at.utc, asked.utc, zone) * long_ago)
