"""The `saccade` program, and its short commands: demo, ask, gate and views."""

import asyncio
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from device.settings import ConversationSettings
from saccade.commands import PATH, CommandGroup, json_option, run_until_stopped, start_logging
from saccade.files import require_writable
from saccade.gate import GateSettings, Verdict, decide, make_gate
from saccade.settings import override
from workbench.options import bank_option, bridge_options, bridge_settings, gate_option, load_bank
from workbench.progress import watch
from workbench.sheet import ContactSheet


def _long_commands() -> tuple[click.Command, ...]:
    from workbench.arena.cli import arena
    from workbench.bench.cli import bench
    from workbench.eval.cli import evaluate
    from workbench.evolve.cli import evolve
    from workbench.understand import understand

    return arena, bench, evaluate, evolve, understand


@click.group(cls=CommandGroup, with_extras=_long_commands)
@click.version_option(package_name="saccade-glasses")
def main() -> None:
    """Try Saccade on a laptop."""


@main.command()
@click.option("--video", type=PATH, help="Play this in place of a camera.")
@click.option("--camera", type=click.IntRange(0, 999), metavar="N", help="Use this USB camera.")
@click.option("--mic", type=PATH, help="Play this in place of a microphone, then end.")
@click.option("--speaker", type=PATH, help="Write what is said to this WAV file.")
@click.option("--sample", is_flag=True, help="Use the sample even with a webcam and microphone.")
@click.option("--wake-word", metavar="WORD", help="hey_jarvis, alexa, hey_mycroft or okay_nabu.")
@click.option(
    "--stay/--no-stay",
    default=None,
    help="Keep the page open after a recording.  [default: in a terminal, without --mic]",
)
@bridge_options
def demo(
    video: Path | None,
    camera: int | None,
    mic: Path | None,
    speaker: Path | None,
    sample: bool,
    wake_word: str | None,
    stay: bool | None,
    **models: Any,
) -> None:
    """Run the glasses and the bridge together, live or on a sample scene."""
    from workbench.demo import choose_rig, run_demo

    settings = bridge_settings(**models)
    conversation = override(ConversationSettings(), wake_word=wake_word)
    rig = choose_rig(video, camera, mic, speaker, sample, conversation)
    start_logging(packages=["device"])
    if stay is None:
        stay = not mic and sys.stdin.isatty() and sys.stdout.isatty()
    if run_until_stopped(run_demo(rig, settings, stay)) is False:
        sys.exit(1)


@main.command()
@click.argument("media", type=PATH)
@click.argument("question")
@bank_option
@gate_option
@bridge_options
@json_option
def ask(
    media: Path,
    question: str,
    bank: Path | None,
    gate_settings: GateSettings,
    as_json: bool,
    **models: Any,
) -> None:
    """Answer one question about a video or an image."""
    from cloud_bridge.core.query import check_question
    from cloud_bridge.models.choice import choose_model
    from workbench.ask import MediaFile

    question = check_question(question)
    settings = bridge_settings(**models)
    answers = override(settings.answers, instruct_small_model=True if bank else None)
    skills, model = load_bank(bank), choose_model(settings.model)
    file = MediaFile(media, gate_settings, settings)
    answer = asyncio.run(file.answer(question, model, answers, skills))
    if as_json:
        headline = {"answer": answer.text, "frames": sorted(map(float, answer.frames))}
        click.echo(json.dumps(headline | answer.model_dump(exclude={"frames", "sentences"})))
    else:
        click.echo(answer.text)
        click.echo(f"({answer.accounting()})", err=True)


@main.command()
@click.argument("video", type=PATH)
@gate_option
@click.option("--fps", type=float, default=4.0, show_default=True, help="Frames seen a second.")
@click.option("--threshold", type=float, help="Above 1 keeps fewer frames; below 1, more.")
@click.option("--sheet", type=PATH, metavar="PNG", help="Draw the kept frames and the verdicts.")
@json_option
def gate(
    video: Path,
    gate_settings: GateSettings,
    fps: float,
    threshold: float | None,
    sheet: Path | None,
    as_json: bool,
) -> None:
    """Show which frames of a video the gate keeps."""
    if not 0.01 <= fps <= 240:
        raise click.ClickException("--fps must be from 0.01 to 240")
    if sheet:
        require_writable(sheet, ".png")
    chosen, contact_sheet = make_gate(override(gate_settings, threshold=threshold)), ContactSheet()
    verdicts: Counter[Verdict] = Counter()
    for frame, decision in decide(chosen, watch(video, fps)):
        verdicts[decision.verdict] += 1
        if sheet:
            contact_sheet.add(frame.t, decision)
        if decision.frame:
            kept = {"t": round(decision.frame.t, 3), "novelty": round(decision.novelty, 3)}
            line = "{t:9.2f} s  novelty {novelty:.2f}".format(**kept)
            click.echo(json.dumps(kept) if as_json else line)
        elif (again := decision.again) and not as_json:
            click.echo(f"{again.t:9.2f} s  seen again, as at {again.pictured:.2f} s")
    if sheet:
        contact_sheet.save(sheet)
    if not as_json:
        click.echo(", ".join(f"{verdicts[verdict]} {verdict.name}" for verdict in Verdict))


@main.command()
@click.argument("folder", metavar="SKILL", type=PATH)
@click.argument("media", type=PATH, nargs=-1, required=True)
@click.option("--out", type=PATH, default="views", show_default=True, help="A folder for them.")
def views(folder: Path, media: tuple[Path, ...], out: Path) -> None:
    """Write the first pictures that a skill's folder makes of some photos, or of a video."""
    from workbench.views import write_views

    write_views(folder, media, out)
