"""The pages that list, download, edit and delete the files of the wearer's workspace."""

import hashlib
from contextlib import suppress
from pathlib import PurePosixPath

from aiohttp import web

from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.page.context import PageContext, PageRoutes, attachment, found, go_to
from saccade.errors import SaccadeError
from saccade.folder import relative_name

MAX_EDITED_BYTES = 200_000
_ON_A_PAGE = 200

routes = PageRoutes()


def _digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


@routes.page("/files")
def _list(context: PageContext) -> web.Response:
    workspace = context.wearer.workspace
    workspace.prepare()
    shown, more = context.page_of(sorted(workspace.folder.sizes().items()), _ON_A_PAGE)
    return context.show("files", files=shown, more=more, change_sets=workspace.change_sets())


@routes.page("/file")
def _file(context: PageContext) -> web.Response:
    """One that is too large, or is not text, can only be downloaded."""
    folder, name, text, digest = context.wearer.workspace.folder, context["name"], None, ""
    if not context.error:
        found(folder.sizes().get(relative_name(name)), "file")
    with suppress(SaccadeError):
        digest = _digest(folder.read(name))
        folder.read(name, MAX_EDITED_BYTES)
        text = StagedWorkspace(folder).text(name)
    text = context.fields.get("text", text) if context.error else text
    editable = None if "\0" in (text or "") else text
    return context.show("file", name=name, text=editable, digest=digest)


@routes.page("/file/download")
def _download(context: PageContext) -> web.Response:
    content = found(context.wearer.workspace.folder.read(context["name"]), "file")
    headers = attachment(PurePosixPath(relative_name(context["name"])).name)
    return web.Response(body=content, content_type="application/octet-stream", headers=headers)


@routes.action("/file", on_error=_file)
def _save(context: PageContext) -> web.Response:
    workspace, name = context.wearer.workspace, relative_name(context["name"])
    with context.wearer.database.write():  # the agent writes under this lock
        if _digest(workspace.folder.read(name)) != context["digest"]:
            raise SaccadeError(f"{name} has changed since you opened it: save again to replace it")
        if len(context["text"].encode()) > MAX_EDITED_BYTES:
            raise SaccadeError(f"the page edits files of up to {MAX_EDITED_BYTES:,} bytes")
        files = StagedWorkspace(workspace.folder)
        files.write(name, context["text"])
        for change in files.changes:
            workspace.folder.write(change.name, change.after)
    return go_to("/file", name=name, done="saved")


@routes.action("/file/delete", on_error=_file)
def _delete(context: PageContext) -> web.Response:
    if not context["sure"]:
        raise SaccadeError("tick the box to delete this file")
    if relative_name(name := context["name"]) != name:  # that would be another file
        raise SaccadeError("a file with such a name can only be deleted on the bridge itself")
    context.wearer.workspace.remove(name)
    return go_to("/files", done="removed")
