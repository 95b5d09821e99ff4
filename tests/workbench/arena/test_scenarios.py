"""A scenario's files and updates, which must stay inside the workspace."""

import pytest

from saccade.errors import SaccadeError
from saccade.folder import Folder
from tests.workbench.arena.support import edit_json
from workbench.arena.check import faults_of
from workbench.arena.scenarios import find


@pytest.mark.parametrize(
    "edit",
    [
        {"action": "new", "source": "menu-change.md", "target": "../../escaped.md"},
        {"action": "replace", "source": "menu-change.md", "target": "{outside}/secret"},
        {"action": "delete", "target": "{outside}/secret"},
        {"action": "delete", "target": "."},
        {"action": "new", "source": "menu-change.md", "target": "docs"},
        {"action": "new", "source": "../../../spec/questions.json", "target": "answers.json"},
        {"action": "new", "source": "{outside}/secret", "target": "secret"},
    ],
)
def test_a_manifest_cannot_lead_outside(pantry, tmp_path, edit):
    (tmp_path / "secret").write_text("hunter2")
    edit = {key: value.format(outside=tmp_path) for key, value in edit.items()}
    edit_json(pantry / "data/updates/menu/update_manifest.json", files=[edit])
    (fault,) = faults_of(scenario := find(pantry)[0])
    assert "update_manifest.json" in fault
    with pytest.raises(SaccadeError):
        scenario.update(Folder(tmp_path / "work"), "menu")
    assert (tmp_path / "secret").read_text() == "hunter2"


@pytest.mark.parametrize("name", ["updates/menu/menu-change.md", "workspace/docs", "updates"])
def test_a_link_in_a_scenario_is_refused(pantry, tmp_path, name):
    (pantry / "data" / name).rename(tmp_path / "moved")
    (pantry / "data" / name).symlink_to(tmp_path / "moved")
    assert "link" in faults_of(find(pantry)[0])[0]


def test_an_update_does_not_follow_a_link_that_the_agent_left(pantry, tmp_path):
    for name in ("work", "outside"):
        (tmp_path / name).mkdir()
    (tmp_path / "work/inbox").symlink_to(tmp_path / "outside")
    find(pantry)[0].update(Folder(tmp_path / "work"), "menu")
    assert [*(tmp_path / "outside").iterdir()] == []
    assert (tmp_path / "work/inbox/menu-change.md").is_file()
