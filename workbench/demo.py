"""The demo: both sides in one process, talking over loopback."""

import asyncio
import tempfile
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from pathlib import Path

import click

from cloud_bridge.app import load_models, serving
from cloud_bridge.perception import objects
from cloud_bridge.services import LoadedModels
from cloud_bridge.settings import BridgeSettings, IndexSettings, ServerSettings
from cloud_bridge.storage.devices import DeviceRegistry
from cloud_bridge.storage.wearers import WearerRegistry
from device.app import Glasses, open_glasses
from device.drivers.audio.base import SoundFault
from device.drivers.audio.files import FileMicrophone
from device.drivers.audio.portaudio import Direction, find_device
from device.drivers.cameras import open_camera
from device.drivers.cameras.base import Camera, CameraFault
from device.settings import (
    CameraSettings,
    ConversationSettings,
    DeviceSettings,
    LinkSettings,
    SoundSettings,
    StoreSettings,
)
from saccade import pictures
from saccade.errors import SaccadeError
from saccade.frames import Frame
from saccade.gate import Verdict
from saccade.video import read_video
from workbench.tour import TOUR, TourMicrophone

SAMPLE = Path(__file__).parent / "sample"
ANSWER_FILE = Path("answer.wav")
_PAUSE_S = 1.0


@dataclass(frozen=True)
class DemoRig:
    """The camera, microphone, speaker and conversation settings that the demo's device uses.

    With no `microphone`, the tour's wearer speaks.
    """

    camera: CameraSettings
    microphone: SoundSettings | None
    speaker: SoundSettings
    conversation: ConversationSettings


def _has_audio(direction: Direction) -> bool:
    try:
        return find_device("default", direction) is not None
    except SoundFault:
        return False


def _try_camera(camera: CameraSettings) -> None:
    """Open the camera once, so that a bad input is reported before the models are loaded."""
    if camera.file:
        for _ in read_video(camera.file, fps=0.01):
            pass
    else:
        open_camera(camera).close()


def _has_webcam() -> bool:
    try:
        _try_camera(CameraSettings(usb=0))
    except CameraFault:
        return False
    return True


def choose_rig(
    video: Path | None,
    camera: int | None,
    mic: Path | None,
    speaker: Path | None,
    sample: bool,
    conversation: ConversationSettings,
) -> DemoRig:
    """Choose the inputs and the output.

    Whatever is not named is live if the machine has it, and otherwise from the sample. With nothing
    named or live, that is the tour.
    """
    if video and camera is not None:
        raise SaccadeError("give --video or --camera, not both")
    live = not (sample or mic) and _has_audio("input")
    is_tour = False
    if not video and camera is None:
        live = live and _has_webcam()
        is_tour = not (live or mic)
        video, camera = (None, 0) if live else ((TOUR if is_tour else SAMPLE) / "scene.mp4", None)
    mic = None if live or is_tour else mic or SAMPLE / "question.opus"
    speaker = speaker or (None if _has_audio("output") else ANSWER_FILE)
    if speaker and any(speaker.resolve() == given.resolve() for given in (mic, video) if given):
        raise SaccadeError(f"the answer would overwrite {speaker}: give --speaker another file")
    rig = DemoRig(
        CameraSettings(file=video, usb=camera),
        None if is_tour else SoundSettings(file=mic),
        SoundSettings(file=speaker),
        conversation,
    )
    _try_camera(rig.camera)
    if mic:
        asyncio.run(FileMicrophone(mic).aclose())
    return rig


class _MeteredCamera(Camera):
    """A wrapper round a camera, which adds up what a 1 fps stream of JPEG-50 would cost."""

    def __init__(self, settings: CameraSettings) -> None:
        self._settings = settings
        self._due = 0.0
        self.frames = self.bytes = 0

    def open(self) -> Camera:
        self._camera = open_camera(self._settings)
        return self

    def read(self) -> Frame:
        frame = self._camera.read()
        self.ended = self._camera.ended
        if frame.t >= self._due:
            self._due = max(self._due, frame.t - 0.5) + 1
            self.frames += 1
            self.bytes += len(pictures.encode(frame.original(), "jpeg", 50))
        return frame

    def focused(self) -> AbstractContextManager[None]:
        return self._camera.focused()

    def set_low_power(self, low_power: bool) -> None:
        self._camera.set_low_power(low_power)

    def close(self) -> None:
        self._camera.close()


