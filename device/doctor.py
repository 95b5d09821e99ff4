"""The checks of `saccade-device doctor`, which try each part of the device once."""

import asyncio
import json
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, closing
from dataclasses import dataclass

from device import health
from device.drivers import board, network
from device.drivers.audio import open_microphone, open_speaker
from device.drivers.audio.synthesis import Synthesizer
from device.drivers.cameras import open_camera
from device.drivers.gpio import Button
from device.settings import DeviceSettings
from device.storage.database import RESERVE_BYTES
from device.storage.store import DeviceStore
from device.sync.client import LinkDown, open_client
from device.system.programs import output_of
from saccade.errors import SaccadeError
from saccade.worker import Worker

CHECK_DEADLINE_S = 30
MAX_CLOCK_ERROR_S = 300
_MODEM_FIXES = {
    "sim-missing": "it finds no SIM: put one in, with the power off",
    "locked": "its SIM wants a PIN: set pin under [cellular] in saccade.txt",
    "disabled": "it is switched off: set apn under [cellular] in saccade.txt",
    "enabled": "it finds no network: check its antenna, and that the SIM is active",
    "searching": "it finds no network: check its antenna, and that the SIM is active",
    "registered": "it has a network but no data: check apn under [cellular] in saccade.txt",
}

Check = Callable[[DeviceSettings], Awaitable[str]]
"""A trial of one part, which returns what it found or raises an error that names the fix."""


@dataclass(frozen=True)
class CheckResult:
    """The outcome of one part's check. If it is not `ok`, the `detail` names the fix."""

    part: str
    ok: bool
    detail: str


def _camera(settings: DeviceSettings) -> str:
    with closing(open_camera(settings.camera)) as camera:
        height, width = camera.read().original().shape[:2]
    return f"{width}x{height}"


async def _microphone(settings: DeviceSettings) -> str:
    microphone = await asyncio.to_thread(open_microphone, settings.microphone)
    if microphone is None:
        return "turned off"
    async with aclosing(microphone):
        sounds = [await microphone.read() for _ in range(12)]
    peak = max((abs(s.astype(int)).max(initial=0) for s in sounds if s is not None), default=0)
    if not peak and not settings.microphone.file:
        raise SaccadeError(
            "it gives only zeros: check its wiring, or unmute a USB one in alsamixer"
        )
    return f"peak {peak / 32768:.0%} of full scale"


async def _speaker(settings: DeviceSettings) -> str:
    async with aclosing(Synthesizer(settings.conversation)) as synthesizer:
        speech = await synthesizer.speech("The speaker works.")
    if settings.speaker.file or settings.speaker.off:
        return "the voice works, and no audio device is used"
    async with aclosing(open_speaker(settings.speaker)) as speaker:
        await speaker.play(speech)
    return 'you should have heard "The speaker works"'


def _button(settings: DeviceSettings) -> str:
    if (pin := settings.conversation.button_pin) is None:
        return "none is set"
    with closing(Button(pin, lambda _: None)) as button:
        if button.down:
            raise SaccadeError(
                f"GPIO {pin} reads as held down: use two diagonal legs of the button"
            )
    return f"GPIO {pin}"


async def _modem(settings: DeviceSettings) -> str:
    wanted = "gsm" in (await output_of("nmcli", "-g", "TYPE", "connection") or "").split()
    status = await output_of("mmcli", "--modem=any", "--output-json")
    if status is None:
        if wanted:
            raise SaccadeError(
                "none is found: check its USB cable and power, and that ModemManager is running"
            )
        return "none is set up"
    try:
        modem = json.loads(status)["modem"]["generic"]
        state = modem["state-failed-reason"] if modem["state"] == "failed" else modem["state"]
        signal = modem["signal-quality"]["value"]
    except (ValueError, KeyError, TypeError) as error:
        raise SaccadeError("its state cannot be read: look at `mmcli --modem=any`") from error
    if state == "connected" or not wanted:
        return f"{state}, signal {signal}%"
    raise SaccadeError(_MODEM_FIXES.get(state, f"its state is {state}: unplug it and plug it in"))


