"""The pages of an export, which a browser opens offline. Every value in them is escaped."""

import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from cloud_bridge.privacy.export_layout import DatedLayout
from cloud_bridge.storage.store import ExportFile
from cloud_bridge.storage.wearers import Wearer

# A model may have written any of the files, and a browser would run a script in one of HTML or SVG.
_INERT = (".md", ".txt", ".csv", ".json", ".yaml")

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("export_pages")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def index_pages(wearer: Wearer, layout: DatedLayout) -> Iterator[ExportFile]:
    """A page for each day of all that has been arranged, and one that leads to them."""
    days, now = layout.days(), layout.local(time.time())
    shared = {"wearer": wearer, "zone": layout.zone or (now and now.tzname())}
    for earlier, day, later in zip([None, *days], days, [*days, None][1:], strict=False):
        # With its offset, an hour that a change of the clocks repeats is one of its own.
        hours = [[*hour] for _, hour in groupby(days[day], lambda each: f"{each.at:%H%z}")]
        page = _render("day", day=day, hours=hours, earlier=earlier, later=later, **shared)
        yield f"{day}/index.html", page
    files = {name: name.lower().endswith(_INERT) for name in layout.others}
    memories = [(layout.local(each.at), each) for each in wearer.memories.all()]
    yield (
        "index.html",
        _render("index", days=days, memories=memories, files=files, now=now, **shared),
    )


def _render(template: str, **values: Any) -> Iterator[bytes]:
    pieces = _templates.get_template(f"{template}.html").generate(values)
    return (piece.encode(errors="replace") for piece in pieces)
