"""The results that a sentence may have worked out from figures in the evidence."""

import itertools
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from cloud_bridge.answering.fields.figures import Figure, figures_in
from cloud_bridge.core.words import key_words

# Any two of a long receipt's figures would bear out too many prices, so few are combined.
MOST_OPERANDS = 5

_SUM = re.compile(r"\b(?:\w*together|plus|both|sum|add\w*|combined|and|with|in all|in total)\b|\+")
_DIFFERENCE = re.compile(
    r"\b(?:change|left|remain\w*|more|less|minus|difference|cheaper|dearer|without|save|off|back)\b"
)
_SHARE = re.compile(r"\b(?:split\w*|divid\w+|each|per|share|between|half|apiece|average)\b")
_PRODUCT = re.compile(r"\b(?:times|multipl\w+|double|twice|would|if|for \d|whole|in \d)\b|\d ?x\b")
_ALL = re.compile(r"\badd\w* (?:\w+ ){0,3}up\b|\bsum\b")
_BILL = re.compile(r"\b(?:total|due|balance)\b", re.IGNORECASE)
_OF_THE_BILL = re.compile(r"\b(?:split\w*|divid\w+|share|half|tip|change|left|bill)\b|%|percent")
_NOT_NAMES = set(key_words("how much many cost price come amount receipt"))


def worked_out(
    figure: Figure, stated: Sequence[Figure], words: str, evidence: Sequence[str]
) -> bool:
    """Whether a figure is the sum, difference, share or product that the `words` speak of.

    It is worked from the `stated` figures, and those on the lines of evidence that the words name.
    """
    words = words.lower()
    given = [each.value for each in stated if each.unit != "percent"]
    operands = [*given, *(each for each in _named(words, evidence) if each not in given)]
    operands = operands[:MOST_OPERANDS]
    rates = [each.value / 100 for each in stated if each.unit == "percent"][:MOST_OPERANDS]
    results = [*_results(operands, rates, words)]
    if _ALL.search(words):
        results += itertools.accumulate(each.value for each in _prices(evidence))
    is_rough = re.search(r"\b(?:about|around|roughly|nearly)\b", words) and figure.value % 1 == 0
    margin = Decimal("0.5" if is_rough else "0.0099")
    return any(abs(result - figure.value) <= margin for result in results)


def _results(
    operands: Sequence[Decimal], rates: Sequence[Decimal], words: str
) -> Iterator[Decimal]:
    pairs = [*itertools.permutations(operands, 2)]
    sums = [
        sum(some, Decimal())
        for count in range(2, len(operands) + 1)
        for some in itertools.combinations(operands, count)
    ]
    if _SUM.search(words):
        yield from sums
    if _DIFFERENCE.search(words):
        yield from (first - second for first, second in pairs)
    if _SHARE.search(words):
        yield from (first / second for first, second in pairs if second and second % 1 == 0)
        yield from (each / 2 for each in operands if re.search("half|split|share", words))
    if _PRODUCT.search(words):
        yield from (first * second for first, second in pairs if second % 1 == 0)
        yield from (each * 2 for each in operands if re.search("double|twice", words))
    for rate, each in itertools.product(rates, operands):
        yield from (each * rate, each * (1 + rate), each * (1 - rate))


def _named(words: str, evidence: Sequence[str]) -> list[Decimal]:
    """The last figure of each line that has one of the words, or of the total for a share of it."""
    names = {word for word in key_words(words) if word.isalpha()} - _NOT_NAMES
    found = []
    for line in evidence:
        is_named = names.intersection(key_words(line))
        if is_named or (_BILL.search(line) and _OF_THE_BILL.search(words)):
            found += _prices([line]) or figures_in(line)[-1:]
    return [each.value for each in found]


def _prices(lines: Sequence[str]) -> list[Figure]:
    """The last figure with decimals or a currency in each line."""
    priced = ([each for each in figures_in(line) if each.is_price] for line in lines)
    return [figures[-1] for figures in priced if figures]