async def _clock(settings: DeviceSettings) -> str:
    """Compare the date with the bridge's. Only TLS needs it."""
    fix = "join a network, and run `sudo timedatectl set-ntp true`"
    try:
        async with open_client(settings.bridge) as client:
            error_s = time.time() - (await client.upload([])).utc
    except LinkDown as fault:
        if await output_of("timedatectl", "show", "--value", "-p", "NTPSynchronized") == "no":
            raise SaccadeError(f"it has not been set since the power came on: {fix}") from fault
        return time.strftime("%Y-%m-%d %H:%M %Z, not compared with the bridge")
    if abs(error_s) > MAX_CLOCK_ERROR_S:
        raise SaccadeError(f"it is {abs(error_s) / 3600:.1f} hours from the bridge's: {fix}")
    return f"{abs(error_s):.0f} s from the bridge's"


def _disk(settings: DeviceSettings) -> str:
    folder = settings.store.folder.absolute()
    free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
    if free < RESERVE_BYTES:
        raise SaccadeError(f"only {free / 1e6:.0f} MB are free: delete files, or use a larger card")
    return f"{free / 1e9:.1f} GB free"


def _store(settings: DeviceSettings) -> str:
    store = DeviceStore(settings.store)
    with closing(store.database) as database:
        counts = store.counts()
        if database.in_memory:
            raise SaccadeError(f"{database.path} cannot be written: check or replace the card")
    if copies := database.corrupt_copies():
        counts["corrupt_stores_set_aside"] = len(copies)
    return ", ".join(f"{value:,} {name.replace('_', ' ')}" for name, value in counts.items())


def _temperature(settings: DeviceSettings) -> str:
    if (celsius := board.celsius()) is None:
        return "not a Raspberry Pi, so it is not watched"
    if celsius >= health.WARM_C:
        raise SaccadeError(f"{celsius:.0f} C slows the camera: clear the vents, or add a heat sink")
    return f"{celsius:.0f} C"


def _power(settings: DeviceSettings) -> str:
    if (low := board.is_undervolted()) is None:
        return "this machine does not report it"
    if low:
        raise SaccadeError("the voltage is low: charge the battery, or use a short, thick cable")
    return "no low voltage is reported, though a Zero never reports it"


async def _bridge(settings: DeviceSettings) -> str:
    try:
        async with open_client(settings.bridge) as client:
            bank = (await client.upload([])).bank
    except LinkDown as fault:
        raise SaccadeError(f"{fault}; check the network, and url and token in [bridge]") from fault
    cost = "metered" if await network.is_metered() else "unmetered"
    return f"{settings.bridge.url} has skill bank {bank}; the link counts as {cost}"


def _on_a_thread(check: Callable[[DeviceSettings], str]) -> Check:
    """A check that blocks, on a worker so that it cannot hold up the exit if it hangs."""
    return lambda settings: Worker("doctor").call(lambda: check(settings), CHECK_DEADLINE_S)


CHECKS: dict[str, Check] = {
    "camera": _on_a_thread(_camera),
    "microphone": _microphone,
    "speaker": _speaker,
    "button": _on_a_thread(_button),
    "modem": _modem,
    "clock": _clock,
    "disk": _on_a_thread(_disk),
    "store": _on_a_thread(_store),
    "temperature": _on_a_thread(_temperature),
    "power": _on_a_thread(_power),
    "bridge": _bridge,
}


async def run_checks(settings: DeviceSettings) -> AsyncIterator[CheckResult]:
    for part, check in CHECKS.items():
        try:
            async with asyncio.timeout(CHECK_DEADLINE_S):
                result = CheckResult(part, True, await check(settings))
        except (SaccadeError, OSError) as error:
            result = CheckResult(part, False, str(error) or "it hangs: check its cable and power")
        yield result
