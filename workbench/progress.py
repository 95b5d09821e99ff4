"""Long work at a terminal: progress bars, and what is said when it is interrupted."""

import time
from collections.abc import Coroutine, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, ProgressColumn

from saccade.commands import run_until_stopped
from saccade.errors import SaccadeError
from saccade.frames import Frame
from saccade.video import duration, read_video

_LINE_EVERY_S = 30

T = TypeVar("T")


def run_resumable(work: Coroutine[Any, Any, T]) -> T:
    if (result := run_until_stopped(work)) is None:
        raise SaccadeError("stopped: the same command goes on from here")
    return result


def _bar(*more: ProgressColumn) -> Progress:
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        *more,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )


def watch(path: Path, fps: float) -> Iterator[Frame]:
    """Yield a video's frames under a progress bar."""
    with _bar() as progress:
        task = progress.add_task("Watching", total=duration(path))
        for frame in read_video(path, fps):
            progress.update(task, completed=frame.t)
            yield frame


def count_off(things: Sequence[T], what: str) -> Iterator[T]:
    """Yield the things under a progress bar. With no terminal, log a line now and then."""
    with _bar(MofNCompleteColumn()) as progress:
        task, told = progress.add_task(what, total=len(things)), time.monotonic()
        for done, thing in enumerate(things):
            progress.update(task, completed=done)
            if progress.disable and time.monotonic() - told > _LINE_EVERY_S:
                progress.console.out(f"{what}: {done} of {len(things)} done")
                told = time.monotonic()
            yield thing
