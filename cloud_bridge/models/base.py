"""What the rest of the bridge knows about a model."""

from collections.abc import Callable
from typing import Protocol

from cloud_bridge.core.prompt import Prompt, Usage
from saccade.errors import SaccadeError
from saccade.sound import Samples


class ModelError(SaccadeError):
    def __init__(self, message: str, spoken: str = "The model could not answer.") -> None:
        super().__init__(message, spoken)


class ModelUnavailable(ModelError):
    """No other request would fare better just now."""


class VisionModel(Protocol):
    """A `small` model is thrown by instructions, and by pictures that are beside the point.

    An `own` model runs here or on the owner's server, where one call may hold up another.
    """

    name: str
    max_pictures: int
    small: bool
    own: bool

    async def load(self) -> None:
        """Do the slow part of starting, so that the first question does not wait for it."""

    async def reply(
        self, prompt: Prompt, write: Callable[[str], None], notify: Callable[[str], None]
    ) -> Usage:
        """Pass the reply to `write` piece by piece, and news of a long wait to `notify`."""


class Transcriber(Protocol):
    name: str

    async def load(self) -> None: ...

    async def transcribe(self, speech: Samples) -> str: ...
