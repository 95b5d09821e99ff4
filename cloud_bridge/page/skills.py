"""The pages of skills and their editing, the evolvers' proposals, and the bank's history."""

from contextlib import suppress

from aiohttp import web
from pydantic import ValidationError

from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.learning.views.history import RunHistory
from cloud_bridge.page.context import PageContext, PageRoutes, found, go_to
from saccade.folder import Folder
from saccade.skills.skill import FILES, SKILL_FILE

_ON_A_PAGE = 100
_WAITING = ("passed", "untested")
_BLANK = "---\nname: \ndescription: \n---\n\n1. \n"
_REPORT_POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"

routes = PageRoutes()


@routes.page("/skills")
def _list(context: PageContext) -> web.Response:
    audit = SkillAudit(context.wearer)
    bank, entries = audit.listing()
    shown, more = context.page_of(entries, _ON_A_PAGE)
    waiting = [each for each in audit.proposals() if each["status"] in _WAITING]
    used = context.services.models.answerer.policy.takes_skills
    return context.show("skills", bank=bank, entries=shown, more=more, waiting=waiting, used=used)


@routes.page("/new-skill")
@routes.page("/skills/{name}")
def _skill(context: PageContext) -> web.Response:
    skill = context.wearer.bank().skills.get(context["name"])
    if context["name"] and not context.error:
        found(skill, "skill")
    files = context.fields if context.error else skill.files if skill else {SKILL_FILE: _BLANK}
    return context.show(
        "skill",
        skill=skill,
        files={name: files.get(name, "") for name in FILES},
        proposed=skill and context.wearer.proposals.get(skill.digest) is not None,
    )


@routes.action("/new-skill", on_error=_skill)
@routes.action("/skills/{name}", on_error=_skill)
def _save(context: PageContext) -> web.Response:
    files = {name: context[name] for name in FILES if name == SKILL_FILE or context[name].strip()}
    saved = SkillAudit(context.wearer).edit(context["name"], context["digest"], files)
    return go_to(f"/skills/{saved.name}", done="bank")


@routes.action("/skills/{name}/remove", on_error=_list)
def _remove(context: PageContext) -> web.Response:
    SkillAudit(context.wearer).remove(context["name"])
    return go_to("/skills", done="bank")


@routes.page("/proposals")
def _proposals(context: PageContext) -> web.Response:
    entries = SkillAudit(context.wearer).proposals()[::-1]
    entries.sort(key=lambda each: each["status"] not in _WAITING)
    shown, more = context.page_of(entries, _ON_A_PAGE)
    runs = {}
    for path in sorted(context.wearer.evolution.glob("*/history.json")):
        with suppress(ValidationError, OSError):  # a run is writing it
            history = RunHistory.model_validate_json(path.read_bytes())
            runs[path.parent.name] = history, path.with_name("report.html").exists()
    return context.show("proposals", entries=shown, more=more, runs=runs)


@routes.page("/proposals/{digest}")
def _proposal(context: PageContext) -> web.Response:
    wearer, digest = context.wearer, context["digest"]
    proposal = found(wearer.proposals.get(digest), "proposal")
    status = next(e["status"] for e in SkillAudit(wearer).proposals() if e["digest"] == digest)
    cited = {
        id: (wearer.cases.get(id), wearer.memories.get(id), wearer.turns.get(id) is not None)
        for id in (*proposal.sources, *proposal.replayed)
    }
    return context.show("proposal", proposal=proposal, status=status, cited=cited)


@routes.action("/proposals/{digest}", on_error=_proposal)
def _decide(context: PageContext) -> web.Response:
    audit = SkillAudit(context.wearer)
    if context["decision"] == "approve":
        audit.approve_digest(context["digest"])
        return go_to(f"/proposals/{context['digest']}", done="bank")
    audit.reject(context["digest"])
    return go_to("/proposals", done="saved")


@routes.page("/reports/{name}")
def _report(context: PageContext) -> web.Response:
    runs = Folder(context.wearer.evolution)
    report = found(runs.read(f"{context['name']}/report.html"), "report")
    policy = {"Content-Security-Policy": _REPORT_POLICY}
    return web.Response(body=report, content_type="text/html", charset="utf-8", headers=policy)


@routes.page("/versions")
def _versions(context: PageContext) -> web.Response:
    changes = SkillAudit(context.wearer).changes()[::-1]
    shown, more = context.page_of(changes, _ON_A_PAGE)
    return context.show("versions", changes=shown, more=more, current=changes[0])


@routes.page("/versions/{number}")
def _version(context: PageContext) -> web.Response:
    audit, number = SkillAudit(context.wearer), context.number("number")
    changes = {change.number: change for change in audit.changes()}
    change = found(changes.get(number), "version")
    made = [*audit.diff(str(number - 1), str(number))] if number - 1 in changes else []
    back = [*audit.diff(str(max(changes)), str(number))]
    return context.show("version", change=change, made=made, back=back)


@routes.action("/versions/{number}", on_error=_version)
def _roll_back(context: PageContext) -> web.Response:
    with context.wearer.database.write():
        audit, daily_mb = SkillAudit(context.wearer), context.wearer.bank().gate.get("daily_mb")
        audit.roll_back(context["number"])
        audit.set_data_budget(daily_mb)
    return go_to("/versions", done="bank")
