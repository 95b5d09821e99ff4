"""The pages that list, download, edit and delete the files of the wearer's workspace."""

from contextlib import suppress
from pathlib import PurePosixPath

from aiohttp import web

from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext, Shown, attachment, found
from saccade.errors import SaccadeError
from saccade.folder import relative_name

MAX_EDITED_BYTES = 200_000
_ON_A_PAGE = 200

routes = PageRoutes()


def _text(context: PageContext) -> str | None:
    """The file's text, or None if it is missing, too large to edit, or not text."""
    folder = context.wearer.workspace.folder
    with suppress(SaccadeError):
        folder.read(context["name"], MAX_EDITED_BYTES)
        text = StagedWorkspace(folder).text(context["name"])
        return None if "\0" in text else text
    return None


def _content(context: PageContext) -> str:
    """The text, or else a line that changes when the file does."""
    if (text := _text(context)) is not None:
        return text
    if not (path := context.wearer.workspace.folder.path(context["name"])).exists():
        return "(There is no such file.)"
    return f"(A file that cannot be shown, written at {path.stat().st_mtime}.)"


_FILE = Shown("this file", _content, lambda context: context.fields.get("text"))


@routes.page("/files")
def _list(context: PageContext) -> web.Response:
    workspace = context.wearer.workspace
    workspace.prepare()
    shown, more = context.page_of(sorted(workspace.folder.sizes().items()), _ON_A_PAGE)
    return context.show("files", files=shown, more=more, change_sets=workspace.change_sets())


@routes.page("/file", edits=_FILE)
def _file(context: PageContext) -> web.Response:
    name, digest = context["name"], context["digest"]
    with suppress(SaccadeError):  # the name may be what was refused
        digest = context.digest(_FILE)
    if context.refusal:
        text = context.fields.get("text", _text(context))
    else:
        found(context.wearer.workspace.folder.sizes().get(relative_name(name)), "file")
        text = _text(context)
    return context.show("file", name=name, text=text, digest=digest)


@routes.page("/file/download")
def _download(context: PageContext) -> web.Response:
    content = found(context.wearer.workspace.folder.read(context["name"]), "file")
    headers = attachment(PurePosixPath(relative_name(context["name"])).name)
    return web.Response(body=content, content_type="application/octet-stream", headers=headers)


@routes.action("/file", on_error=_file, on=_FILE)
def _save(context: PageContext) -> web.Response:
    """The agent writes in a transaction too, so it cannot come between the check and this."""
    workspace, name = context.wearer.workspace, relative_name(context["name"])
    if len(context["text"].encode()) > MAX_EDITED_BYTES:
        raise SaccadeError(f"the page edits files of up to {MAX_EDITED_BYTES:,} bytes")
    files = StagedWorkspace(workspace.folder)
    files.write(name, context["text"])
    for change in files.changes:
        workspace.folder.write(change.name, change.after)
    return context.url.redirect("/file", name=name, done="saved")


@routes.action("/file/delete", on_error=_file, on=_FILE, erases=True)
def _delete(context: PageContext) -> web.Response:
    if not context["sure"]:
        raise SaccadeError("tick the box to delete this file")
    if relative_name(name := context["name"]) != name:  # that would be another file
        raise SaccadeError("a file with such a name can only be deleted on the bridge itself")
    context.wearer.workspace.remove(name)
    return context.url.redirect("/files", done="removed")
