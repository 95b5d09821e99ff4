import pytest

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.learning.views.rules import EvolutionRules
from cloud_bridge.learning.views.run import EvolutionTask, evolve
from cloud_bridge.settings import AnswerSettings
from tests.fakes.actor import in_turn
from tests.fakes.lit_rooms import SPLITS, START, answering


@pytest.fixture
def play(ranker, tmp_path):
    async def play(*proposals, model=None, writer=None, baseline=False, **rules):
        rules = EvolutionRules(**{"rounds": 1, "strategy_book": False} | rules)
        answerer = Answerer(model or answering(), ranker, AnswerSettings())
        job = EvolutionTask(START, SPLITS, rules, "data", baseline=baseline)
        return (await evolve(job, answerer, writer or in_turn(*proposals), tmp_path))[1]

    return play
