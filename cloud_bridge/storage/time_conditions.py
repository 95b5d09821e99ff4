"""The SQL conditions that find a time range by either clock, the device's or UTC."""

from collections.abc import Iterator, Sequence

from saccade.wire import BootSpan


def time_conditions(
    spans: Sequence[BootSpan], utc: tuple[float, float] | None, boot: str, t: str, at: str
) -> Iterator[tuple[str, list[object]]]:
    """A condition and its values for each span and for `utc`. The rest name the columns."""
    for span in spans:
        yield f"{boot} = ? AND {t} BETWEEN ? AND ?", [span.boot, span.start, span.end]
    if utc:
        yield f"{at} BETWEEN ? AND ?", [*utc]
