"""From saccade.txt to the device's settings and NetworkManager's, or to a spoken mistake."""

import asyncio
import json
import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path

import tomli_w
from pydantic import ValidationError

from device.drivers.audio import open_speaker, tones
from device.drivers.audio.synthesis import Synthesizer
from device.settings import ConversationSettings, DeviceSettings, SoundSettings
from device.setup import connections, setup_file
from device.setup.connections import Cellular, Wifi
from device.sync.client import trust
from device.system.programs import output_of
from saccade.errors import SaccadeError, describe
from saccade.files import read_text
from saccade.settings import MAX_SETTINGS_BYTES, load_settings

log = logging.getLogger(__name__)


class NotReady(SaccadeError):
    """A fault that is no mistake in the file."""


class Setup(DeviceSettings):
    wifi: Wifi = Wifi()
    cellular: Cellular = Cellular()


class Places:
    def __init__(self, root: Path) -> None:
        self.live = root == Path("/")
        self.boot = root / "boot/firmware"
        self.settings = root / "etc/saccade/device.toml"
        self.secrets = root / "etc/saccade/device-secrets.json"
        self.applied = root / "etc/saccade/applied.txt"
        self.connections = root / "etc/NetworkManager/system-connections"


async def set_up(places: Places) -> str:
    """Every step can be repeated, and secrets are saved before they go, so the power may fail."""
    path = await asyncio.to_thread(setup_file.find, places.boot) if places.boot.is_dir() else None
    if path is None:
        if places.settings.exists():
            return f"There is no {setup_file.NAME}, so the settings stay as they are"
        raise NotReady(
            f"there is no {setup_file.NAME} on the card: `saccade-bridge pair --card` writes it",
            f"I am not set up yet. Pair me at the bridge, and put {setup_file.NAME} on my card.",
        )
    text = await asyncio.to_thread(read_text, path, MAX_SETTINGS_BYTES)
    if places.applied.exists() and places.applied.read_bytes() == path.read_bytes():
        return f"{path} has not changed"
    setup = await asyncio.to_thread(_store, text, places)
    await asyncio.to_thread(setup_file.scrub, path, text)
    if places.live:
        await _tell_the_system(setup.wifi.country)
    await asyncio.to_thread(_write, places.applied, path.read_bytes(), 0o600)
    return f"Set up from {path}"


def _store(text: str, places: Places) -> Setup:
    saved = json.loads(places.secrets.read_text()) if places.secrets.exists() else {}
    tables = setup_file.with_saved(setup_file.parse(text), saved)
    if "folder" in tables.get("store", {}):
        raise SaccadeError("store.folder cannot be set here: the service may write only to its own")
    for part in ("microphone", "speaker"):
        tables[part] = {"device": "auto"} | tables.get(part, {})
    try:
        setup = Setup.model_validate(tables, context=places.boot)
    except ValidationError as error:
        raise SaccadeError(describe(error)) from error
    trust(setup.bridge)
    secrets = {name: {k: t[k] for k in setup_file.SECRETS if k in t} for name, t in tables.items()}
    _write(places.secrets, json.dumps(secrets).encode(), 0o600)
    settings = setup.model_dump(mode="json", exclude_unset=True, exclude={"wifi", "cellular"})
    _write(places.settings, tomli_w.dumps(settings).encode(), 0o640)
    files = connections.connection_files(setup.wifi, setup.cellular)
    for name in connections.NAMES:
        file = places.connections / f"{name}.nmconnection"
        if name in files:
            _write(file, files[name].encode(), 0o600)
        else:
            file.unlink(missing_ok=True)
    return setup


def _write(path: Path, data: bytes, mode: int) -> None:
    """Whole or not at all, and on the card before this returns. The folder gives it its group."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)
        file.flush()
        os.fchmod(file.fileno(), mode)
        os.fsync(file.fileno())
    partial.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


async def _tell_the_system(country: str | None) -> None:
    if await output_of("nmcli", "connection", "reload") is None:
        log.warning("NetworkManager is not running, so it will read its connections later")
    if not (country and shutil.which("raspi-config")):
        return
    if await output_of("raspi-config", "nonint", "do_wifi_country", country) is None:
        raise NotReady(
            f"`raspi-config nonint do_wifi_country {country}` failed, so Wi-Fi may be off",
            "I could not turn my Wi-Fi on. Restart me to try again.",
        )


async def speak_mistake(mistake: SaccadeError, places: Places) -> None:
    """Twice, since it comes unannounced, on the speaker of the last good settings if any."""
    sound, voice = SoundSettings(device="auto"), ConversationSettings()
    with suppress(SaccadeError):
        last = await asyncio.to_thread(load_settings, DeviceSettings, places.settings)
        sound, voice = last.speaker, last.conversation
    cause = str(mistake).replace(f"{places.boot}/", "").replace("_", " ").replace(" = ", " equals ")
    sentence = f"There is a mistake in the set-up file on my card. {cause}."
    synthesizer, speaker = Synthesizer(voice), await asyncio.to_thread(open_speaker, sound)
    try:
        speech = await synthesizer.speech(
            mistake.spoken if isinstance(mistake, NotReady) else sentence
        )
        for each in (tones.FAULT, speech) * 2:
            await speaker.play(each)
    except SaccadeError as fault:
        log.warning("The mistake cannot be spoken: %s", fault)
    finally:
        await synthesizer.close()
        await speaker.close()
