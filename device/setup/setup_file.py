"""The set-up file, saccade.txt: `key = value` lines under `[headings]`, as typed in Notepad."""

import configparser
import os
import re
from functools import partial
from pathlib import Path

from saccade.errors import SaccadeError
from saccade.settings import spelling

NAME = "saccade.txt"
SAVED = "(saved)"
REMOVED = "(removed)"  # from a comment, and so not saved
SECRETS = ("token", "password", "pin")
_NAMES = (NAME, f"{NAME}.txt", "saccade")  # Windows hides endings, so people add or drop one
_QUOTED = re.compile(
    "[\"\u201c\u201d\u201e](.*)[\"\u201c\u201d]|['\u2018\u2019](.*)['\u2018\u2019]"
)
_SECRET_LINE = re.compile(rf"^([^\S\n]*(?:{'|'.join(SECRETS)})[^\S\n]*[=:])(.*)", re.I | re.M)
_COMMENTED = re.compile(rf"^([^\S\n]*[#;].*?\b(?:{'|'.join(SECRETS)}) *[=:])(.*)", re.I | re.M)
_STRAY_TOKEN = re.compile("sac_[0-9a-f]+")

Tables = dict[str, dict[str, str]]


def find(boot: Path) -> Path | None:
    found = sorted(path for path in boot.iterdir() if path.name.lower() in _NAMES)
    if len(found) > 1:
        raise SaccadeError(f"there are both {found[0].name} and {found[1].name}: delete one")
    return found[0] if found else None


def parse(text: str) -> Tables:
    """The file's values by heading and key, but for keys with no value.

    No error quotes the file, since it holds secrets.
    """
    lines = [line.strip() for line in text.split("\n")]  # an indented line would continue a value
    for number, line in enumerate(lines):
        if line.startswith("["):
            break
        if "=" not in line and not _SECRET_LINE.match(line):
            lines[number] = ""  # a title
    parser = configparser.ConfigParser(interpolation=None, default_section="\n")
    try:
        parser.read_file(lines)
    except configparser.MissingSectionHeaderError as error:
        raise SaccadeError(f"line {error.lineno} needs a heading above it") from error
    except configparser.ParsingError as error:
        raise SaccadeError(f"line {error.errors[0][0]} is not a name, = and a value") from error
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        raise SaccadeError(f"line {error.lineno} repeats an earlier one") from error
    tables: Tables = {}
    for heading in parser.sections():
        table = tables.setdefault(spelling(heading).replace("wi_fi", "wifi"), {})
        for key, typed in parser[heading].items():
            quoted = _QUOTED.fullmatch(typed)
            if spelling(key) in table:
                raise SaccadeError(f"{spelling(key)} is set twice")
            value = (quoted[1] or quoted[2]) if quoted else typed
            if value:
                table[spelling(key)] = value
    return {heading: table for heading, table in tables.items() if table}


def with_saved(tables: Tables, saved: Tables) -> Tables:
    """Put back each secret that an earlier boot took out of the file."""

    def value_of(heading: str, key: str) -> str:
        typed = tables[heading][key]
        if key not in SECRETS or typed.lower() not in (SAVED, REMOVED):
            return typed
        if typed.lower() == REMOVED or key not in saved.get(heading, {}):
            raise SaccadeError(f"{heading}.{key}: none is saved on this card, so type it again")
        return saved[heading][key]

    return {name: {key: value_of(name, key) for key in table} for name, table in tables.items()}


def _hidden(placeholder: str, line: re.Match[str]) -> str:
    is_secret = line[2].strip().strip("\"'") not in ("", SAVED)
    return f"{line[1]} {placeholder}" if is_secret else line[0]


def scrub(path: Path, text: str) -> None:
    """Take the secrets out of the file.

    It is written over in place, since deleting a file from FAT leaves its bytes for anyone to read.
    """
    for secret, placeholder in ((_SECRET_LINE, SAVED), (_COMMENTED, REMOVED)):
        text = secret.sub(partial(_hidden, placeholder), text)
    data = _STRAY_TOKEN.sub(REMOVED, text).replace("\n", "\r\n").encode()
    with path.open("r+b", buffering=0) as file:
        file.write(data.ljust(path.stat().st_size))
        os.fsync(file.fileno())
        file.truncate(len(data))
        os.fsync(file.fileno())
