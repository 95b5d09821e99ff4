from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from cloud_bridge.core.intent import Intent
from cloud_bridge.pipeline.handlers.clock import tell_time

NOW = datetime(2027, 3, 14, 23, 5, tzinfo=UTC).timestamp()
HERE = "Monday, March 15, 2027"


@pytest.mark.parametrize(
    ("name", "words", "said"),
    [
        ("time", "What time is it", "It's 12:05 AM."),
        ("date", "What's the date", f"It's {HERE}."),
        ("now", "Is it noon yet", f"It's 12:05 AM on {HERE}."),
        ("now", "What day is tomorrow", "Tomorrow is Tuesday, March 16, 2027."),
        ("time", "The time in New York", "In New York it's 7:05 PM on Sunday, March 14, 2027."),
        ("now", "How late is it in Japan now", f"In Japan it's 8:05 AM on {HERE}."),
        (
            "time",
            "The time in Narnia",
            f"I don't know the time in narnia. Here it's 12:05 AM on {HERE}.",
        ),
    ],
)
def test_the_time_is_the_wearers_unless_another_place_is_named(name, words, said):
    intent = Intent("clock", name, words, exact=name != "now")
    assert tell_time(intent, NOW, ZoneInfo("Europe/Paris")) == said
