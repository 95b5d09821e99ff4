"""The answer to a question about text that has been read: the field that it asks for."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from cloud_bridge.answering.fields import contacts, dating, labels, packaging, sums, totals
from cloud_bridge.answering.fields.amounts import amounts_in
from cloud_bridge.answering.fields.entries import entries_in
from cloud_bridge.answering.fields.vocabulary import ALLERGENS
from cloud_bridge.core.words import key_words
from saccade.ocr.text import TextLine

MAX_QUESTION_CHARS = 500
MAX_LINES = 300
MAX_LINE_CHARS = 300

_CODES = (
    r"serial|model|reference|ref|order|invoice|receipt|account|policy|tracking|batch|lot|customer"
    r"|confirmation|booking|ticket|member|prescription|part|tag|case|claim"
)
_NUTRIENTS = (
    r"calories?|kcal|energy|(?:saturated |trans )?fat|sugars?|salt|sodium|protein|carbs?"
    r"|carbohydrates?|fib(?:er|re)|cholesterol|calcium|iron|caffeine|servings"
)
_DOCUMENT = r"(?:receipt|bill|invoice|letter|statement|envelope|mail)"
# These take working out or judgement, which quoting a line would only seem to give.
_NEEDS_THOUGHT = re.compile(
    r"\b(?:split|divided?|each of us|per person|plus|minus|together|altogether|add up|difference"
    r"|percent|convert|cheap\w+|most expensive|translate|why|colou?r)\b|%|\bshould i tip"
)
# "What is this item?" and "What time is it?" are not answered by a line that has the word.
_NAMES_NO_LABEL = re.compile(
    r"\bwhat(?:'?s| is| are)? (?:this|that|these)\b|\b(?:what|which) \w+ (?:is (?:it|this)"
    r"|this is)\b"
    r"|\bwhere (?:is|are|did) (?:my|i)\b"
)


@dataclass(frozen=True)
class _Asked:
    """A question in lower case, and the text from which to answer it."""

    question: str
    lines: Sequence[TextLine]
    today: date
    incomplete: bool

    def section(self, cue: re.Pattern[str]) -> list[str]:
        return packaging.section(cue, self.lines, self.incomplete)


def _total(asked: _Asked) -> list[str]:
    return totals.total(asked.lines, asked.incomplete)


def _sum_with_total(asked: _Asked) -> list[str]:
    said = _total(asked)
    amounts = amounts_in(" ".join(said))
    return [*said, *sums.work_out(asked.question, amounts[0].value)] if len(amounts) == 1 else []


def _price(asked: _Asked) -> list[str]:
    """The price of a named item. With no name it is a receipt's total, or what a tag says."""
    subject = labels.subject_of(asked.question)
    if subject and subject not in (["item"], ["thing"], ["product"]):
        return labels.price(subject, asked.lines)
    entries = entries_in(asked.lines)
    prices = {entry.amount.value for entry in entries if entry.amount}
    is_a_tag = len(prices) == 1 and all(entry.kind == "item" for entry in entries)
    return labels.price([], asked.lines) if is_a_tag else _total(asked)


def _figures(kind: str) -> Callable[[_Asked], list[str]]:
    return lambda asked: totals.figures_of(kind, asked.lines)


def _codes(asked: _Asked) -> list[str]:
    names = re.findall(rf"\b({_CODES})\b(?= (?:num|no\b|code|id\b|and\b|or\b))", asked.question)
    names = names or re.findall(r"\b(serial|model|reference)\b", asked.question)
    found = {name: labels.code(name, asked.lines) for name in names}
    said = [*dict.fromkeys(sentence for each in found.values() for sentence in each)]
    missing = [f"I can't find the {name} number." for name, each in found.items() if not each]
    return [*said, *missing] if said else []


def _nutrients(asked: _Asked) -> list[str]:
    names = re.findall(rf"\b(?:{_NUTRIENTS})\b", asked.question)
    said = [each for name in names for each in labels.nutrient(key_words(name)[:1], asked.lines)]
    return [*dict.fromkeys(said)]


def _contains(asked: _Asked) -> list[str]:
    things = [word for word in dict.fromkeys(key_words(asked.question)) if word in ALLERGENS]
    named = re.search(r"\bcontains? (?:any )?([a-z]+(?: [a-z]+)?)\W*$", asked.question)
    things = things or ([" ".join(key_words(named[1]))] if named else [])
    return packaging.contains([*filter(None, things)], asked.lines, asked.incomplete)


