import json

from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.seeds import seed_bank
from cloud_bridge.storage.proposals import Proposal
from tests.fakes.owner import skill_files


async def test_a_skill_is_written_edited_and_rolled_back(owner, bridge):
    typed = {
        "SKILL.md": "\ufeff" + skill_files("tea")["SKILL.md"].replace("\n", "\r\n"),
        "VIEW.yaml": " ",
    }
    digest = (await owner.post("/new-skill", typed)).field("digest")
    assert bridge.wearer.bank().skills["tea"].body == "1. Do it."
    await owner.post("/skills/tea", skill_files("tea", "1. Brew it."), digest=digest)
    for files, cause in [
        (skill_files("tea", "1. Stew it."), "has changed since"),
        ({"SKILL.md": "1. Stew it."}, "SKILL.md"),
        (skill_files("tea", "1. Stew it.") | {"VIEW.yaml": "nonsense: 1"}, "nonsense"),
    ]:
        refused = await owner.post("/skills/tea", files, digest=digest)
        assert (refused.status, cause in refused.text, "Stew it." in refused.text) == (400, 1, 1)
    assert "-1. Brew it. +1. Do it." in (await owner.get("/versions/2")).text
    await owner.post("/versions/2")
    assert bridge.wearer.bank().skills["tea"].body == "1. Do it."
    await owner.post("/skills/tea/remove")
    assert bridge.wearer.bank().version == seed_bank().version


async def test_a_proposal_shows_its_evidence_and_waits_for_a_decision(owner, bridge):
    await owner.say("What is in the carton?", id="q")
    await owner.say("No, it's oat milk.")
    for name in ("good", "bad"):
        proposal = Proposal(
            files=skill_files(name), status="passed", reason="no harm", sources=["q"]
        )
        bridge.wearer.proposals.put(proposal)
    assert "2 proposals wait" in (await owner.get("/skills")).text
    bad, good = (await owner.get("/proposals")).links(r"/proposals/\w+")
    assert "oat milk" in (await owner.get(good)).text
    await owner.post(good, decision="approve")
    await owner.post(bad, decision="reject")
    assert (await owner.post(bad, decision="approve")).status == 400
    assert {*bridge.wearer.bank().skills} - {*seed_bank().skills} == {"good"}
    assert [each["status"] for each in SkillAudit(bridge.wearer).proposals()] == [
        "added",
        "rejected",
    ]


async def test_a_rollback_keeps_the_data_budget_and_a_slip_hides_no_conflict(owner, bridge):
    digest = (await owner.post("/new-skill", skill_files("tea"))).field("digest")
    await owner.post("/skills/tea", skill_files("tea", "1. Elsewhere."), digest=digest)
    slip = await owner.post("/skills/tea", {"SKILL.md": "oops"}, digest=digest)
    assert "has changed since" in slip.text
    await owner.post("/spending", daily_mb="50")
    await owner.post("/versions/1")
    assert ("tea" in bridge.wearer.bank().skills, bridge.wearer.bank().gate) == (
        False,
        {"daily_mb": 50},
    )


async def test_a_skill_is_edited_by_its_fields_and_keeps_the_rest(owner, bridge):
    fields = {"name": "Make tea", "description": 'For: "tea" # or\n---', "steps": "---\n1. Brew."}
    page = await owner.submit(await owner.form("/new-skill", "Save"), **fields)
    made = bridge.wearer.bank().skills["make-tea"]
    assert (made.description, made.body) == ('For: "tea" # or ---', "---\n1. Brew.")
    assert page.form("Save").fields["steps"] == made.body

    text = "---\nname: jam\ndescription: >\n  For\n  jam.\nobservations: 2\n---\n1. Stir."
    await owner.submit(await owner.form("/new-skill", "Save", as_file=1), **{"SKILL.md": text})
    await owner.submit(await owner.form("/skills/jam", "Save"), description="For jelly.")
    jam = bridge.wearer.bank().skills["jam"]
    assert (jam.description, jam.body, jam.steps) == ("For jelly.", "1. Stir.", 2)

    before = bridge.wearer.bank().version
    for name in seed_bank().skills:
        assert (await owner.submit(await owner.form(f"/skills/{name}", "Save"))).status == 200
    assert bridge.wearer.bank().version == before


async def test_a_long_skill_is_used_or_the_owner_is_told(owner):
    for steps, used in ((380, True), (420, False)):
        page = await owner.post("/new-skill", skill_files(f"brew-{steps}", "1. Brew it.\n" * steps))
        await owner.say(f"Brew {steps}. Does a thing?")
        assert (f"## brew-{steps}" in json.dumps(owner.say.model.requests[-1])) == used
        assert ("too long to be used" in page.text) != used
        assert ("Too long to be used" in (await owner.get("/skills")).text) != used


async def test_a_proposed_skill_that_is_edited_or_renamed_is_not_called_removed(owner, bridge):
    bridge.wearer.proposals.put(Proposal(files=skill_files("tea"), status="passed", reason="fine"))
    (proposal,) = (await owner.get("/proposals")).links(r"/proposals/\w+")
    await owner.post(proposal, decision="approve")
    for name in ("tea", "brew"):
        await owner.submit(await owner.form("/skills/tea", "Save"), **skill_files(name, "1. Pour."))
        assert "Edited" in (await owner.get("/proposals")).text
        assert "your edit" in (await owner.get(proposal)).text
    await owner.post("/skills/brew/remove")
    assert "Removed" in (await owner.get("/proposals")).text
