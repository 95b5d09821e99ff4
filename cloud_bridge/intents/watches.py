"""The reading of a request about standing watches, such as "tell me when you see my keys"."""

import re
from dataclasses import dataclass

from cloud_bridge.core.watch import WatchTarget
from cloud_bridge.intents.grammar import Grammar
from cloud_bridge.intents.words import Words, in_second_person

MAX_WORDS = 60
MAX_NAME_WORDS = 6
MAX_NAME_CHARS, MAX_ERRAND_CHARS = 100, 300

_PRINT = "(?:sign|label|notice|door|screen|bus|tram|train|room|gate|platform|number)"
_BY_TEXT = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?:(?:an?|the) )?{_PRINT} (?:number )?(?P<text>\w*\d\w*)",
        rf"(?:(?:an?|the) )?(?:number )?(?P<text>\w*\d\w*) {_PRINT}",
        r"(?:the )?(?:words?|name|text|number) (?P<text>.+)",
        r"(?:.* )?(?:that says|which says|saying|that reads|marked|labell?ed) (?P<text>.+)",
        r"(?:(?:an?|the|any) )?signs? (?:for|to) (?:the )?(?P<text>.+)",
        r"(?:(?:an?|the|any) )?(?!an? |the |any )(?P<text>.+) signs?",
    )
]


@dataclass(frozen=True)
class WatchWords:
    """A parsed request for a standing watch: what to look for, and an errand to say on sight.

    With no `target`, `refusal` names the response that tells the wearer why none is set.
    """

    target: WatchTarget | None
    errand: str = ""
    refusal: str = "watch_what"


def asks_for_a_watch(grammar: Grammar, words: Words) -> bool:
    """Whether it is about a future sighting. "Tell me if you see my keys?" may be about now."""
    words = grammar.bare(words[:MAX_WORDS])
    on_sight = grammar.has("on_sight", words) and grammar.has("notifies", words)
    asks = grammar.starts("informational", words) and not grammar.starts("on_sight", words)
    in_doubt = asks or grammar.starts("tell_me_if", words)
    return bool((on_sight and not in_doubt) or grammar.starts("looks_out", words))


def read_watch(grammar: Grammar, said: str) -> WatchWords:
    """The thing follows "when you see". An errand follows "remind me", before or after that."""
    words = grammar.bare(Words.of(said).unstuttered()[:MAX_WORDS])
    start, end = grammar.find("starts_watch", words)
    seen = words[end:]
    seen = seen[: grammar.find("ends_thing", seen)[0]]
    before, after = words[:start], words[end + len(seen) :]
    errands = (each[grammar.find("notifies", each)[1] :] for each in (before, after))
    errand = next((each for each in errands if grammar.starts("starts_errand", each)), None)
    errand_text = in_second_person(errand.spaced)[:MAX_ERRAND_CHARS] if errand else ""
    target = _target(grammar, grammar.without_last("signs_off", seen))
    is_harmless = grammar.has("harmless", seen) or (target and target.is_text)
    if grammar.has("hazard", seen) and not is_harmless:
        return WatchWords(None, refusal="no_hazards")
    return WatchWords(target, errand_text)


def _target(grammar: Grammar, seen: Words) -> WatchTarget | None:
    called = in_second_person(seen.spaced)
    if not seen or len(called) > MAX_NAME_CHARS:
        return None
    if found := next(filter(None, (each.fullmatch(seen.spaced) for each in _BY_TEXT)), None):
        return WatchTarget(found["text"].lower(), called, is_text=True)
    name = grammar.without("determiner", seen)
    if not 0 < len(name) <= MAX_NAME_WORDS or grammar.has("names_no_sight", name):
        return None
    return WatchTarget(name.text, called, is_text=False)
