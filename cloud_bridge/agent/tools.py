"""The agent's tools. The model reads each tool's docstring and fields as its description."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel, Field, ValidationError

from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.core.images import to_jpeg
from cloud_bridge.core.intent import Permission
from cloud_bridge.core.prompt import Picture
from cloud_bridge.models.tool_calls import Tool, ToolCall, ToolResult
from saccade.errors import SaccadeError, describe
from saccade.folder import relative_name

PAGE_CHARS = 20_000
MAX_PICTURE_BYTES = 20_000_000
_PICTURES = (".jpg", ".jpeg", ".png", ".webp")
_LISTED = 200

KeyframeSearch = Callable[[str], Awaitable[Sequence[Picture]]]


class _FileTool(BaseModel):
    """A tool that works on one path, and the permission that it `needs`."""

    name: ClassVar[str]
    needs: ClassVar[Permission] = "read"
    path: str = Field(description="Relative to the workspace.")

    def use(self, files: StagedWorkspace) -> ToolResult:
        raise NotImplementedError


class ListFiles(_FileTool):
    """List the files under a folder of the workspace."""

    name = "list_files"
    path: str = Field(default="", description="Leave it out for the whole workspace.")

    def use(self, files: StagedWorkspace) -> ToolResult:
        return ToolResult(listing(files, relative_name(self.path)))


class ReadFile(_FileTool):
    """Read a text file, or look at a picture file."""

    name = "read_file"
    offset: int = Field(default=0, ge=0, description="The character to start at.")

    def use(self, files: StagedWorkspace) -> ToolResult:
        is_picture = self.path.lower().endswith(_PICTURES)
        if is_picture and (picture := files.content(self.path, MAX_PICTURE_BYTES)):
            return ToolResult("The picture follows.", [Picture(f"{self.path}:", to_jpeg(picture))])
        text, end = files.text(self.path), self.offset + PAGE_CHARS
        more = f"\n[It goes on from offset {end}, to {len(text)}.]" if end < len(text) else ""
        return ToolResult(text[self.offset : end] + more or "[Nothing.]")


class WriteFile(_FileTool):
    """Make a text file, or replace all of one."""

    name, needs = "write_file", "add"
    content: str

    def use(self, files: StagedWorkspace) -> ToolResult:
        files.write(self.path, self.content)
        return ToolResult("Written.")


class EditFile(_FileTool):
    """Replace one passage of a text file. With no `old`, add lines at its end."""

    name, needs = "edit_file", "add"
    old: str = Field(default="", description="Text that is in the file exactly once.")
    new: str

    def use(self, files: StagedWorkspace) -> ToolResult:
        if self.old:
            text = files.text(self.path)
            if (count := text.count(self.old)) != 1:
                raise SaccadeError(f"`old` is in {self.path} {count} times, and must be there once")
            files.write(self.path, text.replace(self.old, self.new))
        else:
            text = files.text(self.path) if files.content(self.path) else ""
            parts = (part.removesuffix("\n") + "\n" for part in (text, self.new) if part)
            files.write(self.path, "".join(parts))
        return ToolResult("Edited.")


class DeleteFile(_FileTool):
    """Delete a file."""

    name, needs = "delete_file", "change"

    def use(self, files: StagedWorkspace) -> ToolResult:
        if files.content(self.path) is None:
            raise SaccadeError(f"there is no file {self.path}")
        files.write(self.path, None)
        return ToolResult("Deleted.")


class Look(BaseModel):
    """Look at keyframes: pictures of what the wearer saw earlier."""

    name: ClassVar[str] = "look"
    needs: ClassVar[Permission] = "read"
    sought: str = Field(default="", max_length=300, description='Such as "a receipt this morning".')


_KINDS = (Look, ListFiles, ReadFile, WriteFile, EditFile, DeleteFile)
_RANK: list[Permission] = ["read", "add", "change"]


def listing(files: StagedWorkspace, folder: str = "") -> str:
    prefix = f"{folder}/" if folder else ""
    sizes = {name: size for name, size in files.sizes().items() if f"{name}/".startswith(prefix)}
    names = sorted(sizes, key=lambda name: (name.count("/"), name))
    lines = [f"{name} ({sizes[name]} bytes)" for name in names[:_LISTED]]
    more = [f"[And {len(names) - _LISTED} more.]"] if len(names) > _LISTED else []
    return "\n".join([*lines, *more]) or "[No files.]"


@dataclass
class Toolbox:
    """The tools that a request's permission allows. `overstepped` is set if another was called."""

    files: StagedWorkspace
    search: KeyframeSearch
    overstepped: bool = False

    def __post_init__(self) -> None:
        rank = _RANK.index(self.files.permission)
        self._kinds = {kind.name: kind for kind in _KINDS if _RANK.index(kind.needs) <= rank}
        self.tools = [
            Tool(name, kind.__doc__ or "", kind.model_json_schema())
            for name, kind in self._kinds.items()
        ]

    async def use(self, call: ToolCall) -> ToolResult:
        """Run a tool. A fault goes back to the model as the result, so that it can try again."""
        try:
            if call.name not in self._kinds:
                self.overstepped = True
                raise SaccadeError(f"the tools for this request are {', '.join(self._kinds)}")
            tool = self._kinds[call.name].model_validate_json(call.arguments)
            if isinstance(tool, _FileTool):
                return await asyncio.to_thread(tool.use, self.files)
            pictures = await self.search(tool.sought)
            return ToolResult("The pictures follow." if pictures else "There are none.", pictures)
        except ValidationError as error:
            return ToolResult(f"Refused: {describe(error)}")
        except SaccadeError as error:
            return ToolResult(f"Refused: {error}")
        except OSError as error:
            return ToolResult(f"Failed: {error.strerror}")
