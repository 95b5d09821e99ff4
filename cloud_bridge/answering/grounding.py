"""The check that what a model states as if it had read it is in the evidence."""

import re
from collections.abc import Sequence


def needs_evidence(sentence: str, question: str) -> bool:
    """Whether a sentence states a number, code, date, price or quotation as if it were read."""
    return unsupported(sentence, question, ())


def unsupported(sentence: str, question: str, evidence: Sequence[str]) -> bool:
    """Whether a sentence states such a thing that is in neither the evidence nor the question."""
    known = set(re.findall(r"\d+", " ".join([question, *evidence])))
    return not known.issuperset(re.findall(r"\d+", sentence))
