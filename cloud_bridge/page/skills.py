"""The owner's audit: skills and their editing, the evolvers' proposals, and the bank's history."""

from contextlib import suppress

from aiohttp import web
from pydantic import ValidationError

from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.learning.views.history import RunHistory
from cloud_bridge.page.context import PageContext, PageRoutes, found, go_to
from saccade.folder import Folder
from saccade.skills.skill import CARD, FILES

_ON_A_PAGE = 100
_WAITING = ("passed", "untested")
_BLANK = "---\nname: \ndescription: \n---\n\n1. \n"
_REPORT_POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"

routes = PageRoutes()


@routes.page("/skills")
def _list(visit: PageContext) -> web.Response:
    audit = SkillAudit(visit.wearer)
    bank, entries = audit.listing()
    shown, more = visit.page_of(entries, _ON_A_PAGE)
    waiting = [each for each in audit.proposals() if each["status"] in _WAITING]
    used = visit.bridge.turns.answerer.takes_skills
    return visit.show("skills", bank=bank, entries=shown, more=more, waiting=waiting, used=used)


@routes.page("/new-skill")
@routes.page("/skills/{name}")
def _skill(visit: PageContext) -> web.Response:
    skill = visit.wearer.bank().skills.get(visit["name"])
    if visit["name"] and not visit.error:
        found(skill, "skill")
    files = visit.fields if visit.error else skill.files if skill else {CARD: _BLANK}
    return visit.show(
        "skill",
        skill=skill,
        files={name: files.get(name, "") for name in FILES},
        proposed=skill and visit.wearer.proposals.get(skill.digest) is not None,
    )


@routes.action("/new-skill", on_error=_skill)
@routes.action("/skills/{name}", on_error=_skill)
def _save(visit: PageContext) -> web.Response:
    files = {name: visit[name] for name in FILES if name == CARD or visit[name].strip()}
    saved = SkillAudit(visit.wearer).edit(visit["name"], visit["digest"], files)
    return go_to(f"/skills/{saved.name}", done="bank")


@routes.action("/skills/{name}/remove", on_error=_list)
def _remove(visit: PageContext) -> web.Response:
    SkillAudit(visit.wearer).remove(visit["name"])
    return go_to("/skills", done="bank")


@routes.page("/proposals")
def _proposals(visit: PageContext) -> web.Response:
    entries = SkillAudit(visit.wearer).proposals()[::-1]
    entries.sort(key=lambda each: each["status"] not in _WAITING)
    shown, more = visit.page_of(entries, _ON_A_PAGE)
    runs = {}
    for path in sorted(visit.wearer.evolution.glob("*/history.json")):
        with suppress(ValidationError, OSError):  # a run is writing it
            history = RunHistory.model_validate_json(path.read_bytes())
            runs[path.parent.name] = history, path.with_name("report.html").exists()
    return visit.show("proposals", entries=shown, more=more, runs=runs)


@routes.page("/proposals/{digest}")
def _proposal(visit: PageContext) -> web.Response:
    wearer, digest = visit.wearer, visit["digest"]
    proposal = found(wearer.proposals.get(digest), "proposal")
    status = next(e["status"] for e in SkillAudit(wearer).proposals() if e["digest"] == digest)
    cited = {
        id: (wearer.cases.get(id), wearer.memories.get(id), wearer.turns.get(id) is not None)
        for id in (*proposal.sources, *proposal.replayed)
    }
    return visit.show("proposal", proposal=proposal, status=status, cited=cited)


@routes.action("/proposals/{digest}", on_error=_proposal)
def _decide(visit: PageContext) -> web.Response:
    audit = SkillAudit(visit.wearer)
    if visit["decision"] == "approve":
        audit.approve_digest(visit["digest"])
        return go_to(f"/proposals/{visit['digest']}", done="bank")
    audit.reject(visit["digest"])
    return go_to("/proposals", done="saved")


@routes.page("/reports/{name}")
def _report(visit: PageContext) -> web.Response:
    report = found(Folder(visit.wearer.evolution).read(f"{visit['name']}/report.html"), "report")
    policy = {"Content-Security-Policy": _REPORT_POLICY}
    return web.Response(body=report, content_type="text/html", charset="utf-8", headers=policy)


@routes.page("/versions")
def _versions(visit: PageContext) -> web.Response:
    changes = SkillAudit(visit.wearer).changes()[::-1]
    shown, more = visit.page_of(changes, _ON_A_PAGE)
    return visit.show("versions", changes=shown, more=more, current=changes[0])


@routes.page("/versions/{number}")
def _version(visit: PageContext) -> web.Response:
    audit, number = SkillAudit(visit.wearer), visit.number("number")
    changes = {change.number: change for change in audit.changes()}
    change = found(changes.get(number), "version")
    made = [*audit.diff(str(number - 1), str(number))] if number - 1 in changes else []
    back = [*audit.diff(str(max(changes)), str(number))]
    return visit.show("version", change=change, made=made, back=back)


@routes.action("/versions/{number}", on_error=_version)
def _roll_back(visit: PageContext) -> web.Response:
    with visit.wearer.database.write():
        audit, allowance = SkillAudit(visit.wearer), visit.wearer.bank().gate.get("daily_mb")
        audit.roll_back(visit["number"])
        audit.set_allowance(allowance)
    return go_to("/versions", done="bank")
