"""A wearer's evolver with a made-up past, and the command with which its owner reviews it."""

import time

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.core.evidence import Evidence
from cloud_bridge.jobs.priority import ForegroundActivity
from cloud_bridge.learning.feedback import FeedbackRecorder
from cloud_bridge.learning.skills.evolver import SkillEvolver
from cloud_bridge.models.choice import choose_model
from cloud_bridge.settings import AnswerSettings, EvolverSettings, ServiceSettings
from cloud_bridge.storage.cases import EvalCase
from tests.support import invoke, keyframe

PICTURE = [Evidence("k", keyframe("k").picture, 0, fresh=True)]


class School:
    """A wearer's evolver, and a quick way to give it a past."""

    def __init__(self, wearer, model, ranker):
        self.wearer, self.model, self.ranker, self.foreground = (
            wearer,
            model,
            ranker,
            ForegroundActivity(),
        )
        self.now = time.time() - 1000
        self.answerer = Answerer(self._client("pupil"), ranker, AnswerSettings())

    def _client(self, name):
        return choose_model(ServiceSettings(name=name, base_url=self.model.url))

    def judged(self, count, question, verdict, reference, model="pupil", skills=()):
        for _ in range(count):
            self.now += 2
            id = f"c{self.wearer.cases.asked()}"
            hot = [self.wearer.bank().skills[name].digest for name in skills]
            case = EvalCase(
                id=id,
                question=question.format(id),
                asked_at=self.now,
                answer="Soup.",
                model=model,
                skills=hot,
            )
            self.wearer.cases.add(case, PICTURE)
            FeedbackRecorder(self.wearer, self.ranker.embed).judge(
                case, verdict, [reference], self.now + 1
            )

    def fail(self, count=15):
        self.judged(count, "What is in carton {}?", "wrong", "it's oat milk")

    def confirm(self, count=10):
        self.judged(count, "Which animal is {}?", "right", "A cat.")

    async def step(self, demanded=False, **settings):
        settings = EvolverSettings(**{"nightly": False} | settings)
        evolver = SkillEvolver(
            self.wearer, self.answerer, self._client("writer"), settings, self.foreground
        )
        return {each.skill.name: each.status for each in await evolver.step(demanded)}


def skills(bridge, *arguments):
    return invoke("saccade-bridge", "skills", "--data", bridge.data, *arguments)
