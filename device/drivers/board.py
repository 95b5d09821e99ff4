"""The Raspberry Pi's sensors of temperature and voltage. Other machines read as None."""

from contextlib import suppress
from pathlib import Path

SENSORS = Path("/sys/class/hwmon")


def _reading(sensor: str, file: str) -> int | None:
    for folder in SENSORS.glob("hwmon*"):
        with suppress(OSError, ValueError):
            if (folder / "name").read_text().strip() == sensor:
                return int((folder / file).read_text())
    return None


def celsius() -> float | None:
    millidegrees = _reading("cpu_thermal", "temp")
    return None if millidegrees is None else millidegrees / 1000


def is_undervolted() -> bool | None:
    """Whether the supply's voltage has dipped in the last two seconds.

    A Zero has no circuit to raise the alarm.
    """
    alarm = _reading("rpi_volt", "in0_lcrit_alarm")
    return None if alarm is None else bool(alarm)
