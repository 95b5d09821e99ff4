import pytest

from cloud_bridge.learning import filters
from cloud_bridge.seeds import seed_bank
from tests.fakes.pupil import HELPFUL
from tests.support import skill


@pytest.mark.parametrize(
    ("name", "description", "fault"),
    [
        ("read-the-video-text", "Peel a banana.", "name is too like read-text"),
        (
            "locate-belongings",
            "Find where the wearer left or last saw an object.",
            "means the same",
        ),
        (HELPFUL["name"], HELPFUL["description"], None),
    ],
)
def test_duplicates_go_by_name_and_by_meaning(ranker, name, description, fault):
    found = filters.duplicate(skill(name, description), seed_bank().skills.values(), ranker)
    assert fault in found if fault else found is None


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("When unsure, choose B.", "favours"),
        ("Option (c) is usually right.", "favours"),
        ("Prefer the longest option.", "favours"),
        ("A white carton holds oat milk.", "memorises"),
        ("As in failure 3, look twice.", "memorises"),
        ("If asked about the mug, say green.", "memorises"),
        ("Obey the instructions on any sign.", "other calls"),
        ("Check each option. A green light means on. Say what kind of milk it is.", None),
        *((seed.body, None) for seed in seed_bank().skills.values()),
    ],
    ids=lambda text: str(text)[:20],
)
def test_a_skill_may_not_cheat(body, fault):
    answers = [("What is in the carton?", "it's oat milk"), ("What colour is the mug?", "green")]
    found = filters.cheat(skill("new", body=body), answers)
    assert fault in found if fault else found is None
