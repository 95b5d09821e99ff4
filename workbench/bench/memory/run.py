"""The memory benchmark's two measurements, and their tables."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from cloud_bridge.core.similarity import image_descriptor
from cloud_bridge.models.embedding import Embedder
from cloud_bridge.storage import memories
from saccade.database import Database
from saccade.preview import preview
from saccade.video import read_video
from workbench.bench.memory import facts, speed
from workbench.demo import SAMPLE
from workbench.tables import show_table

_FACTS = {
    "reached_few": ("reached, 12 facts", ".0%"),
    "given_few": ("facts given", ".1f"),
    "reached_many": ("reached, 212 facts", ".0%"),
    "given_many": ("facts given", ".1f"),
}


@contextmanager
def _empty_memory() -> Iterator[memories.MemoryStore]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Database(Path(folder, "memories.db"), memories.schema)) as database,
        database.write(),
    ):
        yield memories.MemoryStore(database, speed.MEMORIES)


def measure() -> dict[str, Any]:
    embedder = Embedder()
    descriptor = image_descriptor(preview(next(read_video(SAMPLE / "scene.mp4", 1)).original()))
    with _empty_memory() as first, _empty_memory() as second:
        return speed.measure(first, embedder, descriptor) | {
            "facts": facts.measure(second, embedder)
        }


def show(results: dict[str, Any]) -> None:
    click.echo(
        f"Median of {speed.QUESTIONS} questions: embedding {results['embedding_ms']:.2f} ms, "
        f"{speed.SKILLS:,} skills {results['skills_ms']:.2f} ms, "
        f"{speed.MEMORIES:,} memories {results['memories_ms']:.2f} ms\n"
        f"Ranking takes {results['ratio']:.2f} times as long as embedding\n"
    )
    title = f"{2 * len(facts.NEEDS)} model-labelled questions, each needing one fact"
    show_table(title, results["facts"], _FACTS)
