"""The skills that every wearer starts with, a folder each."""

from functools import cache
from pathlib import Path

from saccade.skills.bank import Bank
from saccade.skills.folders import load_skills


@cache
def seed_bank() -> Bank:
    return Bank(load_skills(Path(__file__).parent))
