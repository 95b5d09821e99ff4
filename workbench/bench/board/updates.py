"""The scenarios of updates: from the bridge, and from the card for the first release."""

import asyncio
import re
import shutil
from pathlib import Path
from typing import Any

from workbench.bench.board import image, records
from workbench.bench.board.home import PATIENCE_S, SETUP_FILE, Home, router
from workbench.bench.board.machine import FlashedCard, PoweredBoard, ScenarioFailed
from workbench.bench.first_release import COMMIT
from workbench.bench.processes import run

UPDATE_S = 1200
WORLD = (router(), "look 10", "records")
# Whole sentences, since Whisper mishears too much of a few words in espeak's voice.
_UPDATED = "I have been updated to version {}".format
_CRASHED = "The update did not work, so I have gone back to version 90.1"
_CUT_OFF = "I could not finish the update, so I have gone back to version 90.1"


def make_release(home: Home, version: str, crashes: bool = False) -> Path:
    """Make a release of the checkout, as another version, and perhaps with a fault in it."""
    source, file = home.folder / "source", home.folder / f"release-{version}.zip"
    shutil.rmtree(source, ignore_errors=True)
    image.copy_source(source)
    project = source / "pyproject.toml"
    project.write_text(re.sub(r"(?m)^version = .*", f'version = "{version}"', project.read_text()))
    if crashes:
        with (source / "device/app.py").open("a") as app:
            app.write("raise RuntimeError('this release is broken')\n")
    home.bridge_program("release", "make", file, "--source", source, "--machine", "x86_64")
    return file


def offer(home: Home, file: Path, *signing: str | Path) -> None:
    home.bridge_command("release", "sign", file, *signing)
    home.bridge_command("release", "offer", file)


def _offer_with_another_key(home: Home, file: Path) -> None:
    """Offer a release as a bridge would whose key had been replaced since the pairing."""
    own = home.bridge_command("release", "key")
    other = home.bridge_program("release", "key", "--data", home.folder / "other")
    home.bridge_command("release", "key", "--use", other.strip())
    offer(home, file, "--key", home.folder / "other/release.key")
    home.bridge_command("release", "key", "--use", own.strip())


def _software(home: Home) -> dict[str, Any]:
    """What the owner's page would show of the glasses' release."""
    keys = ("version", "update.stage", "update.cause")
    fields = ", ".join(f"status ->> '$.software.{key}'" for key in keys)
    rows = home.on_bridge(f"SELECT {fields} FROM contacts ORDER BY seen DESC LIMIT 1")
    return dict(zip(("version", "stage", "cause"), rows[0] if rows else [None] * 3, strict=True))


async def _works(home: Home, board: PoweredBoard, version: str) -> None:
    await home.online(board)
    await board.until(f"version {version}", lambda: _software(home)["version"] == version, 120)
    home.tell(f"keyframes arrive from {_software(home)}")


async def _answers(home: Home, version: str) -> dict[str, Any]:
    """Start the glasses once more, ask them a question, and look for all that they stored."""
    async with home.power(*WORLD) as board:
        await home.ready(board)
        await _works(home, board, version)
        turn = await home.ask(board)
        await records.uploaded(home, board)
    return {"answer_heard": turn["heard"], **await records.audit(home)}


async def updates(home: Home) -> dict[str, Any]:
    """One pair of glasses gets four releases in turn, and must send keyframes after each."""
    figures: dict[str, Any] = {}
    home.card.write(SETUP_FILE, home.pair())
    good = await asyncio.to_thread(make_release, home, "90.1")
    async with home.power(*WORLD, "memory") as board:
        await home.ready(board)
        await home.online(board)
        first = _software(home)["version"]

        await asyncio.to_thread(_offer_with_another_key, home, good)
        await board.until("a refusal", lambda: _software(home)["stage"] == "refused", PATIENCE_S)
        figures["bad_signature"] = _software(home)["cause"]
        await _works(home, board, first)

        sounds, began = len(board.ears.sounds), board.seconds
        await asyncio.to_thread(offer, home, good)
        figures["good"] = await home.hear(board, _UPDATED("90.1"), sounds, UPDATE_S)
        figures |= {"good_s": round(board.seconds - began), **board.peaks}
        await _works(home, board, "90.1")

        sounds = len(board.ears.sounds)
        broken = await asyncio.to_thread(make_release, home, "90.2", True)
        await asyncio.to_thread(offer, home, broken)
        figures["crashing"] = await home.hear(board, _CRASHED, sounds, UPDATE_S)
        await _works(home, board, "90.1")

        line = len(board.journal)
        later = await asyncio.to_thread(make_release, home, "90.3")
        await asyncio.to_thread(offer, home, later)
        await board.until("the trial", lambda: board.logged(": trial", line), UPDATE_S)
        line = len(board.journal)
        await board.until("its start", lambda: board.logged("Starting saccade-device", line), 120)
    async with home.power(*WORLD) as board:
        await home.ready(board)
        figures["cut_off"] = await home.hear(board, _CUT_OFF)
        # They fetch it again at their first contact, so 90.1 may end before another upload.
        sounds = len(board.ears.sounds)
        figures["tried_again"] = await home.hear(board, _UPDATED("90.3"), sounds, UPDATE_S)
    return figures | await _answers(home, "90.3")


def _put_on_card(home: Home, release: Path) -> None:
    """Run `release card` on the boot partition's files, as if the card were mounted."""
    boot = home.folder / "bootfs"
    boot.mkdir()
    run("mcopy", "-s", "-i", home.card.boot, "::*", boot)
    home.bridge_command("release", "card", release, boot)
    run("mcopy", "-s", "-o", "-i", home.card.boot, *boot.iterdir(), "::")


async def first_release(home: Home) -> dict[str, Any]:
    """Glasses with the first release get this one from their card, and keep what they stored."""
    old = await asyncio.to_thread(image.build, home.plan.cache, COMMIT)
    home.card = await asyncio.to_thread(FlashedCard, old, home.folder)
    home.card.write(SETUP_FILE, re.sub(r"(?m)^update key.*\n", "", home.pair()))
    release = await asyncio.to_thread(make_release, home, "90.1")
    async with home.power(*WORLD) as board:
        await home.ready(board)
        await board.until("some keyframes", lambda: len(board.stored) >= 3, PATIENCE_S)
    waiting = len(home.stored) - len(home.on_bridge("SELECT id FROM keyframes"))
    await asyncio.to_thread(_put_on_card, home, release)
    async with home.power(*WORLD) as board:
        await board.until("the restart", lambda: board.process.returncode is not None, 3 * UPDATE_S)
        upgrade_s = round(board.seconds)
    if "systemd.run" in home.card.read("cmdline.txt"):
        raise ScenarioFailed("cmdline.txt would run the upgrade again")
    return {"upgrade_s": upgrade_s, "unsent_before": waiting, **await _answers(home, "90.1")}
