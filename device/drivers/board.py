"""What a Raspberry Pi says of its own temperature and supply. On other machines, nothing."""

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
    """The kernel holds the alarm for two seconds after a dip. A Zero has no circuit to raise it."""
    alarm = _reading("rpi_volt", "in0_lcrit_alarm")
    return None if alarm is None else bool(alarm)
