"""`saccade views`: what a skill would show the model. No model is called."""

import asyncio
import itertools
from pathlib import Path
from typing import TYPE_CHECKING

import click

from saccade import pictures
from saccade.errors import SaccadeError
from saccade.skills.folders import load_skill
from workbench.options import FILE

if TYPE_CHECKING:
    from cloud_bridge.core.query import Query

MAX_SECONDS = 120
_MOST_PICTURES = 8


@click.command()
@click.argument("folder", metavar="SKILL", type=FILE)
@click.argument("media", type=FILE, nargs=-1, required=True)
@click.option("--out", type=FILE, default="views", show_default=True, help="A folder for them.")
def views(folder: Path, media: tuple[Path, ...], out: Path) -> None:
    """Write the first pictures that a skill's folder makes of some photos, or of a video."""
    from cloud_bridge.answering.executor.prompts import caption
    from cloud_bridge.answering.executor.state import ViewState
    from cloud_bridge.core.images import size_of, to_jpeg

    skill = load_skill(folder, bare=True)
    desk = asyncio.run(ViewState.open(_pool(media), skill, _MOST_PICTURES))
    out.mkdir(parents=True, exist_ok=True)
    for number, view in enumerate(desk.shown, 1):
        path = out / f"{skill.name}-{number}.jpg"
        path.write_bytes(to_jpeg(view.picture))
        size = "{} x {}".format(*size_of(view.picture))
        what = caption(desk, number, view).rstrip(":")
        click.echo(f"{path}  {size}  {what}")
    click.echo(f"Their views take {desk.sources.fetched_bytes:,} bytes", err=True)


def _pool(media: tuple[Path, ...]) -> "Query":
    from cloud_bridge.answering.executor.renderers import LocalRenderer
    from cloud_bridge.core.evidence import Evidence
    from cloud_bridge.core.query import Query
    from saccade.video import read_video
    from workbench.eval.scenes import originals_of, stills
    from workbench.media import frame_at, frame_id, read_photo

    if len(media) > MAX_SECONDS:
        raise SaccadeError(f"that is more than the limit of {MAX_SECONDS} photos")
    if len(media) > 1 or read_photo(media[0]) is not None:
        return Query("", stills(media, (), len(media)), originals=originals_of(media))
    evidence = [
        Evidence(frame_id(f.t), pictures.photo(f.original()), -f.t, label=f"At {f.t:.0f} s:")
        for f in itertools.islice(read_video(media[0], 1), MAX_SECONDS)
    ]
    return Query("", evidence[::-1], originals=LocalRenderer(lambda id: frame_at(media[0], id)))
