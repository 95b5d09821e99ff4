"""What the wearer has set by voice or button. It is a file, so it outlives a damaged store."""

import logging
import os
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

FILE_NAME = "preferences.json"
LOUDNESS, PACE = range(-4, 4), range(-3, 7)

log = logging.getLogger(__name__)


class Preferences(BaseModel):
    """`loudness` and `pace` are steps from what the settings give."""

    format: Literal[1] = 1
    paused: bool = False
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
        partial = folder / f"{FILE_NAME}.partial"
        with partial.open("w") as file:
            file.write(self.model_dump_json())
            file.flush()
            os.fsync(file.fileno())
        partial.replace(folder / FILE_NAME)
        entry = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(entry)
        finally:
            os.close(entry)
