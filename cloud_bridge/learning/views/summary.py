"""The summary of a run, in a few lines for a terminal."""

from cloud_bridge.learning.examples import SPLITS, Splits
from cloud_bridge.learning.views.history import RunHistory


def split_sizes(splits: Splits) -> str:
    parts = ((name, getattr(splits, name)) for name in SPLITS)
    return "; ".join(
        f"{name}: {len(part)} questions from {len({each.group for each in part})} sources"
        for name, part in parts
    )


def summary(history: RunHistory) -> str:
    lines = [] if history.changed else ["No proposal was accepted, so the result is the start."]
    for name, arm in history.test.items():
        tokens = "unknown" if arm.input_tokens is None else f"{arm.input_tokens:,.0f}"
        lines.append(
            f"{name}: {arm.score:.3f} on {arm.questions} test questions; {arm.pictures:.1f} "
            f"pictures, {tokens} input tokens, {arm.view_share:.0%} of the originals' bytes"
        )
        if name != "start":
            lines.append(f"  against the start: {arm.against_start}")
    if history.test_uses > 1:
        lines.append(f"This test split has now scored {history.test_uses} different results.")
    cost = "an unknown cost" if history.dollars is None else f"${history.dollars:.2f}"
    return "\n".join([*lines, f"{history.calls:,} model calls, for {cost}"])
