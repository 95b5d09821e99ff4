"""The wearer's preferences, in a file of their own so that they outlive a damaged store."""

import logging
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

from device.system.files import write_atomically
from saccade.errors import SaccadeError

FILE_NAME = "preferences.json"
LOUDNESS, PACE = range(-4, 4), range(-3, 7)

log = logging.getLogger(__name__)


class Preferences(BaseModel):
    """What the wearer has set by voice or by button.

    `loudness` and `pace` are steps from what the settings give. `has_watches` is whether the
    bridge last said that the wearer has a standing watch.
    """

    format: Literal[1] = 1
    paused: bool = False
    do_not_disturb: bool = False
    has_watches: bool = False
    loudness: int = Field(default=0, ge=LOUDNESS[0], le=LOUDNESS[-1])
    pace: int = Field(default=0, ge=PACE[0], le=PACE[-1])

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / FILE_NAME).read_bytes())
        except FileNotFoundError:
            return cls()
        except (OSError, ValidationError):
            log.warning("%s cannot be read, so the camera stays off", folder / FILE_NAME)
            return cls(paused=True)

    def save(self, folder: Path) -> None:
        try:
            write_atomically(folder / FILE_NAME, self.model_dump_json().encode())
        except OSError as error:
            spoken = "I can't write to my card, so that will not last past a restart."
            raise SaccadeError(f"cannot save the preferences: {error}", spoken) from error
