"""The writer of report.html, which shows the views before and after side by side."""

import base64
from collections.abc import Mapping
from pathlib import Path

import jinja2

from cloud_bridge.core.images import pixels_of
from cloud_bridge.learning.runner import ExampleResult, Results
from cloud_bridge.learning.views.history import RunHistory
from cloud_bridge.learning.views.resumable import JournalRunner
from saccade import pictures
from saccade.skills.skill import Skill
from saccade.views.selection import evenly

SHOWN = 20
_PICTURES_EACH = 4
_EDGE_PX = 768


def write_report(
    path: Path,
    history: RunHistory,
    result: Skill,
    arms: Mapping[str, Results],
    runner: JournalRunner,
) -> None:
    def views(result: ExampleResult) -> list[tuple[str, str]]:
        sent = runner.pictures(result)[-_PICTURES_EACH:]
        return [(each.caption, _address(each.jpeg)) for each in sent]

    before, after = arms["start"], arms["result"]
    both = [each for each in before if each in after]
    both.sort(key=lambda each: before[each].score - after[each].score)
    shown = [*dict.fromkeys([both[0], *evenly(both, SHOWN - 2), both[-1]])]
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = pages.get_template("report.html").render(
        history=history,
        files=result.files,
        pairs=[(each, before[each], after[each]) for each in shown],
        views=views,
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _address(jpeg: bytes) -> str:
    small = pictures.encode(pictures.fit(pixels_of(jpeg), _EDGE_PX), "webp", 75)
    return f"data:image/webp;base64,{base64.b64encode(small).decode()}"
