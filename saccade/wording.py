"""The wording of a list, for sentences that code makes on either side."""

from collections.abc import Sequence


def joined(items: Sequence[str]) -> str:
    """The likes of "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
