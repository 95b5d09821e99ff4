"""The record of an answer."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from cloud_bridge.core.evidence import Evidence


class Answer(BaseModel):
    """An answer's sentences, with what it rested on and what it cost.

    `frames` has the ids of the pictures that the model was given, and `skills` the hot skills.
    `interface` names the skill that made the `views`, which are those of the last step.
    """

    sentences: list[str]
    frames: list[str]
    skills: list[str]
    memories: list[str] = []
    interface: str | None = None
    interface_fault: str | None = None
    views: list[str] = []
    steps: int = 1
    bank: str
    model: str
    input_tokens: int | None
    output_tokens: int | None
    dollars: float | None
    first_sentence_s: float
    seconds: float

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def _views(self) -> str:
        return ", ".join(f"{view} x{count}" for view, count in Counter(self.views).items())

    def shown(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """The pictures that it takes to ask again. An interface chooses from them all."""
        return [each for each in evidence if self.interface or each.id in self.frames]

    def accounting(self) -> str:
        counted = self.input_tokens is not None
        facts = {
            "model": self.model,
            "pictures": len(self.frames),
            "skills": ", ".join(self.skills) or "none",
            **({"memories": len(self.memories)} if self.memories else {}),
            **({"views": f"{self.interface}'s {self._views()}"} if self.interface else {}),
            **({"plain view": self.interface_fault} if self.interface_fault else {}),
            **({"steps": self.steps} if self.steps > 1 else {}),
            "tokens": f"{self.input_tokens} in, {self.output_tokens} out" if counted else "unknown",
            "cost": "unknown" if self.dollars is None else f"${self.dollars:.5f}",
            "time": f"{self.seconds:.1f} s",
        }
        return "; ".join(f"{name}: {fact}" for name, fact in facts.items())


NO_MODEL = Answer(
    sentences=[],
    frames=[],
    skills=[],
    steps=0,
    bank="",
    model="none",
    input_tokens=0,
    output_tokens=0,
    dollars=0,
    first_sentence_s=0,
    seconds=0,
)
"""The start of an answer that code makes."""
