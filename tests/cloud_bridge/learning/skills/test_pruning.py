import json

from cloud_bridge.core.query import Query
from cloud_bridge.learning.feedback import as_case
from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.learning.skills.pruning import utilities
from cloud_bridge.seeds import seed_bank
from cloud_bridge.settings import StorageSettings
from cloud_bridge.storage.wearers import Wearer
from tests.fakes.pupil import HELPFUL
from tests.fakes.school import PICTURE, skills
from tests.support import skill


async def test_pruning_archives_for_good_and_spares_the_owners_skill(school, bridge):
    school.fail()
    await school.step(approve_untested=True)
    SkillAudit(school.wearer).add([skill("mine")])
    school.judged(10, "{}?", "wrong", "x", skills=[HELPFUL["name"], "mine"])
    school.judged(10, "{}?", "wrong", "x", model="another", skills=["count-things"])
    school.judged(64, "{}?", "right", "x", skills=["read-text", "count-things"])
    assert await school.step(failures=500) == {}
    school.confirm(1)
    school.wearer = Wearer(school.wearer.database.path, StorageSettings())
    assert await school.step(failures=500) == {HELPFUL["name"]: "archived"}
    assert {*school.wearer.bank().skills} == {*seed_bank().skills, "mine"}
    assert await school.step(approve_untested=True) == {HELPFUL["name"]: "refused"}
    listed = {each["name"]: each for each in json.loads(skills(bridge, "--json").stdout)["skills"]}
    assert listed["count-things"]["utility"] == {
        "another": {"right": 0, "judged": 10},
        "pupil": {"right": 64, "judged": 64},
    }
    assert (listed["mine"]["author"], listed["read-text"]["author"]) == ("owner", "seed")
    assert "14 skills" in skills(bridge, "approve", HELPFUL["name"]).stdout


async def test_only_hot_skills_get_the_credit(school):
    bank, query = school.wearer.bank(), Query("What is this?", PICTURE, asked_at=1, id="q")
    case = as_case(query, await school.answerer.answer(query, bank), bank)
    school.wearer.cases.add(case, PICTURE)
    assert utilities(school.wearer) == {}
    school.wearer.cases.judge(case, "right", [case.answer], 2)
    assert len(utilities(school.wearer)["pupil"]) == 3
