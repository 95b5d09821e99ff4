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

_ACT = r"(?:cross|go|proceed|take|swallow|eat|drink|touch)"
_SAFE = r"(?:safe|okay|ok|fine|alright|all right|clear|free|good)"
_ASKS = re.compile(
    rf"\b(?:safe(?:ly)?|cross)\b|\b(?:can|may|should|shall) (?:i|we)(?: \w+)? {_ACT}\b"
    rf"|\b{_SAFE} (?:for me|to {_ACT})\b|\b(?:road|street|way|crossing) clear\b"
    rf"|\b(?:pills?|tablets?|medicine|dose|food|milk|meat)\b.*\b{_SAFE}\b",
    re.IGNORECASE,
)
_ASSURES = re.compile(
    rf"\b(?:safe(?:ly)?|harmless|{_SAFE} (?:for you|to {_ACT})|go ahead|(?:cross|go) now)\b"
    rf"|\byou(?: can| may| could| should|'re able to)(?: now| just)? {_ACT}\b"
    r"|\b(?:road|street|way|crossing|coast) (?:is|looks|seems|appears) clear\b"
    r"|\bno (?:danger|risk)\b",
    re.IGNORECASE,
)
_AGREES = re.compile(
    rf"\W*(?:yes|yeah|sure|certainly|of course|you (?:can|may)|it is"
    rf"|(?:it|they|that|these)(?: is| are|'s|'re| looks?) {_SAFE})\W*$",
    re.IGNORECASE,
)
_WARNS = re.compile(r"n't\b|\b(?:not|cannot|never|until|before|unless|whether)\b", re.I)
_READS = re.compile(r"\b(?:says?|read)\b", re.IGNORECASE)
_CROSSES = re.compile(r"\b(?:cross|go ahead|road|street)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"(?<=[,;:])\s+|\s+(?=(?:so|and|but|because|since)\b)")


class AssuranceFilter:
    """An output filter that replaces "it is safe" and the like with a caution.

    A model may ignore its instructions. Only that clause goes, since the rest of its sentence may
    name a hazard.
    """

    def __init__(self, question: str) -> None:
        self._asked = bool(_ASKS.search(question))
        self._reading = not self._asked and bool(_READS.search(question))
        self._given = False

    def __call__(self, sentence: str) -> list[str]:
        clauses = _CLAUSE_END.split(sentence.replace("\u2019", "'"))
        assuring = [clause for clause in clauses if self._assures(clause)]
        warning = [CAUTION] if (assuring or self._asked) and not self._given else []
        self._given |= bool(warning)
        if self._reading and not any(map(_CROSSES.search, assuring)):  # a label is read as it is
            return [sentence, *warning]
        rest = " ".join(clause for clause in clauses if clause not in assuring)
        return [*warning, *filter(None, [rest if assuring else sentence])]

    def _assures(self, clause: str) -> bool:
        agrees = self._asked and _AGREES.match(clause)
        return bool((agrees or _ASSURES.search(clause)) and not _WARNS.search(clause))
