"""The error handling, logging and options that the three command-line programs share."""

import asyncio
import atexit
import json
import logging
import os
import resource
import signal
import sqlite3
import sys
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from saccade.errors import SaccadeError
from saccade.skills.bank import Bank
from saccade.worker import stuck_workers

_MODULES_OF_EXTRAS = {
    "[bridge] or [embedded]": (
        "PIL anthropic fastmcp genai_prices google hassil httpx2 huggingface_hub jinja2 markupsafe "
        "mcp onnxruntime openai pillow_heif pydantic_ai rapidfuzz scipy simsimd snowballstemmer "
        "tokenizers tzlocal unicode_rbnf"
    ),
    "[embedded]": "ml_dtypes onnx safetensors",
    "[ocr]": "rapidocr",
    "[piper]": "piper",
    "[release]": "uv",
    "[eval]": "jsonschema matplotlib pyarrow statsmodels tabulate",
    "[bench]": "hypothesis psutil scenedetect torch transformers",
}
EXTRAS = {name: extra for extra, names in _MODULES_OF_EXTRAS.items() for name in names.split()}
"""The extra that brings each module that the plain install lacks."""

PATH = click.Path(path_type=Path)

T = TypeVar("T")


class CommandGroup(click.Group):
    """A command group that reports an expected fault in one line.

    `with_extras` imports and returns the commands whose modules need an extra. If that is not
    installed, asking for one of them names it.
    """

    def __init__(
        self,
        *arguments: Any,
        with_extras: Callable[[], Iterable[click.Command]] = tuple,
        **options: Any,
    ) -> None:
        super().__init__(*arguments, **options)
        self._lacking: click.ClickException | None = None
        try:
            with _in_one_line():
                self.commands.update({each.name or "": each for each in with_extras()})
        except click.ClickException as error:
            self._lacking = error
            self.epilog = f"Its other commands are not listed, since {error.message}."

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run as a program, which ends at once if a worker's thread is still in a call.

        Python would end that thread from within the call, and a library in C++ then aborts.
        """
        status = 1

        @atexit.register  # before the command's own, so that it runs after them
        def leave_busy_workers() -> None:
            if stuck_workers(0):
                with suppress(OSError):
                    sys.stdout.flush()
                os._exit(status)

        try:
            return super().__call__(*arguments, **options)
        except SystemExit as ending:
            status = ending.code if isinstance(ending.code, int) else int(bool(ending.code))
            raise

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if self._lacking and not self.commands:
            raise self._lacking
        return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if self._lacking and cmd_name not in self.commands:
            raise self._lacking
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        with _in_one_line():
            return super().invoke(ctx)


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly when the reader, such as `head`, has had enough
    except (SaccadeError, OSError, sqlite3.DatabaseError) as error:
        raise click.ClickException(str(error)) from error
    except ModuleNotFoundError as error:
        if (name := (error.name or "").partition(".")[0]) not in EXTRAS:
            raise
        raise click.ClickException(
            f"{name} is missing: install Saccade with its {EXTRAS[name]} extra"
        ) from error


def start_logging(packages: Iterable[str] = ("device", "cloud_bridge")) -> None:
    """Log Saccade's own lines to standard error; journald adds the time."""
    # A copy, because sounddevice points the original at /dev/null while PortAudio starts.
    stream = os.fdopen(os.dup(2), "w", errors="backslashreplace")
    logging.basicConfig(format="%(message)s", stream=stream)
    for package in packages:
        logging.getLogger(package).setLevel(logging.INFO)


def allow_many_files() -> None:
    """Raise the limit on open files from 1,024: each wearer takes three files and two sockets."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS refuses its own hard limit
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def run_until_stopped(work: Coroutine[Any, Any, T]) -> T | None:
    """Run the coroutine and return its result, or None if SIGINT or SIGTERM cancelled it."""

    async def supervise() -> T | None:
        task = asyncio.create_task(work)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            return await task
        return None

    try:
        return asyncio.run(supervise())
    except ExceptionGroup as group:
        first: Exception = group
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        raise first from None  # the task that failed first is the cause of the rest


json_option = click.option("--json", "as_json", is_flag=True, help="Write only JSON.")


def show_bank(bank: Bank, as_json: bool) -> None:
    if as_json:
        skills = [{"name": s.name, "description": s.description} for s in bank.skills.values()]
        click.echo(json.dumps({"version": bank.version, "skills": skills}))
        return
    click.echo(f"Bank {bank.version}: {len(bank.skills)} skills")
    for skill in bank.skills.values():
        click.echo(f"  {skill.name:<24} {skill.description}")
