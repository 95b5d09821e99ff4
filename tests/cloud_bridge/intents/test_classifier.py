from typing import get_args

import numpy as np
import pytest

from cloud_bridge.core.intent import Topic
from cloud_bridge.intents.classifier import TOPIC_WEIGHTS, WEIGHTS, IntentClassifier
from scripts.train_intents import examples_digest


@pytest.mark.parametrize(
    ("examples", "weights"), [("examples.yaml", WEIGHTS), ("topics.yaml", TOPIC_WEIGHTS)]
)
def test_the_weights_were_trained_on_todays_examples(examples, weights):
    with np.load(weights) as file:
        assert str(file["examples"]) == examples_digest(examples), "run scripts/train_intents.py"


def test_every_topic_has_examples_and_nothing_else_has():
    with np.load(TOPIC_WEIGHTS) as file:
        assert set(file["labels"]) == set(get_args(Topic))


def test_each_of_the_nine_kinds_has_a_probability_and_they_add_up(ranker):
    kinds = IntentClassifier(ranker.embed).classify("make the hallway a little brighter")
    assert len(kinds) == 9
    assert abs(sum(probability for _, probability in kinds.values()) - 1) < 1e-4
    assert max(kinds, key=lambda kind: kinds[kind][1]) == "home"
