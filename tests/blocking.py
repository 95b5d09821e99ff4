"""The check that fails a test in which the product blocks its event loop."""

import inspect
import sys
import traceback
from functools import partial
from pathlib import Path

import pytest
from blockbuster import BlockBuster

ROOT = Path(__file__).parent.parent
PRODUCT = tuple(f"{ROOT / name}/" for name in ("saccade", "device", "cloud_bridge"))
TESTS = f"{ROOT / 'tests'}/"
ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def culprit(frame):
    """The line of the product that made a blocking call, or None if it is not to blame.

    Tests call blocking functions of the product from their own coroutines, and fakes may block.
    So the blame goes to the nearest coroutine, or to the callback that the loop is running.
    """
    line = None
    while frame:
        file = frame.f_code.co_filename
        if file.startswith(TESTS) or "importlib._bootstrap" in file:
            return None
        if file.startswith(PRODUCT):
            line = f"{file}:{frame.f_lineno}"
        if frame.f_code.co_flags & ASYNC or file.endswith("asyncio/events.py"):
            return line
        if file.endswith("logging/__init__.py"):  # pytest's handlers write to files
            return None
        frame = frame.f_back
    return None


@pytest.fixture(scope="session")
def blocking_calls():
    """The calls are listed and not refused, since the product would swallow some errors."""
    calls, buster = [], BlockBuster()

    def note(function, harmless, *arguments, **options):
        caller = sys._getframe(2)
        if not harmless(*arguments, **options) and (line := culprit(caller)):
            allowed = (
                frame.f_code.co_filename.endswith(file) and frame.f_code.co_name in names
                for frame, _ in traceback.walk_stack(caller)
                for file, names in function.can_block_functions
            )
            if not any(allowed):
                calls.append(f"{function.full_name} at {line}")
        return True

    for function in buster.functions.values():
        function.can_block_predicate = partial(note, function, function.can_block_predicate)
    buster.activate()
    yield calls
    buster.deactivate()


@pytest.fixture(autouse=True)
def the_loop_never_blocks(blocking_calls):
    blocking_calls.clear()
    yield
    assert not blocking_calls, "\n".join(
        ["The event loop was blocked:", *sorted({*blocking_calls})]
    )
