"""The specialists that have a model, each loaded on first use and run on a thread of its own."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import cached_property, partial
from typing import Generic, TypeVar

from cloud_bridge.perception import objects
from cloud_bridge.settings import PerceptionSettings
from saccade import ocr
from saccade.errors import SaccadeError
from saccade.ocr.reader import TextReader
from saccade.worker import Worker

_DEADLINE_S = 90

S = TypeVar("S")
T = TypeVar("T")


class Unavailable(SaccadeError):
    """A specialist that is not installed, or that failed."""


class Specialist(Generic[S]):
    """A model that `load` makes when it is first needed, and that then stays in memory.

    `extra` is the one that installs it.
    """

    def __init__(
        self, name: str, extra: str, installed: Callable[[], bool], load: Callable[[], S]
    ) -> None:
        self._name, self._extra, self._installed, self._load = name, extra, installed, load
        self._model: S | None = None

    @property
    def loaded(self) -> bool:
        return self._model is not None

    @cached_property
    def _worker(self) -> Worker:
        return Worker(self._name)

    async def call(self, use: Callable[[S], T]) -> T:
        """Run a blocking call on the model. A download that is too slow goes on meanwhile."""
        name = self._name
        try:
            return await self._worker.call(partial(self._call, use), _DEADLINE_S)
        except TimeoutError as error:
            state = "busy" if self.loaded else "still loading"
            spoken = f"My {name} is {state}. Ask again in a minute."
            raise Unavailable(f"the {name} is {state}", spoken) from error
        except (OSError, ValueError, RuntimeError, ImportError) as error:
            spoken = f"My {name} is not working. The bridge's log says why."
            raise Unavailable(f"the {name} failed: {str(error)[:300]}", spoken) from error

    def close(self) -> None:
        if "_worker" in vars(self):
            self._worker.stop()

    def require(self) -> None:
        """Raise Unavailable if it is not installed. It blocks."""
        if not (self.loaded or self._installed()):
            raise Unavailable(
                f"there is no {self._name}: pip install 'saccade-glasses[{self._extra}]'",
                f"The bridge has no {self._name}. To add it, install Saccade there with the "
                f'extra called "{self._extra}".',
            )

    def _call(self, use: Callable[[S], T]) -> T:
        if self._model is None:
            self.require()
            self._model = self._load()
        return use(self._model)


class Specialists:
    """The text reader and the object detector of a bridge, which all wearers share."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self.settings = settings
        self.reader = Specialist("text reader", "ocr", ocr.installed, TextReader)
        self.detector = Specialist(
            "object detector", "embedded", objects.installed, objects.ObjectDetector
        )
        self.reading_an_original = asyncio.Lock()  # each holds up to 100 MB meanwhile
        self._last_reported: deque[str] = deque(maxlen=4)

    def is_news(self, error: Unavailable) -> bool:
        """Whether this has not been reported lately. From now on, it has."""
        if str(error) in self._last_reported:
            return False
        self._last_reported.append(str(error))
        return True

    def close(self) -> None:
        self.reader.close()
        self.detector.close()
