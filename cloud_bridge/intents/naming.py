"""The name that a fact gives to the thing in view."""

from cloud_bridge.intents.grammar import shared_grammar
from cloud_bridge.intents.words import Words

_MAX_WORDS = 8


def name_given(fact: str) -> str | None:
    """The wearer's "the oat milk" in "this is the oat milk", or None for another kind of fact."""
    grammar, words = shared_grammar(), Words.of(fact)
    if not (count := grammar.starts("presents", words)):
        return None
    name = words[count:]
    name = grammar.without_last("courtesy", name.split(name.clause_starts())[0])
    return (
        name.said if 0 < len(name) <= _MAX_WORDS and not grammar.starts("remarks", name) else None
    )
