import json

from hypothesis import given
from hypothesis import strategies as st

from cloud_bridge.storage.workspace import FileChange
from tests.fakes.talk import Talk
from tests.fakes.worker import ADD, LIST, MILK
from tests.support import invoke


async def test_each_wearer_has_files_that_a_backup_keeps(bridge, model, files, tmp_path):
    model.script = MILK
    async with bridge.up(), bridge.link(token=bridge.devices.pair("bo")) as link:
        await Talk(link, model)(ADD)
    assert not (files / LIST).exists()
    elsewhere = ("--data", tmp_path / "restored")
    invoke("saccade-bridge", "backup", tmp_path / "copy", "--data", bridge.data)
    invoke("saccade-bridge", "restore", tmp_path / "copy", *elsewhere)
    shown = invoke("saccade-bridge", "workspace", "--wearer", "bo", "--json", *elsewhere).stdout
    assert LIST in json.loads(shown)["files"]
    assert [each["request"] for each in json.loads(shown)["changes"]] == [ADD]


@given(st.lists(st.sampled_from(["stays", "added", "removed", "owner's"]), max_size=12))
def test_undoing_keeps_what_the_owner_has_added_since(fates):
    def file(*kinds):
        return b"".join(b"line %d\n" % n for n, fate in enumerate(fates) if fate in kinds)

    undo = FileChange("list", file("stays", "added"), file("stays", "removed"))
    undone = undo.onto(file("stays", "added", "owner's")).after
    assert sorted(undone.split(b"\n")) == sorted(file("stays", "removed", "owner's").split(b"\n"))
    owners = file("owner's").splitlines(True)
    assert b"".join(x for x in undone.splitlines(True) if x not in owners) == undo.after
