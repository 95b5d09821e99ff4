"""Wi-Fi and cellular settings, as NetworkManager's connection files."""

import re
import uuid
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from saccade.settings import Section

_WIFI, _CELLULAR, _USB_MODEM = NAMES = ("saccade-wifi", "saccade-cellular", "saccade-usb-modem")
_COUNTRIES = Path("/usr/share/zoneinfo/iso3166.tab")  # the list that raspi-config goes by
_WIFI_METRIC, _MODEM_METRIC = 600, 900  # the lower route is the one that is used


class Wifi(Section):
    """The `[wifi]` section of the set-up file."""

    model_config = ConfigDict(str_strip_whitespace=False)

    name: str | None = None
    password: str | None = Field(default=None, repr=False)
    country: str | None = None
    metered: bool = False

    @field_validator("country")
    @classmethod
    def _two_letters(cls, country: str) -> str:
        code = country.upper().replace("UK", "GB")
        listed = not _COUNTRIES.exists() or f"\n{code}\t".encode() in _COUNTRIES.read_bytes()
        if not (re.fullmatch("[A-Z]{2}", code) and listed):
            raise ValueError("must be a country's two letters, such as US, GB or DE")
        return code

    @field_validator("password")
    @classmethod
    def _fits_wpa(cls, password: str) -> str:
        if not (8 <= len(password.encode()) <= 63 or re.fullmatch("[0-9a-fA-F]{64}", password)):
            raise ValueError("must have from 8 to 63 characters")
        return password

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.password and not self.name:
            raise ValueError("the network's name is missing")
        if self.name and len(self.name.encode()) > 32:
            raise ValueError("the network's name is too long")
        if self.name and not self.country:
            raise ValueError("the country is missing, and the radio stays off without it")
        return self


class Cellular(Section):
    """The `[cellular]` section of the set-up file."""

    apn: str | None = None
    user: str | None = None
    password: str | None = Field(default=None, repr=False)
    pin: str | None = Field(default=None, repr=False)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.model_fields_set and not re.fullmatch(r"[\w.-]{1,64}", self.apn or "", re.ASCII):
            raise ValueError("the APN is missing, or is not one word")
        if self.pin and not re.fullmatch("[0-9]{4,8}", self.pin):
            raise ValueError("the PIN must have from 4 to 8 digits")
        return self


def connection_files(wifi: Wifi, cellular: Cellular) -> dict[str, str]:
    """The text of each connection file, by its name.

    A modem that poses as a USB network adapter needs no APN here, but must count as metered.
    """
    usb = {"match": {"driver": "rndis_host;cdc_ether;cdc_ncm;"}}
    files = {_USB_MODEM: _keyfile(_USB_MODEM, "ethernet", True, _MODEM_METRIC, usb)}
    if wifi.name:
        # As numbers, since NetworkManager would read a name such as "1;2;" as numbers anyway.
        groups = {"wifi": {"ssid": "".join(f"{byte};" for byte in wifi.name.encode())}}
        if wifi.password:
            groups["wifi-security"] = {"key-mgmt": "wpa-psk", "psk": wifi.password}
        files[_WIFI] = _keyfile(_WIFI, "wifi", wifi.metered, _WIFI_METRIC, groups)
    if cellular.apn:
        gsm = cellular.model_dump(exclude_none=True, exclude={"user"})
        if cellular.user:
            gsm["username"] = cellular.user
        files[_CELLULAR] = _keyfile(_CELLULAR, "gsm", True, _MODEM_METRIC, {"gsm": gsm})
    return files


def _keyfile(
    name: str, kind: str, metered: bool, metric: int, groups: dict[str, dict[str, str]]
) -> str:
    connection = {
        "id": name,
        "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, name)),
        "type": kind,
        "autoconnect-retries": "0",  # for ever: a wearer walks in and out of range
        "metered": "1" if metered else "0",
    }
    addressing = {"method": "auto", "route-metric": str(metric)}
    groups = {"connection": connection, **groups, "ipv4": addressing, "ipv6": addressing}
    lines = []
    for group, keys in groups.items():
        lines += [f"[{group}]", *(f"{key}={_escaped(value)}" for key, value in keys.items()), ""]
    return "\n".join(lines)


def _escaped(value: str) -> str:
    return value.translate({ord("\\"): r"\\", ord(" "): r"\s", ord("\t"): r"\t"})
