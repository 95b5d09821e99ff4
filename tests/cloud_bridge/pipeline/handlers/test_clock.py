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


def told(words, utc=NOW):
    return tell_time(Intent("clock", "now", words, exact=False), utc, ZoneInfo("Europe/Paris"))


@pytest.mark.parametrize(
    ("when", "said"),
    [
        ("the day after tomorrow", "will be Wednesday, March 17, 2027"),
        ("the day before yesterday", "was Saturday, March 13, 2027"),
        ("in three days", "will be Thursday, March 18, 2027"),
        ("a week from tomorrow", "will be Tuesday, March 23, 2027"),
        ("in two hours", f"will be 2:05 AM on {HERE}"),
        ("in a quarter of an hour", f"will be 12:20 AM on {HERE}"),
        ("in an hour and a half", f"will be 1:35 AM on {HERE}"),
        ("in 2 hours and ten minutes", f"will be 2:15 AM on {HERE}"),
        ("two hours ago", "was 10:05 PM on Sunday, March 14, 2027"),
    ],
)
def test_another_moment_is_worked_out(when, said):
    assert told(f"What day of the week is it {when}?") == f"{when.capitalize()} it {said}."


def test_another_moment_is_worked_out_in_another_place():
    said = f"In Tokyo, in two hours it will be 10:05 AM on {HERE}."
    assert told("What time will it be in Tokyo in two hours?") == said
    assert told("The time in two hours in Narnia").startswith("I don't know the time in narnia.")


@pytest.mark.parametrize(
    ("utc", "when", "said"),
    [
        ("2027-03-28T00:30Z", "in two hours", "4:30 AM on Sunday, March 28"),
        ("2027-03-27T22:30Z", "in two days", "Monday, March 29"),
        ("2027-10-31T01:30Z", "two hours ago", "1:30 AM on Sunday, October 31"),
        ("2027-10-31T01:30Z", "in an hour", "3:30 AM on Sunday, October 31"),
    ],
)
def test_a_change_of_daylight_saving_is_allowed_for(utc, when, said):
    assert told(when, datetime.fromisoformat(utc).timestamp()).endswith(f" {said}, 2027.")


@pytest.mark.parametrize(
    "when",
    [
        "in two months",
        "in a few hours",
        "next Friday",
        "a third of an hour ago",
        "a hundred and five minutes ago",
        "the day after the day after tomorrow",
        "in 24 hour time",
        "in 999999 weeks",
    ],
)
def test_a_moment_that_cannot_be_worked_out_gives_the_present_by_name(when):
    assert told(f"What time is it {when}?") == f"Right now it's 12:05 AM on {HERE}."
