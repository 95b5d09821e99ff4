"""Each skill's utility for each answering model, and pruning by it (the paper's F2)."""

from collections import defaultdict
from dataclasses import dataclass

from cloud_bridge.learning.statistics import wilson
from cloud_bridge.seeds import seed_bank
from cloud_bridge.storage.proposals import Proposal
from cloud_bridge.storage.wearers import Wearer

LEAST_JUDGED = 5
MARGIN = 0.05
_Z = 1.28  # one-sided 90%


@dataclass
class SkillUtility:
    """The judged answers for which a skill was hot, and how many of them were right."""

    right: int
    judged: list[str]


def utilities(wearer: Wearer) -> dict[str, dict[str, SkillUtility]]:
    """Each skill's utility, by model and then by the skill's digest."""
    since = {digest: entry.since for digest, entry in wearer.proposals.by_digest().items()}
    found: dict[str, dict[str, SkillUtility]] = defaultdict(dict)
    for case in wearer.cases.judged():
        for digest in case.skills:
            if case.number > since.get(digest, 0):
                utility = found[case.model].setdefault(digest, SkillUtility(0, []))
                utility.right += case.verdict == "right"
                utility.judged.append(case.id)
    return dict(found)


def authors(wearer: Wearer) -> dict[str, str]:
    """The author of each seed and evolved skill, by digest. Any other skill is the owner's."""
    evolved = dict.fromkeys(wearer.proposals.by_digest("added", "archived"), "evolver")
    return evolved | {skill.digest: "seed" for skill in seed_bank().skills.values()}


def prune(wearer: Wearer, model: str) -> list[Proposal]:
    """Archive the skills that lag the mean by the paper's margin, unless chance explains it."""
    with wearer.database.write():
        bank, known, asked = wearer.bank(), authors(wearer), wearer.cases.asked()
        used = utilities(wearer).get(model, {})
        rated = {
            skill.name: used[skill.digest]
            for skill in bank.skills.values()
            if skill.digest in used and len(used[skill.digest].judged) >= LEAST_JUDGED
        }
        total = sum(len(utility.judged) for utility in rated.values())
        mean = sum(utility.right for utility in rated.values()) / (total or 1)
        entries, archived = wearer.proposals.by_digest(), []
        for name, utility in rated.items():
            skill, right, count = bank.skills[name], utility.right, len(utility.judged)
            lags = right / count < mean - MARGIN and wilson(right, count, _Z)[1] < mean
            if lags and skill.digest in known:
                reason = f"right in {right} of {count} with {model}, against a mean of {mean:.0%}"
                seed = Proposal(files=dict(skill.files), status="added", reason="")
                entry = entries.get(skill.digest, seed).now("archived", reason, since=asked)
                archived.append(entry)
                wearer.proposals.put(entry)
                bank = bank.without(name)
                wearer.set_bank(bank, f"archived {name}: {reason}", utility.judged)
        wearer.proposals.set_mark("pruned_at_question", asked)
    return archived
