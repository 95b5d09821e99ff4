import io
import zipfile

from cloud_bridge.storage import backup
from tests.support import column, files_under


async def test_memories_and_files_are_changed_and_removed(owner, bridge, tmp_path):
    await owner.post("/memories", fact="My code is kumquat")
    (id,) = column(bridge.wearer.database.path, "SELECT id FROM memories")
    forget = f"/memories/{id}/forget"
    assert forget in (await owner.get("/memories", q="KUMQUAT")).html
    await owner.post(forget)
    assert b"kumquat" not in files_under(bridge.data)

    folder = bridge.wearer.workspace.folder
    folder.write("lists/a b&c.md", b"- tea\n")
    (link,) = (await owner.get("/files")).links(r"/file\?name=lists.*")
    form = {"name": "lists/a b&c.md", "digest": (await owner.get(link)).field("digest")}
    await owner.post("/file", form, text="- tea\r\n- jam\r\n")
    assert "has changed since" in (await owner.post("/file", form, text="- gin")).text
    assert (await owner.get("/file/download", name=form["name"])).body == b"- tea\n- jam\n"
    for name in ("../../devices.db", "/etc/hostname", "", "a\0b"):
        assert (await owner.get("/file/download", name=name)).status == 404
        assert (await owner.post("/file", name=name, text="x")).status == 400
    await owner.submit(await owner.form(link, "Delete"))
    assert folder.read(form["name"]) is None


async def test_oddly_named_files_are_exported_and_backed_up(owner, bridge, tmp_path):
    bridge.wearer.workspace.prepare()
    names, root = (
        ("9.41\u202fAM.txt", "Icon\r", "a.md ", "a.md"),
        bridge.wearer.workspace.folder.root,
    )
    for name in names:
        (root / name).write_text(name.strip())
    archive = zipfile.ZipFile(io.BytesIO((await owner.post("/export")).body))
    assert {f"workspace/{name}" for name in names} <= {*archive.namelist()}
    backup.back_up(bridge.data, tmp_path / "copy")
    assert all((tmp_path / "copy/workspaces/ada" / name).exists() for name in names)
    assert (await owner.get("/file", name=names[0])).status == 200
    assert (await owner.post("/file/delete", name="a.md ", sure="on")).status == 400
    assert (root / "a.md").exists()
