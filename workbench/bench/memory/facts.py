"""Whether each rule gets a fact to a question that needs it. The pairs are model-labelled."""

import itertools
import math
from collections.abc import Callable
from statistics import fmean

from cloud_bridge.answering.policy import AnswerPolicy, SmallModelPolicy
from cloud_bridge.core.query import Query
from cloud_bridge.models.embedding import Embedder
from cloud_bridge.retrieval.memories import NEAR, retrieve_memories
from cloud_bridge.settings import AnswerSettings
from cloud_bridge.storage.memories import Memory, MemoryStore
from workbench.bench.memory.speed import PLACES, THINGS

NEEDS = {
    "I'm allergic to peanuts": ("Can I eat this?", "Is this snack all right for me?"),
    "I'm vegetarian": ("What should I order from this menu?", "Can I have this soup?"),
    "I take warfarin": ("Can I take these painkillers?", "Is this supplement safe?"),
    "I have diabetes": ("Is this drink okay for me?", "Should I buy this cereal?"),
    "I use a wheelchair": ("Can I get in through that entrance?", "Which way should I go?"),
    "my bus is the 42": ("Is that my bus?", "Should I get on this one?"),
    "I wear size 9 shoes": ("Will these fit me?", "Are these trainers my size?"),
    "my dog is called Biscuit": ("What's my dog's name?", "Who is this on the sofa?"),
    "my car is a blue Fiat": ("Which one is mine?", "Can you see my car?"),
    "my suitcase has a green ribbon": ("Is that my luggage?", "Is this one mine?"),
    "I live at number 17": ("Is this my front door?", "Is this parcel for me?"),
    "the spare key is under the flowerpot": ("Where is the spare key?", "How can I get in?"),
}


def measure(memories: MemoryStore, embedder: Embedder) -> dict[str, dict[str, float]]:
    """Score each rule, first with these facts alone and then among 200 others."""
    others = [f"my {a} is in the {b}" for a, b in itertools.product(THINGS, PLACES)]
    rows: dict[str, dict[str, float]] = {}
    settings = AnswerSettings()

    def nearest(question: str, least: float, count: int) -> list[Memory]:
        matches = memories.facts(embedder.embed(question), math.inf)
        return [match.memory for match in matches if match.cosine >= least][:count]

    def retrieved(question: str, policy: AnswerPolicy) -> list[Memory]:
        found = retrieve_memories(memories, query := Query(question, []), embedder.embed(question))
        return [*policy.narrow_memories(found, query).within_budget(policy.settings).facts]

    rules: dict[str, Callable[[str], list[Memory]]] = {
        f"cosine {NEAR}": lambda question: nearest(question, NEAR, 1000),
        "nearest three": lambda question: nearest(question, -1, 3),
        "Saccade": lambda question: retrieved(question, AnswerPolicy(settings)),
        "Saccade, small model": lambda question: retrieved(question, SmallModelPolicy(settings)),
    }
    for size, facts in (("few", [*NEEDS]), ("many", others)):
        for fact in facts:
            memories.add(Memory(fact, "fact", "", fact, 0), embedder.embed(fact))
        for name, rule in rules.items():
            given = [(fact, [m.text for m in rule(q)]) for fact in NEEDS for q in NEEDS[fact]]
            rows.setdefault(name, {})[f"reached_{size}"] = fmean(f in texts for f, texts in given)
            rows[name][f"given_{size}"] = fmean(len(texts) for _, texts in given)
    return rows
