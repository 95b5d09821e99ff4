import numpy as np

from cloud_bridge.intents.classifier import WEIGHTS, IntentClassifier
from scripts.train_intents import examples_digest


def test_the_weights_were_trained_on_todays_examples():
    with np.load(WEIGHTS) as file:
        assert str(file["examples"]) == examples_digest(), "run scripts/train_intents.py"


def test_each_of_the_nine_kinds_has_a_probability_and_they_add_up(ranker):
    kinds = IntentClassifier(ranker.embed).classify("make the hallway a little brighter")
    assert len(kinds) == 9
    assert abs(sum(probability for _, probability in kinds.values()) - 1) < 1e-4
    assert max(kinds, key=lambda kind: kinds[kind][1]) == "home"
