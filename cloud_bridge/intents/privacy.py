"""The recognition of requests for privacy, wherever in a turn they are made."""

from cloud_bridge.core.intent import Intent
from cloud_bridge.intents.grammar import MAX_WORDS, Grammar, SentenceMatch
from cloud_bridge.intents.times import parse_length
from cloud_bridge.intents.words import Words

_OVERLAP = 10


def recognize_privacy(grammar: Grammar, words: Words) -> Intent | None:
    """The request for privacy that exact sentences find in any clause of a turn.

    A turn that both stops and starts the camera stops it.
    """
    matches = [m for piece in _pieces(grammar, words) if (m := _match(grammar, piece))]
    names = {match.name for match in matches}
    lengths = [_seconds(grammar, m) for m in matches if m.name == "erase"]
    clauses = map(grammar.bare, grammar.clauses(words))
    if lengths or ("pause" in names and any(grammar.starts("erases_that", c) for c in clauses)):
        seconds = max(filter(None, lengths), default=None)  # a clause ends before "and a half"
        return Intent("privacy", "erase", words.said, seconds=seconds, pause="pause" in names)
    return next((Intent("privacy", n) for n in ("pause", "watch", "status") if n in names), None)


def _seconds(grammar: Grammar, match: SentenceMatch) -> float | None:
    """The length to erase, if nothing but the likes of "of video" follows it."""
    length = grammar.without_last("closing", Words.of(match.slots.get("length", "")))
    return parse_length(grammar.without_last("of_footage", length).text)


def _pieces(grammar: Grammar, words: Words) -> list[Words]:
    """Each clause, and the whole, since a transcriber puts commas in odd places."""
    pieces = dict.fromkeys([*grammar.clauses(words), words])
    step = MAX_WORDS - _OVERLAP
    return [
        piece[start : start + MAX_WORDS]
        for piece in pieces
        for start in range(0, max(len(piece) - _OVERLAP, 1), step)
    ]


def _match(grammar: Grammar, piece: Words) -> SentenceMatch | None:
    for form in grammar.forms(piece)[-2:]:
        if (match := grammar.match("privacy", form)) is None:
            continue
        # "How do I stop recording?" is a question, and "the last item" is no length of time.
        if grammar.starts("informational", form) and match.name != "status":
            return None
        if match.name != "pause" and grammar.ends("reported", Words.of(match.slots.get("any", ""))):
            return None  # "I always forget the last hour"
        if "length" in match.slots and not grammar.has(
            "time_unit", Words.of(match.slots["length"])
        ):
            return None
        return match if match.kind == "privacy" else None
    return None
