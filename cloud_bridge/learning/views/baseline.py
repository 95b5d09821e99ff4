"""The baseline of a run: whole pictures at even steps, at the result's budget of tokens."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from cloud_bridge.learning.examples import Example, Splits
from cloud_bridge.learning.runner import Results, mean_tokens
from cloud_bridge.learning.views.resumable import JournalRunner
from saccade.errors import SaccadeError
from saccade.skills.skill import SKILL_FILE, Skill, parse_skill
from saccade.views.interface import LAYOUT, VIEW

_EDGES = (2048, 1536, 1024, 768, 512, 384)
_SAMPLE = 3


async def baseline(runner: JournalRunner, result: Skill, splits: Splits) -> Results:
    """Score the baseline, with its pictures' count and size fitted to the result's tokens."""
    sample = splits.train[:: max(len(splits.train) // _SAMPLE, 1)][:_SAMPLE]
    spent = await runner.run(result, sample)
    count = round(fmean(each.pictures for each in spent.values()))
    misses = {}
    for edge in _EDGES:
        misses[edge] = abs(_tokens(await _plain(runner, edge, count, sample)) - _tokens(spent))
    return await _plain(runner, min(misses, key=misses.__getitem__), count, splits.test)


def _tokens(results: Results) -> float:
    if (tokens := mean_tokens(results)) is None:
        raise SaccadeError("a baseline needs token counts, and this model's server gives none")
    return tokens


async def _plain(
    runner: JournalRunner, edge: int, count: int, examples: Sequence[Example]
) -> Results:
    def limited(example: Example) -> Example:
        return replace(example, query=lambda: replace(example.query(), steps=1, images=count))

    files = {
        SKILL_FILE: "---\nname: plain\ndescription: Answer from the pictures.\n---\n",
        VIEW: f"overview_long_edge_px: {edge}\n",
        LAYOUT: f"max_images_per_request: {count}\n",
    }
    twins = {limited(each): each for each in examples}
    results = await runner.run(parse_skill(files), [*twins])
    return {twins[twin]: result for twin, result in results.items()}
