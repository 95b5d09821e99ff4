"""The spoken form of what is not an amount: addresses, telephone numbers and codes.

A hyphen or a comma between digits is said by its name, which asserts no reading of it.
"""

import re

from cloud_bridge.answering.speech.words import (
    ADDRESS_SYMBOLS,
    DASH,
    UNITS,
    Match,
    Rule,
    any_of,
    cued,
)

_ADDRESS = (
    r"(?i:(?:https?://|www\.|[\w.+-]{1,64}@(?=[\w-]{1,63}\.\w)"
    r"|[a-z\d][a-z\d.-]{0,63}\.(?:com|org|net|gov|edu|io|co|uk|info|app)\b)"
    r"(?:[\w.:/?=&#+%~-]{0,300}[\w/])?)"
)
_TELEPHONE = (
    r"(?:\+\d{1,3}(?:[ .-]?\(?\d{1,5}\)?){2,5}|\(\d{2,5}\) ?\d{3,4}[ -]?\d{3,4}"
    r"|(?:1[-.])?\d{3}([-. ])\d{3}\1\d{4}|0\d{1,4}[ -]\d{3,8}(?:[ -]\d{3,4})?"
    r"|\d{4}(?: \d{4}){2,3})(?![-/.,]?\d)"
)
_JOINED = rf"\d++(?:(?:[/:.,]|{DASH})\d++)*+"
_TELEPHONE_DIGITS = 7
_SEPARATORS = {"/": "/", ":": ":", ".": ".", ",": " comma "}


def _address(match: Match) -> str:
    return re.sub(r"[\W_]", lambda mark: f" {ADDRESS_SYMBOLS.get(mark[0], '')} ", match[0]).strip()


def _digits(run: str) -> str:
    """Digit by digit, with a pause after every few."""
    size = 4 if len(run) % 4 == 0 else 3
    groups = [run] if len(run) <= 5 else [run[i : i + size] for i in range(0, len(run), size)]
    return ", ".join(" ".join(group) for group in groups)


def _telephone(match: Match) -> str | None:
    runs = re.findall(r"\d+", match[0])
    if sum(map(len, runs)) < _TELEPHONE_DIGITS:
        return None
    said = ", ".join(map(_digits, runs))
    return f"plus {said}" if match[0].startswith("+") else said


def _letters_and_digits(match: Match) -> str | None:
    """A code such as AB12345. Short names, such as B12 and N95, are read well as they are."""
    digits = sum(map(str.isdigit, match[0]))
    if not digits or (digits < 4 and not cued(match, "code")) or match[0].isdigit():
        return None
    runs = re.findall(r"\d+|\D+", match[0])
    # The pauses also keep a voice from taking the letter A for the article.
    return ", ".join(_digits(run) if run.isdigit() else run for run in runs)


def _numbers_with_a_unit(match: Match) -> str | None:
    """Such as the two strengths of 5/325 mg."""
    names = UNITS.get(match[2].lower())
    return f"{_numbers(match[1], match)} {names[1]}" if names and not match[1].isdigit() else None


def _numbers(written: str, match: Match) -> str:
    """A number that is no quantity, or several that are joined by marks."""
    if re.fullmatch(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+", written):
        return written
    pieces = re.split(r"(\D+)", written)
    longest = max(map(len, pieces[::2]))
    is_round = written.isdigit() and written.endswith("000") and longest <= 10
    is_code = (
        (longest >= 5 and not is_round)
        or (longest >= 3 and cued(match, "code"))
        or re.fullmatch(rf"\d{{3}}{DASH}\d{{3}}[1-9]", written)
    )
    if is_code:
        pieces[::2] = map(_digits, pieces[::2])
    pieces[1::2] = [_SEPARATORS.get(mark, " dash ") for mark in pieces[1::2]]
    return "".join(pieces)


ADDRESS_RULES: list[Rule] = [(re.compile(_ADDRESS), _address), (re.compile(_TELEPHONE), _telephone)]
NUMBER_RULES: list[Rule] = [
    (re.compile(r"[A-Z\d]{3,40}\b(?![.,]\d)"), _letters_and_digits),
    (re.compile(rf"({_JOINED}) ?((?i:{any_of(UNITS)}))(?!\w)"), _numbers_with_a_unit),
    (re.compile(_JOINED), lambda match: _numbers(match[0], match)),
]
