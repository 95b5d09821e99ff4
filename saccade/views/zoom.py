"""Zooming: the box that is cut for a requested region, and `zoom_gate_expr`, which allows it."""

from collections.abc import Mapping

from saccade.views.drawing import Box
from saccade.views.language import Expression, Vocabulary, is_true
from saccade.views.limits import limited

VOCABULARY = Vocabulary(
    "zoom_gate_expr",
    600,
    (
        *("src_long_edge", "overview_px", "crop_px", "region_frac", "region_long_edge"),
        *("zoom_gain", "step", "steps_left", "crops_so_far"),
    ),
)
_LEAST_SIDE = 0.004


def widened(box: Box, margin: float, least: float) -> Box:
    """Add a margin to the box, grow each side to at least `least`, and keep it inside the frame."""

    def span(low: float, high: float) -> tuple[float, float]:
        low, high = max(low - margin, 0), min(high + margin, 1)
        length = max(high - low, least, _LEAST_SIDE)
        start = min(max((low + high - length) / 2, 0), 1 - length)
        return start, min(start + length, 1)

    (x0, x1), (y0, y1) = span(box.x0, box.x1), span(box.y0, box.y1)
    return Box(x0, y0, x1, y1)


def measures(box: Box, source_px: int, overview_px: int, crop_px: int) -> dict[str, float]:
    """Return the variables of `zoom_gate_expr` that describe one request to zoom."""
    edge = max(box.x1 - box.x0, box.y1 - box.y0)
    return {
        "src_long_edge": source_px,
        "overview_px": overview_px,
        "crop_px": crop_px,
        "region_frac": box.area,
        "region_long_edge": edge,
        "zoom_gain": min(source_px * edge, crop_px) / (min(source_px, overview_px) * edge),
    }


def allows(text: str, facts: Mapping[str, float]) -> bool:
    """Run `zoom_gate_expr`. An empty one allows every zoom."""
    if not text:
        return True
    expression = Expression(text, VOCABULARY)
    with limited(VOCABULARY.key):
        return is_true(expression.run({**dict.fromkeys(VOCABULARY.variables, 0), **facts}))
