"""The name that a fact gives to the thing in view."""

from cloud_bridge.intents.grammar import shared_grammar
from cloud_bridge.intents.words import Words

_MAX_WORDS = 8


def name_given(fact: str) -> str | None:
    """The wearer's "the oat milk" in "this is the oat milk", or None for another kind of fact."""
    grammar, words = shared_grammar(), Words.of(fact)
    if not (count := grammar.starts("presents", words)):
        count = grammar.starts("may_present", words)
        if not count or words[count : count + 1].text != "the":
            return None
    name = words[count:]
    # A full stop may belong to the name, as in "Dr. Pepper", so only a new sentence ends it.
    ends = (
        start
        for start in name.clause_starts()[1:]
        if any(grammar.starts(each, name[start:]) for each in ("subject", "states", "joining"))
    )
    name = grammar.without_last("courtesy", name[: next(ends, len(name))])
    is_name = 0 < len(name) <= _MAX_WORDS and not grammar.starts("remarks", name)
    return name.said if is_name else None
