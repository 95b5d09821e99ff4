"""The check of one keyframe for all that a wearer is watching for. It calls no hosted model."""

import re
from collections.abc import Sequence

from cloud_bridge.core.images import pixels_of
from cloud_bridge.core.watch import WatchTarget
from cloud_bridge.perception.specialists import Specialists


async def spot(
    specialists: Specialists, picture: bytes, targets: Sequence[WatchTarget]
) -> dict[WatchTarget, str | None]:
    """The targets that the picture surely shows, each with its place if one is clear."""
    seen: dict[WatchTarget, str | None] = {}
    if things := [each for each in targets if not each.is_text]:
        names = [*dict.fromkeys(each.name for each in things)]
        found = await specialists.detector.call(lambda it: it.spot(picture, names))
        seen |= {each: found[each.name].place for each in things if each.name in found}
    if texts := [each for each in targets if each.is_text]:
        lines = await specialists.reader.call(lambda it: it.lines(pixels_of(picture)))
        seen |= {each: None for each in texts if has_text(lines, each.name)}
    return seen


def has_text(lines: Sequence[str], text: str) -> bool:
    """Whether the lines have these words, whole and in order. "$1.42" does not have "42"."""
    wanted = " ?".join(re.findall(r"\w+", text))  # the reader may drop a space
    whole = rf"(?<!\w)(?<!\d[.,:]){wanted}(?![.,:]\d|\w)"
    return bool(wanted and re.search(whole, re.sub(r"[^\w.,:]+", " ", " ".join(lines)), re.I))
