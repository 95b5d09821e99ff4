"""Write the manual's pages of commands and settings from the code. A test keeps them current."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

import click
from pydantic import BaseModel

from cloud_bridge.cli import main as bridge
from cloud_bridge.settings import BridgeSettings
from device.cli import main as device
from device.settings import DeviceSettings
from workbench.cli import main as workbench

DOCS = Path(__file__).parent.parent / "docs"
_MADE = "`scripts/make_reference.py` writes this page from the code."
_COMMON = 3
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤"}


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _walk(context: click.Context) -> Iterator[tuple[click.Context, list[tuple[str, str]]]]:
    """Each command, with the flag and the meaning of each of its options."""
    command = context.command
    options = [p for p in command.params if isinstance(p, click.Option) and p.name != "version"]
    records = filter(None, (option.get_help_record(context) for option in options))
    if not isinstance(command, click.Group):
        yield context, [(flag, " ".join(text.split())) for flag, text in records]
    for name, each in sorted(getattr(command, "commands", {}).items()):
        yield from _walk(click.Context(each, context, name))


def _options(records: list[tuple[str, str]]) -> list[str]:
    rows = [_row(f"`{flag}`", text) for flag, text in records]
    return ["", "| Option | Meaning |", "|---|---|", *rows] if rows else []


def commands() -> Iterator[str]:
    yield from ("# Commands", "", f"{_MADE} Every command also has `--help`.")
    programs = {"saccade": workbench, "saccade-device": device, "saccade-bridge": bridge}
    for name, main in programs.items():
        found = [*_walk(click.Context(main, None, name))]
        uses = Counter(record for _, records in found for record in records)
        common = [record for record, count in uses.items() if count >= _COMMON]
        yield from ("", f"## {name}", "", f"{main.help} Several of its commands take these:")
        yield from _options(common)
        for context, records in found:
            words = [context.command_path, *context.command.collect_usage_pieces(context)[1:]]
            shared = ", ".join(f"`{each[0].split()[0]}`" for each in records if each in common)
            text = " ".join(context.command.help.split())
            if shared:
                text += f" It takes {shared}."
            yield from ("", f"### `{' '.join(words)}`", "", text)
            yield from _options([record for record in records if record not in common])


def _values(schema: dict[str, Any]) -> str:
    kind = schema.get("anyOf", [schema])[0]
    bounds = [f"{sign} {kind[key]:,.10g}" for key, sign in _BOUNDS.items() if key in kind]
    return ", ".join([f"`{choice}`" for choice in kind.get("enum", [])] + bounds)


def _table(names: list[str], section: type[BaseModel], meaning: str = "") -> Iterator[str]:
    brackets = "`[{}]`"
    if get_origin(section) is list:
        (section,), brackets = get_args(section), "`[[{}]]`"
    name, heading = names[0], ", ".join(map(brackets.format, names))
    yield from ("", f"### {heading}", *(["", f"{meaning}."] if meaning else []))
    yield from ("", "| Key | Default | Values | Meaning |", "|---|---|---|---|")
    schemas, inner = section.model_json_schema()["properties"], []
    for key, field in section.model_fields.items():
        assert field.description, f"{name}.{key} does not say what it means"
        if isinstance(field.default, BaseModel):
            inner += _table([f"{name}.{key}"], type(field.default), field.description)
            continue
        default = schemas[key].get("default")
        if default is None:
            shown = "required" if field.is_required() else ""
        else:
            shown = f"`{json.dumps(default)}`"
        yield _row(f"`{key}`", shown, _values(schemas[key]), field.description)
    yield from inner


def settings() -> Iterator[str]:
    yield from ("# Settings", "", _MADE, "")
    yield "Keys and choices may be in any case, with hyphens or underscores. A relative path starts"
    yield "at the settings file."
    for file, kind in (("device.toml", DeviceSettings), ("bridge.toml", BridgeSettings)):
        yield from ("", f"## {file}")
        names = defaultdict(list)
        for name, field in kind.model_fields.items():
            names[field.annotation].append(name)
        for section, alike in names.items():
            yield from _table(alike, section)


def pages() -> dict[Path, str]:
    return {DOCS / f"{page.__name__}.md": "\n".join(page()) + "\n" for page in (commands, settings)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
