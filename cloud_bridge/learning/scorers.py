"""The scorers, which say how near a reply is to a known answer, from 0 to 1."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

from rapidfuzz.distance import Levenshtein

from cloud_bridge.core.words import key_words, polarity
from cloud_bridge.storage.cases import EvalCase, Scorer

PASS = 0.5
_DECLARED = re.compile(
    r"(?i:answer|option|choice)\W{0,3}(?i:is|would be)?\W{0,4}(?i:option |choice )?"
    r"([A-Z])(?![\w'-])(?!(?<=[AI]) (?!because|since|is\b|as\b)[a-z])"
    r"|\\(?:boxed|bbox)\{([A-Z])\}"
)
_LEADING = re.compile(r"[(\[\"']?([A-Za-z])(?:[)\]:\"']|[.,](?!\w)|\s+-\s|$)|([B-H]) ")


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip("\"'").removesuffix(".")


def chosen_option(reply: str, options: Sequence[str]) -> int | None:
    """The option that a reply names, or None for none or several. The article "A" is no choice."""
    said, plain = _plain(reply), [_plain(option) for option in options]
    if len(said) > 1 and said in plain:
        return plain.index(said)
    leading = _LEADING.match(reply.strip())
    verdicts = [m for m in _DECLARED.finditer(reply) if not m[0].lower().startswith(("op", "ch"))]
    mentions = {m[1] or m[2] for m in _DECLARED.finditer(reply)}
    mentions |= set(re.findall(r"\(([A-Z])\)|$", reply)) - {""}
    letters = [
        *(m[1] or m[2] for m in verdicts[-1:]),
        *([(leading[1] or leading[2]).upper()] if leading else []),
        *(mentions if len(mentions) == 1 else ()),
    ]
    for letter in letters:
        if letter in LETTERS[: len(options)]:
            return LETTERS.index(letter)
    named = [text for text in plain if re.search(rf"(?<!\w){re.escape(text)}(?!\w)", said)]
    whole = [text for text in named if not any(text != other and text in other for other in named)]
    return plain.index(whole[0]) if len(whole) == 1 else None


def edit_similarity(reply: str, reference: str) -> float:
    return Levenshtein.normalized_similarity(_plain(reply), _plain(reference))


def anls(reply: str, reference: str) -> float:
    similarity = edit_similarity(reply, reference)
    return similarity if similarity >= 0.5 else 0.0


def gist(reply: str, reference: str, question: str = "") -> bool:
    """Whether the reply has the reference's numbers, its yes or no, and most of its key words."""
    wanted = set(key_words(reference)) - set(key_words(question))
    given = set(key_words(reply))
    if polarity(reference) is False and polarity(reply) is not False:
        return False
    if polarity(reply) is False and polarity(reference) is not False:
        return False
    if polarity(reference) and polarity(reply):
        return True
    wanted = wanted or set(key_words(reference))
    if not wanted:
        return polarity(reference) is False or _plain(reply) == _plain(reference)
    numbers = {word for word in wanted if word[0].isdigit()}
    return numbers <= given and len(wanted & given) >= 0.6 * len(wanted)


def grade(
    scorer: Scorer, reply: str, references: Sequence[str], question: str, options: Sequence[str]
) -> float:
    """Score a reply against the best of the references. With options, each is an option's text."""
    if options:
        choice = chosen_option(reply, options)
        return float(choice is not None and options[choice] in references)
    if scorer == "exact":
        return float(_plain(reply) in map(_plain, references))
    if scorer == "gist":
        return float(any(gist(reply, reference, question) for reference in references))
    similarity = anls if scorer == "anls" else edit_similarity
    return max(similarity(reply, reference) for reference in references)


def score(case: EvalCase, reply: str, references: Sequence[str]) -> float:
    return grade(case.scorer, reply, references, case.question, case.options)
