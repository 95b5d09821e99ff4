"""The name of the thing that a question asks to find or to spell."""

from cloud_bridge.intents.grammar import Grammar
from cloud_bridge.intents.words import Words

_MAX_WORDS = 8
_LINKS = ("", "of", "of the")  # as in "cup of tea"


def thing_named(grammar: Grammar, words: Words) -> str:
    """The likes of "blue mug" in "I was in the hall, where did I put my blue mug?"."""
    best: tuple[tuple[bool, ...], str] = ((), "")
    for clause in words.split(words.clause_starts()):
        seeks = grammar.has("seeks", clause)
        for start, end in _names(grammar, clause):
            before = clause[:start]
            is_place = grammar.ends("locates", grammar.without_last("determiner", before))
            marks = (grammar.ends(each, before) > 0 for each in ("possessive", "determiner"))
            if not is_place and (rank := (seeks, *marks)) > best[0]:
                best = rank, clause[start:end][:_MAX_WORDS].text
    return best[1]


def _names(grammar: Grammar, words: Words) -> list[tuple[int, int]]:
    """The start and end of each run of words that may name a thing."""
    names: list[tuple[int, int]] = []
    place = 0
    while place < len(words):
        if count := grammar.starts("names_nothing", words[place:]):
            place += count
            continue
        goes_on = names and words[names[-1][1] : place].text in _LINKS
        names.append((names.pop()[0] if goes_on else place, place + 1))
        place += 1
    return names
