"""The scope of an erasure: all that it takes, which the owner is shown before a deletion."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from cloud_bridge.core.times import Moment
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.core.words import key_words
from cloud_bridge.privacy.redaction import DELETED, Redaction, redact
from cloud_bridge.storage.dated import DatedStore
from cloud_bridge.storage.erasures import covers
from cloud_bridge.storage.memories import Memory
from cloud_bridge.storage.proposals import Proposal
from cloud_bridge.storage.wearers import Wearer
from cloud_bridge.storage.workspace import ChangeSet
from saccade.wire import Erasure

# A piece is some megabytes to write at most, so it fits in the reserve and holds nobody up.
_PIECE_KEYFRAMES, _PIECE_TURNS, _PIECE_MEMORIES = 200, 8, 200
_EARLIER_TURNS = 200


@dataclass(frozen=True)
class Scope:
    """The records that an erasure deletes or changes.

    Keyframes, revisits, turns, cases and memories from its time go, and `change_sets` are undone.
    What is from another time stays: `corrections` of those turns lose only the question, and later
    turns only what their `redactions` say. `proposals` that were written from any of these go.
    The `expired` keyframes have gone already, but for their copies in later turns. `dated` has the
    ids of the reminders, standing watches and announcements from its time, by their store.
    """

    keyframes: list[str]
    revisits: list[str]
    expired: list[str]
    turns: list[TurnRecord]
    cases: list[str]
    memories: list[Memory]
    change_sets: list[ChangeSet]
    corrections: list[Memory]
    redactions: list[Redaction]
    proposals: list[Proposal]
    dated: dict[DatedStore, list[str]]

    def __bool__(self) -> bool:
        return any(vars(self).values())


def scope_of(wearer: Wearer, erasure: Erasure, one_piece: bool = False) -> Scope:
    """Find all that an erasure has yet to take, or only the next piece. It changes nothing."""
    covered, spans, utc = partial(covers, erasure), erasure.spans, erasure.utc
    pieces = _PIECE_KEYFRAMES, _PIECE_TURNS, _PIECE_MEMORIES
    most_keyframes, most_turns, most_memories = pieces if one_piece else (None, None, None)
    with wearer.database.read():
        keyframes, revisits = wearer.timeline.within(spans, utc, covered, most_keyframes)
        expired = wearer.expired_keyframes.within(spans, utc, covered, most_keyframes)
        then = filter(partial(_takes, erasure), wearer.turns.within(spans, utc, covered))
        turns = sorted(islice(then, most_turns), key=lambda turn: turn.asked_at)
        ids = {turn.id for turn in turns}
        told = wearer.memories.between(*utc)[:most_memories] if utc else []
        memories, corrections = _memories(wearer, turns, told, utc)
        pictures = {*keyframes, *expired, *ids}
        redactions = [*_redactions(wearer, erasure, pictures, turns, memories, corrections)]
        # A redacted answer is no longer what the wearer confirmed.
        reworded = (wearer.memories.get(each.before.id) for each in redactions if each.sentences)
        confirmed = [each for each in reworded if each and each.kind == "confirmed"]
        cases = wearer.cases.without_turns(*utc)[:most_turns] if utc else []
        changed = {*ids, *cases, *(each.before.id for each in redactions)}
        changed |= {each.id for each in memories}
        stores = wearer.reminders, wearer.watches, wearer.announcements
        return Scope(
            keyframes,
            revisits,
            expired,
            turns,
            cases,
            [*dict.fromkeys([*memories, *confirmed])],
            [each for each in wearer.workspace.change_sets() if each.id in ids] if ids else [],
            corrections,
            redactions,
            wearer.proposals.written_from(changed) if changed else [],
            {store: rows for store in stores if (rows := store.within(spans, utc, covered, None))},
        )


def _takes(erasure: Erasure, turn: TurnRecord) -> bool:
    """Whether a turn goes whole. The one that asked for the erasure stays."""
    return turn.id != erasure.id and covers(erasure, turn.at, Moment(turn.asked_at, turn.dated))


def _memories(
    wearer: Wearer, turns: Sequence[TurnRecord], told: list[Memory], utc: tuple[float, float] | None
) -> tuple[list[Memory], list[Memory]]:
    """The memories that go with these turns, and the corrections of them from another time."""
    times = {turn.asked_at for turn in turns}
    touched = [wearer.memories.get(turn.feedback.about or "") for turn in turns if turn.feedback]
    gone = [*told, *(each for each in touched if each and each.at in times)]
    corrections: list[Memory] = []
    for memory in filter(None, (wearer.memories.get(turn.id) for turn in turns)):
        from_then = memory in gone or (utc and utc[0] <= memory.at <= utc[1])
        (corrections if memory.kind == "corrected" and not from_then else gone).append(memory)
    return [*dict.fromkeys(gone)], corrections


def _redactions(
    wearer: Wearer,
    erasure: Erasure,
    pictures: set[str],
    turns: Sequence[TurnRecord],
    memories: Sequence[Memory],
    corrections: Sequence[Memory],
) -> Iterator[Redaction]:
    """Follow erased pictures and words through the later turns, in order of time.

    A turn has words from the memories that it was given, the answer that it is feedback on, and the
    turns just before it. Words that the wearer's earlier turns also have tell nothing.
    A turn that a later piece takes is left whole until then, so that all its words are followed.
    """
    began = min([*(turn.asked_at for turn in turns), *(each.at for each in memories)], default=0)
    earlier = wearer.turns.between(0, began - 1e-3, _EARLIER_TURNS)
    harmless = _words([DELETED, *(each.text for each in corrections), *map(_text, earlier)])
    erased_words: dict[str, set[str]] = {}
    heard_words: dict[str, set[str]] = {}
    queue: list[tuple[float, str, TurnRecord]] = []
    queued: set[str] = set()

    def enqueue(later: Iterable[TurnRecord]) -> None:
        for each in later:
            if each.id not in queued and not _takes(erasure, each):
                queued.add(each.id)
                heapq.heappush(queue, (each.asked_at, each.id, each))

    def pass_on(turn: TurnRecord, words: set[str]) -> None:
        erased_words.setdefault(turn.id, set()).update(words)
        for each in (follow_ups := wearer.turns.follow_ups(turn)):
            heard_words.setdefault(each.id, set()).update(words)
        enqueue([*follow_ups, *wearer.turns.using([turn.id])])

    for memory in memories:
        erased_words[memory.id] = _words([memory.text]) - harmless
    for turn in turns:
        pass_on(turn, _words([_text(turn)]) - harmless)
    enqueue(wearer.turns.using([*pictures, *erased_words]))
    while queue:
        *_, turn = heapq.heappop(queue)
        given = [erased_words.get(id, set()) for id in _quotable(turn)]
        # Code words the reply to feedback, from nothing but what that is about.
        heard = heard_words.get(turn.id) if turn.answer or turn.response or turn.command else None
        words = (heard or set()).union(*given)
        redaction = redact(turn, pictures, words)
        if redaction.after != turn:
            yield redaction
            lost = _words(redaction.sentences) - harmless - _words([turn.question])
            if lost := lost if redaction.pictures else lost & words:
                pass_on(turn, lost)


def _quotable(turn: TurnRecord) -> list[str]:
    """The ids of the memories that a turn was given, and of what its feedback is about."""
    about = turn.feedback.about if turn.feedback else None
    return [*(turn.answer.memories if turn.answer else []), *filter(None, [about])]


def _text(turn: TurnRecord) -> str:
    return " ".join([turn.question, *turn.sentences])


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in key_words(text)}
