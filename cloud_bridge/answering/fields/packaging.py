"""What a packet says of its dose, its cooking and what is in it. It is quoted, never reworded."""

import re
from collections.abc import Sequence

from cloud_bridge.answering.fields.quoting import (
    GAP,
    MORE_OUT_OF_VIEW,
    PART_MISSING,
    in_quotes,
    is_whole,
    quote,
    sure_text,
)
from cloud_bridge.answering.fields.vocabulary import ALLERGENS, any_word
from saccade.ocr.text import TextLine


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})", re.IGNORECASE)


_COUNT = r"(?:\d|one\b|two\b|three\b|four\b|half\b)"
DOSE = _pattern(
    rf"dos(?:e|age)\b|directions\b|how to (?:take|use)|suggested use|(?:take|give|apply|inhale) {_COUNT}"
    rf"|every {_COUNT}|(?:once|twice|times) (?:a |per )?da|not (?:exceed|take more)"
)
COOKING = _pattern(
    r"(?:cooking|heating|baking) (?:instruction|direction|guideline|time)|directions\b|to cook\b"
    r"|(?:microwave|oven|preheat|bake|boil|simmer|grill|fry|cook|heat)\b"
)
DIRECTIONS = _pattern(rf"instructions\b|method\b|preparation\b|{DOSE.pattern}|{COOKING.pattern}")
INGREDIENTS = _pattern(r"ingredients?\b|zutaten|ingredientes")
ALLERGY_ADVICE = _pattern(r"allerg|(?:may )?contains?\b")
WARNINGS = _pattern(r"warnings?\b|caution\b|danger\b")
_APPLIANCES = ("microwave", "oven", "grill", "hob", "stove", "fryer")
_HEADING = re.compile(
    r"\W*(?:ingredients|warnings?|caution|storage|store|nutrition\w*|directions|dosage|allerg\w+"
    r"|other information|inactive|uses|best before|exp|lot|qty|refills?|rx|manufactured|made in"
    r"|distributed|net w\w+)\b",
    re.IGNORECASE,
)
_MOST_LINES = 12
_CONTEXT_CHARS = 120
_MOST_MENTIONS = 3


def section(cue: re.Pattern[str], lines: Sequence[TextLine], incomplete: bool) -> list[str]:
    """The lines from the first that has the cue to the end of its section."""
    texts = [sure_text(line) for line in lines]
    cued = [row for row, text in enumerate(texts) if cue.search(text)]
    if not cued:
        return []
    headings = [row for row in cued if cue.match(texts[row])]
    start = headings[0] if headings and cued[0] < headings[0] - 2 else cued[0]
    end = start + 1
    # The cue may be in the middle of a sentence, as in "Do not / take 2 at once".
    first = start - 1 if start and _runs_on(lines[start - 1], lines[start]) else start
    while end < len(lines) and (end in cued or not _ends_section(lines[end - 1], lines[end])):
        end += 1
    passage = lines[first : min(end, start + _MOST_LINES)]
    if not any(re.search(r"\w", cue.sub("", text)) for text in texts[start:end]):
        return []
    said = quote(passage)
    if end > start + _MOST_LINES or cued[-1] >= end:
        said.append('There is more. Say "read this" to hear all of it.')
    return [*said, MORE_OUT_OF_VIEW] if incomplete and PART_MISSING not in said else said


def cooking(question: str, lines: Sequence[TextLine], incomplete: bool) -> list[str]:
    """The directions for the appliance that is asked about, and never those for another."""
    asked = [each for each in _APPLIANCES if each in question.lower()]
    said = section(_pattern("|".join(asked)) if asked else COOKING, lines, incomplete)
    return said if said and re.search(r"\d|minute", said[0], re.IGNORECASE) else []


def contains(things: Sequence[str], lines: Sequence[TextLine], incomplete: bool) -> list[str]:
    """Where a label mentions each thing. A reader can miss a word, so it never says "no"."""
    text = " ".join(_with_gaps(line) for line in lines)
    is_partial = incomplete or not all(map(is_whole, lines))
    has_list = INGREDIENTS.search(text) or ALLERGY_ADVICE.search(text)
    said: list[str] = []
    for thing in things:
        mentions = _mentions(any_word(ALLERGENS.get(thing, [thing])), text)
        said += [f"It says {in_quotes(each)}" for each in mentions]
        if has_list and not mentions:
            doubt = "part of the label is missing" if is_partial else "I can miss words"
            said.append(f"I read no mention of {thing}, but {doubt}, so I can't rule it out.")
        elif mentions and is_partial:
            said.append("Part of the label is cut off or unclear, so there may be more.")
    return [*reversed(dict.fromkeys(reversed(said)))]


def _with_gaps(line: TextLine) -> str:
    """The word at the edge is kept, since "peanut" is worth hearing even there."""
    start = f"{GAP} " if {"start", "all"}.intersection(line.cut) else ""
    return f"{start}{line.text}{f' {GAP}' if 'end' in line.cut or not line.text else ''}"


def _mentions(word: re.Pattern[str], text: str) -> list[str]:
    """Whole sentences, so that "free from" and "may contain" stay with what they govern."""
    found = []
    for sentence in re.split(r"(?<=[.!])\s+", text):
        end = 0
        for match in word.finditer(sentence):
            if match.end() > end:
                start = sentence.rfind(" ", 0, max(0, match.start() - _CONTEXT_CHARS)) + 1
                space = sentence.find(" ", match.end() + _CONTEXT_CHARS)
                end = len(sentence) if space < 0 else space
                opening, closing = GAP if start else "", GAP if end < len(sentence) else ""
                found.append(opening + sentence[start:end] + closing)
    # Advice on allergens comes after the ingredients, so the last mentions matter most.
    return found[-_MOST_MENTIONS:]


def _runs_on(above: TextLine, line: TextLine) -> bool:
    begins_anew = line.starts_paragraph or _HEADING.match(line.text) or line.text[:2].istitle()
    return not begins_anew and not above.text.rstrip().endswith((".", "!"))


def _ends_section(above: TextLine, line: TextLine) -> bool:
    has_ended = above.text.rstrip().endswith((".", "!"))
    is_a_step = line.text[:1].isdigit()
    return bool(_HEADING.match(line.text)) or (
        line.starts_paragraph and has_ended and not is_a_step
    )
