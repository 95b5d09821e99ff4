"""The rules for where a sentence ends, and where to cut one that is too long."""

import re

MAX_SENTENCE_CHARS = 400

_END = re.compile(
    r"""(?<![.!?\u2026])[.!?\u2026]++["'\u201d\u2019)*]*+[ \t]++(?=\S)|[\u3002\uff01\uff1f\n]"""
)
_NEVER_LAST = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Mon|Tues?|Wed|Thur?s?|Fri|Sat|Sun|MAX|MIN"
    r"|(?i:vs|approx|e\.g|i\.e|exp|mfg|mfd|incl|excl|wt|qty|tel|fl|vit))"
    r"|(?<![\w\u00b0\u00ba])(?<![\d\u00b0] )[A-Z]|^\s*\d{1,2})\.[ \t]+\Z"
)
_NOT_LAST_BEFORE_A_NUMBER = re.compile(
    r"\b(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|max|min|nos?|nr|ca|est|avg|vol|ref|fig"
    r"|pp?|pg|ch|art|apt|ste|rm|ext|ph|amt|bal|tot|disc|inv|acct|temp|alc|dia|ver|rs)\.[ \t]+\Z",
    re.IGNORECASE,
)
_UNIT_BEFORE_A_BRACKET = re.compile(r"\b(?:oz|lbs?|tsp|tbsp|pt|qt|gal|in|ft)\.[ \t]+\Z", re.I)
_BEGINS_A_NUMBER = re.compile(r"[\d$\u00a3\u20ac<>~#+\u2013\u2212\u00bc-\u00be-]")
_CLAUSE_END = re.compile(r"[,;:] ")
_SPACE_AWAY_FROM_NUMBERS = re.compile(r"(?<=[^\W\d]{3}) (?=[^\W\d])")
_ABBREVIATION_CHARS = 12


def first_end(text: str) -> int:
    """The length of the first sentence, or 0 if none is yet known to end within the limit."""
    text = text[: MAX_SENTENCE_CHARS + 1]
    for match in _END.finditer(text):
        if match[0][-1] not in " \t" or not _goes_on(text, match.end()):
            return match.end()
    return 0


def is_finished(text: str) -> bool:
    """Whether text that broke off had reached a sentence's end. "Take 2." may have been 2.5."""
    text = text.rstrip()
    return not re.search(r"(?:\d|\s|\.)\.\Z", text) and first_end(f"{text} 1") > len(text)


def long_sentence_cut(text: str) -> int:
    """Where to cut a sentence that is too long: after a clause, and not inside a quantity."""
    for boundary in (_CLAUSE_END, _SPACE_AWAY_FROM_NUMBERS):
        if found := [*boundary.finditer(text, MAX_SENTENCE_CHARS // 2, MAX_SENTENCE_CHARS + 1)]:
            return found[-1].end()
    return text.rfind(" ", 0, MAX_SENTENCE_CHARS) + 1 or MAX_SENTENCE_CHARS


def _goes_on(text: str, end: int) -> bool:
    following, start = text[end], max(0, len(text[:end].rstrip()) - _ABBREVIATION_CHARS)
    return bool(
        following.islower()
        or _NEVER_LAST.search(text, start, end)
        or (
            _BEGINS_A_NUMBER.match(following) and _NOT_LAST_BEFORE_A_NUMBER.search(text, start, end)
        )
        or (following == "(" and _UNIT_BEFORE_A_BRACKET.search(text, start, end))
    )