_ALLERGEN = rf"(?:{'|'.join(ALLERGENS)})s?"
# The first pattern that a question matches decides its field.
_FIELDS: list[tuple[re.Pattern[str], Callable[[_Asked], list[str]]]] = [
    (re.compile(rf"\b(?:{pattern})\b"), answer)
    for pattern, answer in (
        (
            r"expir\w+|exp date|best (?:before|by)|(?:use|sell)[ -]by|(?:out of|in) date|go"
            r"(?:ne)? off"
            r"|still (?:good|fresh|valid)|(?:valid|good) (?:until|till)",
            lambda a: dating.expiry(a.lines, a.today),
        ),
        (
            r"due date|overdue|when\b.*\b(?:due|pay)|deadline",
            lambda a: dating.due_date(a.lines, a.today),
        ),
        (
            rf"(?:how (?:much|many)|what(?:'?s| is| are) the)(?: \w+){{0,2}} (?:{_NUTRIENTS})"
            r"(?! cost)|calories",
            lambda a: _nutrients(a) or _price_if_asked(a),
        ),
        (
            r"(?:contains?|any|have|has|got|there|allergic to|free (?:of|from))"
            rf"(?: \w+)? {_ALLERGEN}"
            rf"|{_ALLERGEN}[ -]free|{_ALLERGEN} in (?:it|this|these)|(?:does|do) \w+"
            r"(?: \w+)? contain \w+",
            _contains,
        ),
        (r"allergens?|allergy", lambda a: a.section(packaging.ALLERGY_ADVICE)),
        (r"ingredients", lambda a: a.section(packaging.INGREDIENTS)),
        (r"how much does (?:it|this) weigh", lambda a: labels.labelled(["weight"], a.lines)),
        (r"warnings", lambda a: a.section(packaging.WARNINGS)),
        (
            r"dos(?:e|age|ing)|how (?:many|much|often)\b.*\b(?:take|give)|how (?:do|should) i take",
            lambda a: a.section(packaging.DOSE),
        ),
        (
            r"(?:how|what temperature)\b.*\b(?:cook|bake|microwave|heat|boil|preheat)"
            r"|how long\b.*\boven|(?:cooking|baking|heating|microwave|oven) (?:time|instructions"
            r"|directions)",
            lambda a: packaging.cooking(a.question, a.lines, a.incomplete),
        ),
        (r"directions(?! to\b)|instructions", lambda a: a.section(packaging.DIRECTIONS)),
        (
            r"(?:tele)?phone number|contact number|number\b.*\b(?:call|ring)",
            lambda a: contacts.phone_number(a.lines),
        ),
        (r"e-?mail address", lambda a: contacts.email_address(a.lines)),
        (r"web ?site|web address", lambda a: contacts.website(a.lines)),
        (rf"(?:{_CODES}) (?:numbers?|no|code|id)|the (?:serial|reference)", _codes),
        (r"sub[ -]?total|(?:before|without|excluding) (?:tax|vat|gst)", _figures("subtotal")),
        (r"total\b.*\b(?:with|including|after) (?:tax|vat|gst)", _total),
        (r"(?:how much|what(?:'?s| is| was))(?: \w+){0,3} (?:tax|vat|gst)", _figures("tax")),
        (r"(?:how much|the|my|what) change", _figures("change")),
        (r"(?:how much|what)\b.*\bdiscount", _figures("discount")),
        (r"(?:how much|what)\b.*\b(?:tip|service charge)", _figures("charge")),
        (
            r"total(?! (?:number|weight|time|points|items|quantity|savings))|amount (?:due"
            r"|payable|owed)"
            r"|balance due|(?:i|we) owe|comes? to\W*$|(?:how much|what)\b.*\b(?:i|we) (?:\w+ to )?"
            r"(?:pay|spend|spent|paid|charged)(?! (?:for|on) (?!this|it))"
            r"|how much(?: is|'s| was) (?:the|this|my)(?: \w+)? (?:bill|check|receipt|invoice)",
            _total,
        ),
        (r"how much (?:is|are|was|were|does|do|did|for)|price|cost|how much(?=\W*$)", _price),
        (
            r"(?:the|what|which) date(?! (?:today|is it\W*$|of birth))|dated|when (?:was|is) "
            rf"(?:this|the) {_DOCUMENT}"
            r"|when did i buy",
            lambda a: dating.document_date(a.lines, a.today),
        ),
        (
            rf"who(?:'s| is| was)? (?:this|it|the)(?: {_DOCUMENT})? from|who sent|sender"
            rf"|(?:shop|store|company|restaurant|business|merchant)\b.*\b(?:{_DOCUMENT}|from)"
            r"|name of the (?:shop|store|company|business)|where(?:'s| is) (?:this"
            rf"|the) {_DOCUMENT} from",
            lambda a: contacts.sender(a.lines),
        ),
    )
]


def _price_if_asked(asked: _Asked) -> list[str]:
    """Sugar is a nutrient in "How much sugar is in it?", but not in "How much is the sugar?"."""
    return _price(asked) if re.search(r"how much (?:is|was) the", asked.question) else []


def asks_for_a_field(question: str) -> bool:
    """Whether a question asks for something that only print can tell, such as a total or a dose."""
    question = _plain(question)
    return sums.needs_the_total(question) or any(each.search(question) for each, _ in _FIELDS)


def answer_from_text(
    question: str, lines: Sequence[TextLine], today: date, incomplete: bool
) -> list[str]:
    """Sentences that answer a question from `lines`, or none if they do not show the answer.

    The text is `incomplete` if some of it is out of view. Any beyond the limits counts as such.
    """
    question = _plain(question)
    kept = [
        replace(line, text=line.text[:MAX_LINE_CHARS], cut=(*line.cut, "end"))
        if len(line.text) > MAX_LINE_CHARS
        else line
        for line in lines[:MAX_LINES]
    ]
    asked = _Asked(question, kept, today, incomplete or len(lines) > MAX_LINES)
    if sums.needs_the_total(question):
        return _sum_with_total(asked)
    if _NEEDS_THOUGHT.search(question):
        return []
    for pattern, answer in _FIELDS:
        if pattern.search(question):
            return answer(asked)
    return (
        []
        if _NAMES_NO_LABEL.search(question)
        else labels.labelled(labels.subject_of(question), kept)
    )


def _plain(question: str) -> str:
    return " ".join(question[-MAX_QUESTION_CHARS:].lower().replace("\u2019", "'").split())
