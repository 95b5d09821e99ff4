"""Ranking a large bank and a long memory, timed against embedding the question."""

import itertools
import random
import time
from statistics import median

from cloud_bridge.core.evidence import Evidence
from cloud_bridge.core.query import Query
from cloud_bridge.models.embedding import Embedder
from cloud_bridge.retrieval.memories import retrieve_memories
from cloud_bridge.retrieval.skills import SkillRanker, select_skills
from cloud_bridge.settings import AnswerSettings
from cloud_bridge.storage.memories import Memory, MemoryStore
from saccade.skills.bank import Bank
from saccade.skills.skill import SKILL_FILE, parse_skill
from workbench.progress import count_off

SKILLS, MEMORIES, FACTS, QUESTIONS = 1000, 10_000, 100, 300

THINGS = (
    *("keys", "wallet", "mug", "kettle", "bottle", "letter", "jacket", "phone", "charger", "pan"),
    *("remote", "book", "plant", "parcel", "ticket", "lamp", "towel", "ladder", "helmet", "scarf"),
)
PLACES = ("kitchen", "hall", "car", "office", "garden", "shop", "bedroom", "garage", "loft", "shed")
_FORMS = (
    "Where did I leave the {} in the {}?",
    "What colour is the {} in the {}?",
    "What does it say on the {} from the {}?",
    "Is there a {} anywhere in the {}?",
    "How long ago did I see the {} near the {}?",
)


def measure(memories: MemoryStore, embedder: Embedder, descriptor: bytes) -> dict[str, float]:
    """Return the median times. The texts are alike, so every question has many near memories."""
    rng, settings, ranker = random.Random(0), AnswerSettings(), SkillRanker(embedder.embed)
    texts = [form.format(*pair) for form in _FORMS for pair in itertools.product(THINGS, PLACES)]
    files = (
        f"---\nname: s{n}\ndescription: {t}\n---\n{'Look. ' * 70}" for n, t in enumerate(texts)
    )
    bank = Bank(parse_skill({SKILL_FILE: file}) for file in itertools.islice(files, SKILLS))
    for number in count_off(range(MEMORIES), "Memories"):
        text = rng.choice(texts)
        if number < FACTS:
            memory = Memory(str(number), "fact", "", f"{number}: {text}", number)
        else:
            memory = Memory(str(number), "corrected", text, "on the shelf", number)
        memories.add(memory, ranker.embed(text), descriptor if memory.question else None)
    times = []
    for text in rng.choices(texts, k=QUESTIONS):
        start = time.perf_counter()
        vector = embedder.embed(text)
        embedded = time.perf_counter()
        select_skills(ranker.order(bank, vector), settings)
        ranked = time.perf_counter()
        query = Query(text, [Evidence("photo", b"", 0)])
        retrieve_memories(memories, query, vector, lambda _: descriptor).within_budget(settings)
        times.append((embedded - start, ranked - embedded, time.perf_counter() - ranked))
    embedding, skills, recalling = (1000 * median(column) for column in zip(*times, strict=True))
    return {
        "embedding_ms": embedding,
        "skills_ms": skills,
        "memories_ms": recalling,
        "ratio": (skills + recalling) / embedding,
    }
