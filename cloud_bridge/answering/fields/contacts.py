"""Who a document is from, and how to reach them."""

import itertools
import re
from collections.abc import Sequence

from cloud_bridge.answering.fields.amounts import amounts_in
from cloud_bridge.answering.fields.dates import dates_in
from cloud_bridge.answering.fields.quoting import in_quotes, is_whole, quote, sure_text
from saccade.ocr.text import UNCLEAR, TextLine

_PHONE = re.compile(r"(?<![\w/])\+?\(?\d(?:[ .()-]{0,3}\d){6,14}(?![\w/]|[ .-]?(?:\d|\u2026))")
_PHONE_LABEL = re.compile(
    r"\b(?:tel\w{0,6}|phone|ph|call|mobile|mob|cell|contact|hotline|helpline|customer (?:service|care))\b",
    re.IGNORECASE,
)
_PLAINLY_A_PHONE = re.compile(r"\+|\(\d{2,5}\)|(?:1-)?\d{3}-\d{3}-\d{4}$|0\d{1,4}[ -]\d{3}")
_OTHER_NUMBER = re.compile(r"\b(?:fax|account|acct|ref|reg|id|invoice|order|serial)", re.IGNORECASE)
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}\.\w")
_WEBSITE = re.compile(r"www\.|https?://|(?<![@\w.-])[\w-]{2,63}\.(?:com|org|net|gov|co)\b", re.I)
_COMPANY = re.compile(
    r"\b(?:ltd|limited|llc|llp|inc|plc|corp|corporation|company|gmbh|sarl|srl|pty|pvt|bhd|s/b"
    r"|enterprises?|trading)\b",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(
    r"\b(?:invoice|receipt|statement|welcome|thank|copy|cash (?:sale|bill)|tel|date|page|dear"
    r"|mrs?(?!\.? \w\.)|ms|miss|reg|please)\b|:",
    re.IGNORECASE,
)
_FROM = re.compile(r"(?:from|sender)\s?:\s*\w", re.IGNORECASE)
_HEAD_LINES = 8


def phone_number(lines: Sequence[TextLine]) -> list[str]:
    """The first number that is labelled as a telephone's, or else is laid out like one."""
    unlabelled, above = [], ""
    for text in map(sure_text, lines):
        start = 0
        for match in _PHONE.finditer(text):
            label, start = text[start : match.start()].strip() or above, match.end()
            if _OTHER_NUMBER.search(label[-20:]) or text[: match.start()].endswith("\u2026 "):
                continue
            said = [f"The phone number is {match[0]}."]
            if any(each.is_full and each.printed in match[0] for each in dates_in(match[0])):
                continue
            if _PHONE_LABEL.search(label):
                return said
            if _PLAINLY_A_PHONE.match(match[0]):
                unlabelled.append([f"This looks like a phone number: {match[0]}."])
        above = "" if start else text
    return unlabelled[0] if unlabelled else []


def email_address(lines: Sequence[TextLine]) -> list[str]:
    return quote([line for line in lines if _EMAIL.search(sure_text(line))][:1])


def website(lines: Sequence[TextLine]) -> list[str]:
    return quote([line for line in lines if _WEBSITE.search(sure_text(line))][:1])


def sender(lines: Sequence[TextLine]) -> list[str]:
    """The company named at the head of a document, or else its heading, said to be only that."""
    head = [line for line in lines if line.text.strip()][:_HEAD_LINES]
    if named := [line for line in head if _FROM.match(line.text)]:
        return quote(named[:1])
    head = [*itertools.takewhile(lambda line: not line.text.lower().startswith("dear "), head)]
    names = [line for line in head if _may_be_a_name(line.text)]
    for place, line in enumerate(names):
        if company := _COMPANY.search(line.text):
            runs_over = place > 0 and len(line.text[: company.start()].split()) < 2
            whole = names[place - 1 : place + 1] if runs_over and company.start() < 5 else [line]
            return _named("The name on it is", whole)
    if not (names := [line for line in names if line in head[:3]]):
        return []
    largest = max(names, key=lambda line: line.size)
    return _named(
        "At the top it says", [largest if largest.size > 1.3 * names[0].size else names[0]]
    )


def _may_be_a_name(text: str) -> bool:
    has_price = any(not each.bare for each in amounts_in(text))
    is_noise = (
        sum(map(str.isalpha, text.replace(UNCLEAR, ""))) < 3 or has_price or bool(dates_in(text))
    )
    return not is_noise and bool(_COMPANY.search(text) or not _NOT_A_NAME.search(text))


def _named(opening: str, lines: Sequence[TextLine]) -> list[str]:
    if not all(map(is_whole, lines)):
        return quote(lines)
    return [f"{opening} {in_quotes(' '.join(line.text for line in lines))}"]
