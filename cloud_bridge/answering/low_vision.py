"""The instructions and the output filter for a wearer who cannot check an answer by looking."""

import re

INSTRUCTIONS = """\
The wearer has low vision.
- Name any hazard first: steps, a drop, traffic, heat, a blade, something in the way.
- Give a direction as a clock position, with twelve straight ahead, and a rough distance.
- Read text exactly as it is written. Never sum it up, and say where a part cannot be read.
- Say aloud whatever you are unsure of. Never use words that assume sight, such as "as you can see".
- Never say that it is safe to cross, or that something is safe to take or to eat. Say what you see.

"""

CAUTION = "I can't tell you whether that is safe."

_SAFE = r"(?:safe|okay|ok|fine|alright|all right|clear|free|good|harmless)"
# "Take" and "go" are also the verbs of directions, so they count only with certain objects.
_MEDICINE = r"(?:pills?|tablets?|capsules?|medicines?|medications?|doses?|drops|syrup|mg|ml)"
_ROUTE = (
    r"(?:step|stair|staircase|ramp|bus|train|tram|lift|elevator|escalator|exit|door|corridor"
    r"|hallway|path|road|street|route|way|seat|turn|left|right(?! now| away))s?"
)
_TAKE = (
    rf"(?:take|have)(?= (?:\S+ ){{0,4}}\d*{_MEDICINE}\b|\s*(?:[^\w\s]|$)"
    r"| (?:it|them|these|those|both|another|more|one|two|three|four|half|up to|\d+|this|that"
    rf"|with)\b(?! (?:\w+ )?{_ROUTE}\b))"
)
_GO = r"(?:go|walk|proceed|step out)(?=\s*(?:[^\w\s]|$)| (?:now|yet|across|over the)\b)"
_ACT = rf"(?:cross|swallow|eat|drink|consume|touch|{_TAKE}|{_GO})"
_SAFETY = r"(?:(?<!\ba )(?<!\bthe )(?<!\bmy )(?<!\bthis )safe|safely|safe to|safe for|edible)"
_CONSUMED = rf"\b(?:{_MEDICINE}|food|milk|meat|fish|chicken)\b.{{0,60}}"
_ASKS = re.compile(
    rf"\b(?:{_SAFETY}|(?:is|are) (?:this|that) safe|a safe \w+ to|safe dose|(?:to|i|we) cross)\b"
    rf"|\b(?:can|could|may|should|shall|do) (?:i|we|my \w+|he|she)(?: \w+)? {_ACT}\b"
    rf"|\b(?:{_SAFE}|allowed) (?:for me|(?:if i|to) {_ACT})\b"
    r"|\b(?:road|street|way|crossing|is it) clear\b|\b(?:cars?|traffic|anything) coming\b"
    r"|\b(?:me|get) (?:a)?cross the (?:road|street)\b"
    rf"|{_CONSUMED}\b(?!free|clear){_SAFE}"
    r"(?=\s*(?:[^\w\s-]|$)| (?:to|for|with|if|after|past|or|and|still|now|today|enough)\b)",
    re.IGNORECASE,
)
# These ask for a fact that bears on safety, such as "gluten free", so a "yes" is that fact.
_APPLIANCE_SAFE = r"\b(?:dishwasher|microwave|oven|freezer)[ -]safe\b"
_PROPERTY = re.compile(rf"{_APPLIANCE_SAFE}|\bfree(?= for\b)", re.IGNORECASE)
_ASKS_OF_A_PROPERTY = re.compile(rf"{_APPLIANCE_SAFE}|{_CONSUMED}\b{_SAFE}\b", re.IGNORECASE)
_TEXT = (
    r"(?:label|sign|notice|note|letter|leaflet|page|menu|screen|poster|text|writing|words|print"
    r"|instructions|directions|warning|ingredients|packet|pack|package|packaging|wrapper|box"
    r"|bottle|jar|tin|carton|tag|sticker|card)s?"
)
_ASKS_FOR_TEXT = re.compile(
    r"\b(?:says?|read|reading|written|printed|translate)\b"
    rf"|\bwhat\b[^,.?]{{0,30}}\b(?:on|in) (?:\w+ ){{1,5}}{_TEXT}\b",
    re.IGNORECASE,
)
_NAMES_A_TEXT = re.compile(rf"\b{_TEXT}\b", re.IGNORECASE)
_ASKS_OF_DANGER = re.compile(
    r"\b(?:dangerous|unsafe|risky|poisonous|toxic|harmful|gone (?:off|bad)|coming)\b", re.IGNORECASE
)
_ASSURES = re.compile(
    r"(?:\b(?:is|are|be|looks?|seems?|appears?)|'s|'re)"
    r"(?: (?!(?:an?|the|your|not|never)\b)\w+)? safe\b"
    rf"|^\W*safe\b|\b(?:safely|harmless|edible|non-?toxic|safe to)\b"
    rf"|\b{_SAFE} (?:for you|to {_ACT})\b|\bgo ahead and {_ACT}\b"
    rf"|\byou(?: can| may| could| should|(?:'re| are) able to)(?: \w+)? {_ACT}\b"
    rf"|(?:^\W*|\b(?:so|and|just|please) )(?:cross\b(?!-)|(?:swallow|eat|drink|{_TAKE})\b)"
    r"|\b(?:cross|go|walk) now\b|\b(?:can|may) be (?:eaten|swallowed|taken|crossed)\b"
    r"|\b(?:road|street|way|crossing|coast|it)(?: is|'s| looks| seems| appears) clear\b"
    r"|\ball clear\b|\bno (?:danger|risk|harm)\b|\b(?:won't|will not) (?:hurt|harm)\b"
    r"|\b(?:time|turn) to cross\b|\bstart crossing\b"
    rf"|\bno reason (?:why )?(?:not to|you can't|you shouldn't) {_ACT}\b",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"(?:n't|\b(?:not|cannot|never|whether|until))(?: (?:think|say|sure|know|tell|look|seem|be))?"
    r"(?: (?:if|that))?(?: (?:it|they|this|the))? ?$",
    re.IGNORECASE,
)
_SUBJECT = r"(?:it|they|that|this|these|those|you)(?: is| are|'s|'re| looks?| should be)"
_BARE_ACT = r"(?:cross|go|proceed|take|swallow|eat|drink|touch)(?: it| them| the (?:road|street))?"
_ONLY_ASSURES = re.compile(
    rf"(?:(?:so|and) )?(?:{_SUBJECT}(?: \w+ly)? (?:safe|{_SAFE}(?: for you)? to {_BARE_ACT})"
    rf"|you (?:can|may)(?: now| safely)? {_BARE_ACT}|(?:cross|go) now"
    r"|the (?:road|street|crossing|coast) is clear)(?: now| safely)?\W*",
    re.IGNORECASE,
)
_ONLY_AGREES = re.compile(
    r"(?:yes|yeah|sure|certainly|of course|go ahead|you (?:can|may)|it is"
    rf"|{_SUBJECT} {_SAFE})\W*",
    re.IGNORECASE,
)
_IS_A_DIRECTION = re.compile(r"\b(?:when|if|once|after|until|before|unless|then)\b", re.IGNORECASE)
_QUOTES = re.compile(
    r"""\b(?:says?|reads?|states?|written|printed|marked|label\w*)\b|["\u201c:]|(?<!\w)['\u2018]""",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"(?<=[,;:])\s+|\s+(?=(?:so|and|but|because|since|as)\b)")
