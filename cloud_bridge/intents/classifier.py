"""The classifier of wordings that no exact sentence covers."""

import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cloud_bridge.core.intent import Kind
from cloud_bridge.core.similarity import Vector
from cloud_bridge.intents.grammar import LANGUAGE_FOLDER

WEIGHTS = LANGUAGE_FOLDER / "classifier.npz"
TOPIC_WEIGHTS = LANGUAGE_FOLDER / "topics.npz"
_WORD_WEIGHT = 1.5


def terms(text: str) -> set[str]:
    """The words and pairs of words in a text. "^" stands for its start."""
    words = text.split()
    return {*words, *map(" ".join, itertools.pairwise(["^", *words]))}


def features(text: str, vector: Vector, vocabulary: Mapping[str, int]) -> Vector:
    """A text's embedding, and then its terms: to the embedder, "up" and "down" are much alike."""
    present, found = np.zeros(len(vocabulary), np.float32), terms(text)
    present[[vocabulary[term] for term in found if term in vocabulary]] = 1
    return np.concatenate([vector, present * np.float32(_WORD_WEIGHT / max(len(found), 1) ** 0.5)])


class Classifier:
    """A logistic regression on MiniLM's sentence embedding, which gives each label a probability.

    scripts/train_intents.py makes its weights from the examples in en/.
    """

    def __init__(self, weights: Path, embed: Callable[[str], Vector]) -> None:
        self._embed = embed
        with np.load(weights) as file:
            self._labels, self._bias = file["labels"].tolist(), file["bias"]
            self._weights = file["weights"].astype(np.float32)
            self._vocabulary = {term: i for i, term in enumerate(file["terms"].tolist())}

    def ranked(self, text: str) -> list[tuple[Any, float]]:
        """Each label with its probability, the likeliest first."""
        inputs = features(text, self._embed(text), self._vocabulary)
        # einsum, since BLAS would wake its threads.
        odds = np.exp(np.einsum("ij,j", self._weights, inputs) + self._bias)
        return [(self._labels[i], float(odds[i] / odds.sum())) for i in np.argsort(-odds)]


class IntentClassifier:
    """The classifier of intents, whose labels are KIND.NAME."""

    def __init__(self, embed: Callable[[str], Vector]) -> None:
        self._classifier = Classifier(WEIGHTS, embed)

    def classify(self, text: str) -> dict[Kind, tuple[str, float]]:
        """For each kind, the name of its likeliest intent, and the whole kind's probability."""
        kinds: dict[Kind, tuple[str, float]] = {}
        for label, probability in self._classifier.ranked(text):
            kind, name = label.split(".")
            likeliest, so_far = kinds.get(kind, (name, 0))
            kinds[kind] = likeliest, so_far + probability
        return kinds
