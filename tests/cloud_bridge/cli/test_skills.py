import json

from cloud_bridge.seeds import seed_bank
from saccade.skills.bank import Bank
from saccade.skills.folders import load_skills
from tests.fakes.school import skills
from tests.support import assert_one_line, skill


def test_the_owner_reviews_exports_and_rolls_back(bridge, tmp_path):
    assert_one_line(skills(bridge, "rollback"), "never changed")
    mine = Bank([*seed_bank().skills.values(), skill("pets", body="Pat it.")], {"threshold": 2.0})
    bridge.wearer.change_bank(lambda _: mine, "a test")
    assert {"+Pat it.", "+threshold = 2.0"} <= {*skills(bridge, "diff").stdout.splitlines()}
    assert "Pat it." in skills(bridge, "show", "pets").stdout
    skills(bridge, "export", tmp_path / "out")
    assert Bank(load_skills(tmp_path / "out"), mine.gate).version == mine.version
    assert_one_line(skills(bridge, "export", tmp_path / "out"), "in use")
    assert "12 skills" in skills(bridge, "remove", "pets").stdout
    assert_one_line(skills(bridge, "rollback", "9"), "9 is not one version")
    assert mine.version in skills(bridge, "rollback", mine.version[:8]).stdout
    history = [json.loads(line) for line in skills(bridge, "history", "--json").stdout.splitlines()]
    assert [each["version"] == mine.version for each in history] == [False, True, False, True]
