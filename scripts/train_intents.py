"""Trains the classifiers of intents and of topics on cloud_bridge/intents/en/, and saves them."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from cloud_bridge.intents.classifier import TOPIC_WEIGHTS, WEIGHTS, features, terms
from cloud_bridge.intents.grammar import read_yaml, shared_grammar
from cloud_bridge.intents.subject import without_courtesies
from cloud_bridge.intents.words import Words
from cloud_bridge.models.embedding import Embedder
from saccade.skills.skill import content_hash

INVERSE_PENALTY = 30
LEAST_USES = 2


def examples_digest(name: str) -> str:
    return content_hash(read_yaml(name))


def train(name: str, weights: Path, prepare: Callable[[Words], Words] = lambda w: w) -> None:
    """Fit the weights to a file of examples, each prepared as the recogniser prepares a turn."""
    from sklearn.linear_model import LogisticRegression

    examples = read_yaml(name)
    texts = [prepare(Words.of(text)).text for each in examples.values() for text in each]
    labels = [label for label, each in examples.items() for _ in each]
    uses = Counter(term for text in texts for term in terms(text))
    common = sorted(term for term, count in uses.items() if count >= LEAST_USES)
    vocabulary, embedder = {term: place for place, term in enumerate(common)}, Embedder()
    inputs = [features(text, embedder.embed(text), vocabulary) for text in texts]
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=2000).fit(inputs, labels)
    np.savez_compressed(
        weights,
        labels=model.classes_,
        weights=model.coef_.astype(np.float16),
        bias=model.intercept_.astype(np.float32),
        terms=common,
        examples=examples_digest(name),
    )
    print(f"{len(texts)} examples of {len(examples)} labels, and {len(common)} terms: {weights}")


def train_topics() -> None:
    train("topics.yaml", TOPIC_WEIGHTS, lambda words: without_courtesies(shared_grammar(), words))


if __name__ == "__main__":
    train("examples.yaml", WEIGHTS)
    train_topics()
