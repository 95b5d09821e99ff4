"""A task's scorer. One written in Python is the user's own code, and only this command runs it."""

import runpy
from pathlib import Path
from types import SimpleNamespace

from cloud_bridge.learning.scorers import grade
from cloud_bridge.storage.cases import Scorer
from saccade.errors import SaccadeError
from saccade.files import read_text
from saccade.settings import spelling
from saccade.skills.skill import content_hash
from workbench.eval.formats import Item

MAX_SCORER_BYTES = 1_000_000
BUILT_IN: dict[str, Scorer] = {
    "exact_match": "exact",
    "exact": "exact",
    "edit_similarity": "edit_similarity",
    "anls": "anls",
    "gist": "gist",
}


class TaskScorer:
    """A scorer of replies, named as a built-in one or as file.py:function under `folder`."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name, self.built_in = name, BUILT_IN.get(spelling(name))
        self.identity: str = self.built_in or ""
        if self.built_in:
            return
        file, _, function = name.rpartition(":")
        if not file.lower().endswith(".py"):
            known = ", ".join(each for each in BUILT_IN if each != "exact")
            raise SaccadeError(f"{name} is no scorer: use {known} or file.py:function")
        self.identity = content_hash([read_text(folder / file, MAX_SCORER_BYTES), function])
        try:
            self._function = runpy.run_path(str(folder / file))[function]
        except Exception as error:
            raise SaccadeError(f"the scorer {name} cannot be loaded: {error!r}") from error
        if not callable(self._function):
            raise SaccadeError(f"the scorer {name} is no function")

    def score(self, item: Item, folder: Path, reply: str) -> float:
        if self.built_in:
            return grade(self.built_in, reply, item.references, item.question, item.options)
        public = SimpleNamespace(
            item_id=item.id,
            domain="custom",
            question=item.question,
            media_ids=[str((folder / name).resolve()) for name in item.source.images],
            options=[*item.options],
            instruction="",
            meta=item.fields.get("meta") or {},
        )
        try:
            value = float(self._function(reply, item.fields["answer"], public))
        except Exception as error:
            raise SaccadeError(f"the scorer {self._name} failed on {item.id}: {error!r}") from error
        if not 0 <= value <= 1:
            raise SaccadeError(f"the scorer {self._name} gave {item.id} no number from 0 to 1")
        return value
