"""The handler of questions about the time and the date, which are answered from the clock."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from cloud_bridge.core.intent import Intent
from cloud_bridge.core.times import date_in_words, time_of_day
from cloud_bridge.intents.responses import response
from cloud_bridge.intents.words import Words

_ELSEWHERE = re.compile(
    r"\bin (?!the (?:morning|afternoon|evening)\b|here\b)(\w.*?)(?: right)?(?: now)?$"
)


def tell_time(intent: Intent, utc: float, zone: tzinfo | None) -> str:
    """The response to a question about the time or the date, here or elsewhere. It blocks."""
    text, moment = Words.of(intent.text).text, datetime.fromtimestamp(utc, UTC)
    named = [place for place in _zones() if f" {place} " in f" {text} "]
    place = max(named, key=len, default="")
    now = moment.astimezone(ZoneInfo(_zones()[place]) if place else zone)
    blanks = {"time": time_of_day(now), "date": date_in_words(now), "place": place[3:].title()}
    if place:
        return response("there", **blanks)
    if elsewhere := _ELSEWHERE.search(text):
        return response("unknown_place", **blanks | {"place": elsewhere[1]})
    for day, days in (("tomorrow", 1), ("yesterday", -1)):
        if day in text:
            return response(day, date=date_in_words(now + timedelta(days)))
    return response(intent.name if intent.exact else "time_and_date", **blanks)


@cache
def _zones() -> dict[str, str]:
    """The time zone of each city in the tz database, and of each country that has only one."""

    def table(name: str) -> list[list[str]]:
        lines = (files("tzdata") / "zoneinfo" / name).read_text(encoding="utf-8").splitlines()
        return [line.split("\t") for line in lines if not line.startswith("#")]

    rows = table("zone.tab")
    zones = {zone.rpartition("/")[2].replace("_", " "): zone for _, _, zone, *_ in rows}
    for code, country in table("iso3166.tab"):
        if len(own := [row[2] for row in rows if row[0] == code]) == 1:
            zones[country] = own[0]
    return {f"in {Words.of(place).text}": zone for place, zone in zones.items()}
