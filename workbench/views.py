"""The images that a skill would show the model, for `saccade views`. No model is called."""

import asyncio
import itertools
from collections.abc import Sequence
from pathlib import Path

import click

from cloud_bridge.answering.executor.prompts import caption
from cloud_bridge.answering.executor.state import ViewState
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.images import size_of, to_jpeg
from cloud_bridge.core.query import Query
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.skills.folders import load_skill
from saccade.video import read_video
from workbench.media import frame_id, photo_evidence, photo_renderer, read_photo, video_renderer

MAX_SOURCES = 120  # photos, or seconds of video
_MAX_VIEWS = 8


def write_views(folder: Path, media: Sequence[Path], out: Path) -> None:
    skill = load_skill(folder, bare=True)
    state = asyncio.run(ViewState.open(_query(media), skill, _MAX_VIEWS))
    out.mkdir(parents=True, exist_ok=True)
    for number, view in enumerate(state.shown, 1):
        path = out / f"{skill.name}-{number}.jpg"
        path.write_bytes(to_jpeg(view.picture))
        width, height = size_of(view.picture)
        click.echo(f"{path}  {width} x {height}  {caption(state, number, view).rstrip(':')}")
    click.echo(f"Their views take {state.sources.fetched_bytes:,} bytes", err=True)


def _query(media: Sequence[Path]) -> Query:
    if len(media) > MAX_SOURCES:
        raise SaccadeError(f"that is more than the limit of {MAX_SOURCES} photos")
    if len(media) > 1 or read_photo(media[0]) is not None:
        return Query("", photo_evidence(media, (), len(media)), originals=photo_renderer(media))
    evidence = [
        Evidence(frame_id(f.t), pictures.photo(f.original()), -f.t, label=f"At {f.t:.0f} s:")
        for f in itertools.islice(read_video(media[0], 1), MAX_SOURCES)
    ]
    return Query("", evidence[::-1], originals=video_renderer(media[0]))
