"""The recognition of requests for privacy, wherever in a turn they are made."""

from cloud_bridge.core.intent import Intent
from cloud_bridge.intents.grammar import MAX_WORDS, Grammar, SentenceMatch
from cloud_bridge.intents.times import parse_length
from cloud_bridge.intents.words import Words

_OVERLAP = 10


def recognize_privacy(grammar: Grammar, words: Words) -> Intent | None:
    """The request for privacy that exact sentences find in any clause of a turn.

    A turn that both stops and starts the camera stops it. An erasure cannot be undone, so one
    that is corrected or withdrawn later in the turn is given no length, and the glasses ask.
    """
    found = {piece: m for piece in _pieces(grammar, words) if (m := _match(grammar, piece))}
    names, clauses = {match.name for match in found.values()}, grammar.clauses(words)
    first = next((place for place, clause in enumerate(clauses) if clause in found), len(clauses))
    others = [grammar.without("filler", clause) for clause in clauses if clause not in found]
    later = [grammar.without("filler", clause) for clause in clauses[first:] if clause not in found]
    lengths = [_seconds(grammar, match) for match in found.values() if match.name == "erase"]
    erases = "pause" in names and any(
        grammar.starts("erases_that", grammar.bare(c)) for c in others
    )
    if lengths or erases:
        seconds = max(filter(None, lengths), default=None)  # a clause ends before "and a half"
        if any(grammar.starts("retracts", clause) for clause in later):
            seconds = None
        return Intent("privacy", "erase", words.said, seconds=seconds, pause="pause" in names)
    if names and any(_halts(grammar, grammar.bare(clause)) for clause in others):
        names.add("pause")
    return next((Intent("privacy", n) for n in ("pause", "watch", "status") if n in names), None)


def _halts(grammar: Grammar, clause: Words) -> bool:
    """Whether it is like "stop" or "turn it off", which beside a word of the camera mean that."""
    timed = grammar.starts("halts_for", clause)
    return bool(timed or grammar.is_just("halts", clause) or grammar.has("turns_it_off", clause))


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


def _is_reported(grammar: Grammar, before: Words) -> bool:
    """Whether what follows is only spoken of, as after "I always" or "make a note to"."""
    quoted = grammar.has("quotes", before) or grammar.is_just("starts_errand", before)
    return bool(quoted or grammar.ends("reported", before))


def _match(grammar: Grammar, piece: Words) -> SentenceMatch | None:
    for form in grammar.forms(piece)[-2:]:
        if (match := grammar.match("privacy", form)) is None:
            continue
        # "How do I stop recording?" is a question, and "the last item" is no length of time.
        if grammar.starts("informational", form) and match.name != "status":
            return None
        if match.name != "pause" and _is_reported(grammar, Words.of(match.slots.get("any", ""))):
            return None
        if "length" in match.slots and not grammar.has(
            "time_unit", Words.of(match.slots["length"])
        ):
            return None
        return match if match.kind == "privacy" else None
    return None
