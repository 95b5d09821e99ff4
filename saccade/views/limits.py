"""The limits on the steps, time and memory that making a view may take.

They are needed because a model writes the expressions, and a Pi Zero runs them.
"""

import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import cv2
import numpy as np

from saccade.errors import SaccadeError
from saccade.pictures import Pixels

MAX_STEPS = 200_000
MAX_SECONDS = 5.0
MAX_BYTES = 128_000_000
MAX_ITEMS = 4096
MAX_EDGE = 4096


class ViewError(SaccadeError):
    """The error for an interface that is invalid, or that could not make its view."""


class _Meter:
    """The steps, time and arrays that one `limited` block has used."""

    def __init__(self) -> None:
        self.steps = 0
        self.ends = time.thread_time() + MAX_SECONDS  # so that a busy machine changes no view
        self.held: weakref.WeakValueDictionary[int, Pixels] = weakref.WeakValueDictionary()


_meter: ContextVar[_Meter] = ContextVar("meter")


@contextmanager
def limited(field: str) -> Iterator[None]:
    """Apply the limits to a block. Any error inside becomes a ViewError that names the field."""
    token = _meter.set(_Meter())
    try:
        with np.errstate(all="ignore"):
            yield
    except (ViewError, ArithmeticError, TypeError, ValueError, LookupError, cv2.error) as error:
        raise ViewError(f"{field}: {str(error)[:300]}") from error
    except MemoryError as error:
        raise ViewError(f"{field}: there is not enough memory") from error
    finally:
        _meter.reset(token)


def spend(steps: int = 1) -> None:
    """Count steps, and raise if there have been too many or the time is up."""
    meter = _meter.get()
    meter.steps += steps
    if meter.steps > MAX_STEPS:
        raise ViewError(f"it takes more than the limit of {MAX_STEPS:,} steps")
    if time.thread_time() > meter.ends:
        raise ViewError(f"it takes more than the limit of {MAX_SECONDS:g} s")


def reserve(size: int) -> None:
    """Raise if an allocation of this many bytes would pass the limit on memory."""
    spend()
    if size + sum(array.nbytes for array in _meter.get().held.values()) > MAX_BYTES:
        raise ViewError(f"it needs more than the limit of {MAX_BYTES // 10**6} MB")


def hold(array: Pixels) -> Pixels:
    """Count an array against the limit for as long as it lives."""
    if id(array) not in _meter.get().held:
        reserve(array.nbytes)
        _meter.get().held[id(array)] = array
    return array