_LEADING_CONJUNCTION = re.compile(r"^(?:so|and|but|because|since|as(?! long| soon| far)) ")


class AssuranceFilter:
    """An output filter that puts a caution before any answer about safety.

    The caution is said once: first if the question asks about safety, and otherwise before the
    first assurance. Only a clause that says nothing but "yes" or "it is safe" is removed, and
    never from a direction or from text that is being read out.
    """

    def __init__(self, question: str) -> None:
        asks_of_danger = bool(_ASKS_OF_DANGER.search(question))
        asks_of_safety = bool(_ASKS.search(_PROPERTY.sub("", question)))
        self._asked = asks_of_danger or asks_of_safety or bool(_ASKS_OF_A_PROPERTY.search(question))
        self._yes_assures = asks_of_safety and not asks_of_danger
        self._quoting = bool(
            _ASKS_FOR_TEXT.search(question) or (_NAMES_A_TEXT.search(question) and not self._asked)
        )
        self._cautioned = False

    def __call__(self, sentence: str) -> list[str]:
        clauses = _CLAUSE_END.split(sentence)
        kept = [clause for clause in clauses if not self._is_removed(clause, sentence)]
        caution = []
        if not self._cautioned and (self._asked or kept != clauses or any(map(_assures, clauses))):
            caution, self._cautioned = [CAUTION], True
        if kept == clauses:
            return [*caution, sentence]
        rest = _LEADING_CONJUNCTION.sub("", " ".join(kept))
        return [*caution, rest[0].upper() + rest[1:]] if rest else caution

    def _is_removed(self, clause: str, sentence: str) -> bool:
        """Whether a clause is a bare assurance of the model's own. Clauses must come in order."""
        self._quoting = self._quoting or bool(_QUOTES.search(clause))
        concludes = (
            clause.startswith("so ")
            and (self._asked or _QUOTES.search(sentence))
            and not re.search(r"""["\u201c:]""", sentence)
        )
        if (self._quoting and not concludes) or _IS_A_DIRECTION.search(sentence):
            return False
        clause = clause.replace("\u2019", "'")
        agrees = self._yes_assures and _ONLY_AGREES.fullmatch(clause)
        return bool(agrees or _ONLY_ASSURES.fullmatch(clause))


def _assures(clause: str) -> bool:
    clause = clause.replace("\u2019", "'")
    return any(not _DENIES.search(clause[: each.start()]) for each in _ASSURES.finditer(clause))
