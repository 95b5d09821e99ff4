"""The wording of lists and small numbers, for code on either side."""

from collections.abc import Sequence

SMALL_NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve"),
)


def joined(items: Sequence[str]) -> str:
    """The likes of "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
