"""Trains the intent classifier on cloud_bridge/intents/en/examples.yaml, and writes its weights."""

from collections import Counter

import numpy as np

from cloud_bridge.intents.classifier import WEIGHTS, features, terms
from cloud_bridge.intents.grammar import read_yaml
from cloud_bridge.intents.words import Words
from cloud_bridge.models.embedding import Embedder
from saccade.skills.skill import content_hash

INVERSE_PENALTY = 30
LEAST_USES = 2


def examples_digest() -> str:
    return content_hash(read_yaml("examples.yaml"))


def main() -> None:
    from sklearn.linear_model import LogisticRegression

    examples = read_yaml("examples.yaml")
    texts = [Words.of(text).text for each in examples.values() for text in each]
    labels = [label for label, each in examples.items() for _ in each]
    uses = Counter(term for text in texts for term in terms(text))
    common = sorted(term for term, count in uses.items() if count >= LEAST_USES)
    vocabulary, embedder = {term: place for place, term in enumerate(common)}, Embedder()
    inputs = [features(text, embedder.embed(text), vocabulary) for text in texts]
    model = LogisticRegression(C=INVERSE_PENALTY, max_iter=2000).fit(inputs, labels)
    np.savez_compressed(
        WEIGHTS,
        labels=model.classes_,
        weights=model.coef_.astype(np.float16),
        bias=model.intercept_.astype(np.float32),
        terms=common,
        examples=examples_digest(),
    )
    print(f"{len(texts)} examples of {len(examples)} intents, and {len(common)} terms: {WEIGHTS}")


if __name__ == "__main__":
    main()
