"""Pricing a run. The videos are watched and the prompts built, but no model is called."""

import asyncio
from collections import defaultdict
from statistics import fmean
from typing import Any

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.learning.skills import proposer
from cloud_bridge.models import prices
from cloud_bridge.models.base import VisionModel
from cloud_bridge.models.choice import choose_model
from cloud_bridge.models.embedding import Embedder
from cloud_bridge.retrieval.skills import SkillRanker
from saccade.errors import SaccadeError
from workbench.eval.arm import Setting, query_for
from workbench.eval.figures import mean
from workbench.eval.frames import LONG_EDGE
from workbench.eval.plan import Plan, Questions
from workbench.progress import count_off

REPLY_TOKENS = 10
_MEMORY_TOKENS = 100  # for each one recalled
_FAILURE_TOKENS = 300


def price(plan: Plan) -> dict[str, Any]:
    questions, model = Questions(plan), choose_model(plan.bridge.model, to_call=False)
    scenes, ranker = questions.scenes(model), SkillRanker(Embedder().embed)
    calls: dict[Setting, list[tuple[int, int]]] = defaultdict(list)
    for place, item in count_off([*questions], "Questions"):
        try:
            chosen = scenes.evidence(item.source, item.question)
        except SaccadeError as error:
            questions.unreadable[item.id] = str(error)
            continue
        for setting in plan.settings:
            answerer = Answerer(model, ranker, setting.answers(plan.bridge.answers))
            query = query_for(item, place, scenes.within_limit(chosen[setting.frames]), plan.scorer)
            executor, _ = answerer.prepare(query, setting.bank(plan.seeds))
            prompt = asyncio.run(executor.first_prompt())
            recalled = setting.remembers * plan.bridge.answers.memories * _MEMORY_TOKENS
            tokens = prices.prompt_tokens(model.name, prompt) + recalled
            calls[setting].append((len(prompt.pictures), tokens))
    if not calls:
        cause = next(iter(questions.unreadable.values()))
        raise SaccadeError(f"no question could be priced: {cause}")
    rows = [_row(plan, model, *each) for each in calls.items()]
    total = mean([row["total_dollars"] for row in rows])
    return {
        "questions": rows[0]["questions"],
        "accuracy": None,
        "dry_run": True,
        "model": model.name,
        "picture_tokens_guessed": not prices.has_rule(model.name),
        "total_dollars": None if total is None else total * len(rows),
        **questions.counts(),
        "settings": rows,
    }


def _row(
    plan: Plan, model: VisionModel, setting: Setting, calls: list[tuple[int, int]]
) -> dict[str, Any]:
    each = mean([prices.dollars(model, tokens, REPLY_TOKENS) for _, tokens in calls])
    evolving = _evolving(plan, model, len(calls), each) if setting.evolves else 0.0
    return {
        "name": str(setting),
        "questions": len(calls),
        "frames": fmean(frames for frames, _ in calls),
        "input_tokens": fmean(tokens for _, tokens in calls),
        "dollars": each,
        "evolver_dollars": evolving,
        "total_dollars": None if each is None or evolving is None else each * len(calls) + evolving,
    }


def _evolving(plan: Plan, model: VisionModel, questions: int, each: float | None) -> float | None:
    """If every answer is wrong, and every round has three proposals to replay."""
    settings = plan.bridge.evolver
    writer = choose_model(settings.model, to_call=False) if settings.model.name else model
    pictures = proposer.MAX_PICTURES * prices.picture_tokens(writer.name, LONG_EDGE, LONG_EDGE)
    text = (settings.failures + 10) * _FAILURE_TOKENS
    writing = prices.dollars(writer, pictures + text, proposer.REPLY_TOKENS)
    if writing is None or each is None:
        return None
    replays = 2 * proposer.MAX_PROPOSALS * settings.replays
    return questions // settings.failures * (writing + replays * each)
