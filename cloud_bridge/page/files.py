"""The workspace: reading, downloading, editing and deleting the wearer's files."""

import hashlib
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import quote

from aiohttp import web

from cloud_bridge.agent.staging import StagedWorkspace
from cloud_bridge.page.context import PageContext, PageRoutes, found, go_to
from saccade.errors import SaccadeError
from saccade.folder import inside

MAX_EDITED_BYTES = 200_000
_ON_A_PAGE = 200

routes = PageRoutes()


def _digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


@routes.page("/files")
def _list(visit: PageContext) -> web.Response:
    workspace = visit.wearer.workspace
    workspace.prepare()
    shown, more = visit.page_of(sorted(workspace.folder.sizes().items()), _ON_A_PAGE)
    return visit.show("files", files=shown, more=more, deeds=workspace.change_sets())


@routes.page("/file")
def _file(visit: PageContext) -> web.Response:
    """One that is too large, or is not text, can only be downloaded."""
    folder, name, text, digest = visit.wearer.workspace.folder, visit["name"], None, ""
    if not visit.error:
        found(folder.sizes().get(inside(name)), "file")
    with suppress(SaccadeError):
        digest = _digest(folder.read(name))
        folder.read(name, MAX_EDITED_BYTES)
        text = StagedWorkspace(folder, "read").text(name)
    text = visit.fields.get("text", text) if visit.error else text
    return visit.show("file", name=name, text=None if "\0" in (text or "") else text, digest=digest)


@routes.page("/file/download")
def _download(visit: PageContext) -> web.Response:
    content = found(visit.wearer.workspace.folder.read(visit["name"]), "file")
    name = quote(PurePosixPath(inside(visit["name"])).name, safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return web.Response(body=content, content_type="application/octet-stream", headers=headers)


@routes.action("/file", on_error=_file)
def _save(visit: PageContext) -> web.Response:
    workspace, name = visit.wearer.workspace, inside(visit["name"])
    with visit.wearer.database.write():  # the agent writes under this lock
        if _digest(workspace.folder.read(name)) != visit["digest"]:
            raise SaccadeError(f"{name} has changed since you opened it: save again to replace it")
        if len(visit["text"].encode()) > MAX_EDITED_BYTES:
            raise SaccadeError(f"the page edits files of up to {MAX_EDITED_BYTES:,} bytes")
        draft = StagedWorkspace(workspace.folder, "change")
        draft.write(name, visit["text"])
        for change in draft.changes:
            workspace.folder.write(change.name, change.after)
    return go_to("/file", name=name, done="saved")


@routes.action("/file/delete", on_error=_file)
def _delete(visit: PageContext) -> web.Response:
    if not visit["sure"]:
        raise SaccadeError("tick the box to delete this file")
    if inside(name := visit["name"]) != name:  # that would be another file
        raise SaccadeError("a file with such a name can only be deleted on the bridge itself")
    visit.wearer.workspace.remove(name)
    return go_to("/files", done="removed")