async def run_demo(rig: DemoRig, bridge: BridgeSettings, stay: bool = False) -> bool:
    """Run both sides, and return whether every question was answered.

    With `stay`, the page is still served after a recording has ended.
    """
    click.echo(
        "Loading the models. The first time, the embedded ones are a download of up to 3 GB."
    )
    is_recorded = rig.microphone is None or rig.microphone.file
    if is_recorded and not stay and "method" not in bridge.index.model_fields_set:
        # The index's model would not have loaded by the end of the recording.
        bridge = bridge.model_copy(update={"index": IndexSettings(method="none")})
    models = await load_models(bridge)
    tour = None if rig.microphone else await asyncio.to_thread(TourMicrophone)
    if tour and bridge.perception.enabled and objects.installed():
        await asyncio.to_thread(objects.download)  # or its question would be told to come back
    bridge = bridge.model_copy(update={"server": ServerSettings(port=0)})
    with tempfile.TemporaryDirectory(prefix="saccade-demo-") as folder:
        data = Path(folder)
        with closing(DeviceRegistry(data)) as devices:
            token, key = devices.pair("demo"), devices.owner_key("demo")
        async with serving(data, bridge, models) as url:
            settings = DeviceSettings(
                bridge=LinkSettings(url=url, token=token),
                store=StoreSettings(folder=data),
                camera=rig.camera,
                microphone=rig.microphone or SoundSettings(),
                speaker=rig.speaker,
                conversation=rig.conversation,
            )
            meter = _MeteredCamera(rig.camera)
            async with open_glasses(settings, meter.open, microphone=tour) as glasses:
                if tour:
                    tour.is_ready = lambda: meter.ended and glasses.speech_queue.is_quiet(_PAUSE_S)
                page = f"{url}/sign-in?key={key}"
                _show_setup(rig, models, page)
                try:
                    answered = await glasses.run()
                finally:
                    with closing(WearerRegistry(data, bridge.storage)) as wearers:
                        _show_summary(rig, glasses, meter, wearers)
            if stay:
                click.echo(f"\nThe owner's page is open until Ctrl-C: {page}")
                await asyncio.Future()
            return answered


def _show_setup(rig: DemoRig, models: LoadedModels, page: str) -> None:
    click.echo(f"Models:     {models.answerer.model.name} and {models.transcriber.name}")
    click.echo(f"Camera:     {rig.camera.file or f'USB camera {rig.camera.usb}'}")
    wake_word = rig.conversation.wake_word.replace("_", " ").title()
    live = f'live. Say "{wake_word}" and ask; Ctrl-C ends the demo'
    click.echo(f"Microphone: {(rig.microphone.file or live) if rig.microphone else TOUR}")
    click.echo(f"Page:       {page}\n")


def _show_summary(
    rig: DemoRig, glasses: Glasses, meter: _MeteredCamera, wearers: WearerRegistry
) -> None:
    for record in wearers.get("demo").turns.latest(20):
        click.echo(f"\n{record.summary()}")
    seen, sent = glasses.capture.verdicts, glasses.store.counts().get("bytes_sent", 0)
    if meter.bytes:
        click.echo(
            f"\nThe gate saw {seen.total()} frames and kept {seen[Verdict.MAJOR]}: "
            f"{sent / 1000:.0f} kB went up as keyframes.\n"
            f"A 1 fps JPEG stream would have sent {meter.frames} frames and "
            f"{meter.bytes / 1000:.0f} kB, so {1 - sent / meter.bytes:.0%} of the bytes were saved."
        )
    if rig.speaker.file:
        click.echo(f"What the glasses said is in {rig.speaker.file}")
