"""The agent's toolsets. The model reads each tool's docstring as its description."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field
from pydantic_ai import FunctionToolset, RunContext, ToolReturn

from cloud_bridge.agent.context import PauseRequested, ToolContext, ToolsetName
from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.core.images import to_jpeg
from cloud_bridge.core.prompt import Picture
from saccade.errors import SaccadeError
from saccade.folder import relative_name

PAGE_CHARS = 20_000
MAX_PICTURE_BYTES = 20_000_000
_PICTURES = (".jpg", ".jpeg", ".png", ".webp")

Run = RunContext[ToolContext]


async def look(run: Run, sought: Annotated[str, Field(max_length=300)] = "") -> ToolReturn:
    """Search pictures of what the wearer saw earlier, such as for "a receipt this morning"."""
    return _showing(run, await run.deps.search(sought))


def clock(run: Run, time_zone: str = "") -> str:
    """Get the date and time, here or in a zone such as Asia/Tokyo."""
    try:
        zone = ZoneInfo(time_zone) if time_zone else run.deps.zone
    except (LookupError, ValueError, OSError) as error:
        raise SaccadeError(f"{time_zone[:100]} is not a zone of the tz database") from error
    return f"{datetime.now().astimezone(zone):%A %Y-%m-%d %H:%M %Z}"


def list_files(run: Run, path: str = "") -> str:
    """List the files of the workspace, or of one folder in it."""
    return run.deps.files.listing(relative_name(path))


def read_file(run: Run, path: str, offset: Annotated[int, Field(ge=0)] = 0) -> ToolReturn:
    """Read a text file from a character offset, or look at a picture file."""
    files = run.deps.files
    if path.lower().endswith(_PICTURES) and (picture := files.content(path, MAX_PICTURE_BYTES)):
        return _showing(run, [Picture(f"{path}:", to_jpeg(picture))])
    text, end = files.text(path), offset + PAGE_CHARS
    more = f"\n[It goes on from offset {end}, to {len(text)}.]" if end < len(text) else ""
    return ToolReturn(text[offset:end] + more or "[Nothing.]")


def write_file(run: Run, path: str, content: str) -> str:
    """Make a text file, or replace all of one."""
    _files_to_change(run).write(path, content)
    return "Written."


def edit_file(run: Run, path: str, new: str, old: str = "") -> str:
    """Add lines at the end of a text file, or replace `old`, which must be in it exactly once."""
    files = _files_to_change(run)
    if old:
        text = files.text(path)
        if (count := text.count(old)) != 1:
            raise SaccadeError(f"`old` is in {path} {count} times, and must be there once")
        files.write(path, text.replace(old, new))
    else:
        text = files.text(path) if files.content(path) else ""
        files.write(path, "".join(part.removesuffix("\n") + "\n" for part in (text, new) if part))
    return "Edited."


def delete_file(run: Run, path: str) -> str:
    """Delete a file."""
    files = _files_to_change(run)
    if files.content(path) is None:
        raise SaccadeError(f"there is no file {path}")
    files.write(path, None)
    return "Deleted."


async def pause_camera() -> str:
    """Turn the camera off, if the wearer wants privacy."""
    raise PauseRequested


def _files_to_change(run: Run) -> StagedWorkspace:
    run.deps.tried_to_change = True
    return run.deps.files


def _showing(run: Run, pictures: Sequence[Picture]) -> ToolReturn:
    if not pictures:
        return ToolReturn("There are none.")
    run.deps.fetched.append(pictures)
    return ToolReturn("The pictures follow.", metadata=pictures)


# Calls run one at a time, since one may read what the one before it wrote.
TOOLSETS: dict[ToolsetName, FunctionToolset[ToolContext]] = {
    "look": FunctionToolset([look, clock], sequential=True),
    "read_files": FunctionToolset([list_files, read_file], sequential=True),
    "change_files": FunctionToolset([write_file, edit_file, delete_file], sequential=True),
    "camera": FunctionToolset([pause_camera], sequential=True),
}
