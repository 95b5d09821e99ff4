"""The pages of skills and their editing, the evolvers' proposals, and the bank's history."""

from collections.abc import Mapping
from contextlib import suppress

from aiohttp import web
from pydantic import ValidationError

from cloud_bridge.learning.skills.audit import SkillAudit
from cloud_bridge.learning.views.history import RunHistory
from cloud_bridge.page.actions import PageRoutes
from cloud_bridge.page.context import PageContext, Shown, found
from cloud_bridge.retrieval.skills import fits, full_tokens
from saccade.folder import Folder
from saccade.skills.skill import FILES, SKILL_FILE, Skill, with_fields

_ON_A_PAGE = 100
_WAITING = ("passed", "untested")
_REPORT_POLICY = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"

routes = PageRoutes()


def _stored(context: PageContext) -> Skill | None:
    return context.wearer.bank().skills.get(context["skill"])


def _files_typed(context: PageContext) -> dict[str, str]:
    """SKILL.md is made from its fields, unless it was edited as a file."""
    files = {name: context[name] for name in FILES[1:] if context[name].strip()}
    if SKILL_FILE in context.fields:
        return {SKILL_FILE: context[SKILL_FILE]} | files
    fields = context["name"], context["description"], context["steps"]
    return {SKILL_FILE: with_fields(_stored(context), *fields)} | files


def _as_text(files: Mapping[str, str]) -> str:
    return "\n".join(f"{name}:\n{files[name]}" for name in FILES if name in files)


def _skill_now(context: PageContext) -> str:
    return _as_text(skill.files) if (skill := _stored(context)) else "(There is no such skill.)"


def _status(context: PageContext) -> str:
    entries = SkillAudit(context.wearer).proposals()
    return next((each["status"] for each in entries if each["digest"] == context["proposal"]), "")


_SKILL = Shown("this skill", _skill_now, lambda context: _as_text(_files_typed(context)))
_SKILL_TO_REMOVE = Shown("this skill", _skill_now)
_PROPOSAL = Shown("this proposal", _status)
_BANK = Shown("the bank", lambda context: context.wearer.bank().version)


@routes.page("/skills")
def _list(context: PageContext) -> web.Response:
    audit, answerer = SkillAudit(context.wearer), context.services.models.answerer
    bank, entries = audit.listing()
    shown, more = context.page_of(entries, _ON_A_PAGE)
    return context.show(
        "skills",
        bank=bank,
        entries=shown,
        more=more,
        waiting=[each for each in audit.proposals() if each["status"] in _WAITING],
        used=answerer.policy.takes_skills,
        too_long={name for name, each in bank.skills.items() if not fits(each, answerer.settings)},
    )


@routes.page("/new-skill")
@routes.page("/skills/{skill}", edits=_SKILL)
def _skill(context: PageContext) -> web.Response:
    digest, skill = context.digest(_SKILL), _stored(context)
    answerer = context.services.models.answerer
    if context["skill"] and not context.refusal:
        found(skill, "skill")
    values: Mapping[str, str] = {}
    if context.refusal and context.fields.keys() & {"steps", SKILL_FILE}:
        values = context.fields
    elif skill:
        fields = {"name": skill.name, "description": skill.description, "steps": skill.body}
        values = {**skill.files, **fields}
    return context.show(
        "skill",
        digest=digest,
        skill=skill,
        values=values,
        as_file=bool(context["as_file"]) or SKILL_FILE in context.fields,
        proposed=skill and context.wearer.proposals.get(skill.digest) is not None,
        used=answerer.policy.takes_skills,
        too_long=skill and not fits(skill, answerer.settings),
        tokens=skill and full_tokens(skill),
        room=answerer.settings.skill_tokens,
    )


@routes.action("/new-skill", on_error=_skill)
@routes.action("/skills/{skill}", on_error=_skill, on=_SKILL)
def _save(context: PageContext) -> web.Response:
    saved = SkillAudit(context.wearer).edit(context["skill"], _files_typed(context))
    return context.url.redirect("/skills", saved.name, done="bank")


@routes.action("/skills/{skill}/remove", on_error=_skill, on=_SKILL_TO_REMOVE)
def _remove(context: PageContext) -> web.Response:
    SkillAudit(context.wearer).remove(context["skill"])
    return context.url.redirect("/skills", done="bank")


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


@routes.page("/proposals/{proposal}")
def _proposal(context: PageContext) -> web.Response:
    wearer, digest = context.wearer, context.digest(_PROPOSAL)
    proposal = found(wearer.proposals.get(context["proposal"]), "proposal")
    cited = {
        id: (wearer.cases.get(id), wearer.memories.get(id), wearer.turns.get(id) is not None)
        for id in (*proposal.sources, *proposal.replayed)
    }
    status = _status(context)
    return context.show("proposal", digest=digest, proposal=proposal, status=status, cited=cited)


@routes.action("/proposals/{proposal}", on_error=_proposal, on=_PROPOSAL)
def _decide(context: PageContext) -> web.Response:
    audit = SkillAudit(context.wearer)
    if context["decision"] == "approve":
        audit.approve_digest(context["proposal"])
        return context.url.redirect("/proposals", context["proposal"], done="bank")
    audit.reject(context["proposal"])
    return context.url.redirect("/proposals", done="rejected")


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
    digest = context.digest(_BANK)
    audit, number = SkillAudit(context.wearer), context.number("number")
    changes = {change.number: change for change in audit.changes()}
    change = found(changes.get(number), "version")
    made = [*audit.diff(str(number - 1), str(number))] if number - 1 in changes else []
    back = [*audit.diff(str(max(changes)), str(number))]
    return context.show("version", digest=digest, change=change, made=made, back=back)


@routes.action("/versions/{number}", on_error=_version, on=_BANK)
def _roll_back(context: PageContext) -> web.Response:
    audit, daily_mb = SkillAudit(context.wearer), context.wearer.bank().gate.get("daily_mb")
    audit.roll_back(context["number"])
    audit.set_data_budget(daily_mb)
    return context.url.redirect("/versions", done="bank")
