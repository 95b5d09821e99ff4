"""Fixtures for the arena's tests."""

import json
import shutil

import pytest

from tests.workbench.arena.support import PANTRY


@pytest.fixture
def arena(saccade, scripted):
    def arena(*flags, env=None):
        result = saccade("arena", *flags, *scripted, "--json", env=env)
        result.figures = json.loads(result.stdout or "null")
        return result

    return arena


@pytest.fixture
def pantry(tmp_path):
    return shutil.copytree(PANTRY, tmp_path / "a set/scenarios/pantry")
