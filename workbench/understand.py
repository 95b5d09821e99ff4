"""The command that shows what the glasses would take a phrase to mean."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from saccade.commands import PATH, json_option
from saccade.errors import SaccadeError, one_line
from saccade.files import read_text

MAX_FILE_BYTES = 5_000_000


@click.command()
@click.argument("text", nargs=-1)
@click.option("--file", type=PATH, help="A text file with one phrase on each line.")
@json_option
def understand(text: tuple[str, ...], file: Path | None, as_json: bool) -> None:
    """Show what the glasses would take each phrase to mean, just after an ordinary answer."""
    from cloud_bridge.core.intent import Intent
    from cloud_bridge.intents.recognizer import IntentRecognizer
    from cloud_bridge.models.embedding import Embedder

    if bool(text) == bool(file):
        raise SaccadeError("give a phrase or --file, and not both")
    lines = read_text(file, MAX_FILE_BYTES).split("\n") if file else [" ".join(text)]
    if not (phrases := [*filter(None, map(one_line, lines))]):
        raise SaccadeError("there is no phrase to understand")
    recognizer, defaults = IntentRecognizer(Embedder().embed), asdict(Intent("ask"))
    for phrase in phrases:
        words = recognizer.words_in(phrase)
        intent = recognizer.recognize(words) if words else Intent("ask", "noise")
        slots = {k: v for k, v in asdict(intent).items() if k != "kind" and v != defaults[k]}
        if words and intent.kind == "ask":
            slots |= {k: v for k, v in asdict(recognizer.subject(words)).items() if v}
        if as_json:
            click.echo(json.dumps({"text": phrase, "kind": intent.kind, "slots": slots}))
        else:
            shown = ", ".join(f"{name}: {value}" for name, value in slots.items())
            click.echo(f"{intent.kind:<9} {phrase}" + (f"  ({shown})" if shown else ""))
