"""The parts of the device, put together."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from device.capture.loop import CaptureLoop
from device.capture.recorder import CapturePolicy
from device.capture.renderer import OriginalRenderer
from device.drivers.audio import open_microphone, open_speaker, tones
from device.drivers.audio.base import Microphone, Speaker
from device.drivers.audio.synthesis import Synthesizer
from device.drivers.cameras import open_camera
from device.drivers.cameras.base import Camera
from device.drivers.gpio import Button, Light
from device.health import Health
from device.settings import DeviceSettings
from device.storage.store import DeviceStore
from device.sync.client import BridgeClient
from device.sync.skill_cache import SkillCache
from device.sync.uploader import Uploader
from device.system.faults import Faults
from device.voice.commands import CommandHandler
from device.voice.gestures import Gesture, GestureDetector
from device.voice.input import AudioInput
from device.voice.playback import SpeechQueue
from device.voice.preferences import Preferences
from device.voice.session import VoiceSession
from device.voice.turn_client import TurnClient
from saccade import systemd
from saccade.errors import SaccadeError

log = logging.getLogger(__name__)


class Glasses:
    def __init__(
        self,
        settings: DeviceSettings,
        camera: Callable[[], Camera],
        speaker: Speaker,
        synthesizer: Synthesizer,
        store: DeviceStore,
        link: BridgeClient,
        wishes: Preferences,
    ) -> None:
        self._settings = settings
        self._wishes = wishes
        self._gestures: asyncio.Queue[Callable[[], Coroutine[None, None, None]]] = asyncio.Queue(4)
        self.store = store
        self.voice = SpeechQueue(speaker, synthesizer, wishes)
        self.faults = Faults(self.voice.warn, self._say_offline)
        self.health = Health(store, self.faults)
        replica = SkillCache(link, store.database, settings.gate)
        self.uplink = Uploader(link, store, replica, self.faults)

        async def pace() -> CapturePolicy:
            return CapturePolicy(
                await replica.gate(), self.uplink.room.thrift, self.health.slowdown
            )

        self.watcher = CaptureLoop(
            camera, settings.camera, pace, store, self.faults, self.uplink.nudge
        )
        self.renderer = OriginalRenderer(store, replica)
        self.orders = CommandHandler(settings, wishes, self.voice, self.watcher, self.uplink, store)
        self.uplink.time_zone = settings.conversation.time_zone
        self.uplink.before_forgetting = self.orders.clear_mind
        self.conversation = VoiceSession(
            settings.conversation,
            self.watcher,
            TurnClient(link, self.renderer.fill, store, self.orders, self.faults),
            self.uplink,
            store,
            self.voice,
            self.orders,
            self.faults,
        )
        self.ears: AudioInput | None = None

    def listen_to(self, microphone: Microphone) -> None:
        settings = self._settings.conversation
        self.ears = AudioInput(microphone, settings, self.voice, self.faults, self.conversation)

    def gesture(self, gesture: Gesture) -> None:
        if gesture == "down":
            self.voice.interrupt()
        elif self.ears:
            (self.ears.press if gesture == "press" else self.ears.take_back)()
        orders = self.orders
        meant = {"double": orders.read_aloud, "triple": orders.repeat, "long": orders.toggle_camera}
        if gesture in meant and not self._gestures.full():
            self._gestures.put_nowait(meant[gesture])

    async def _obey_the_button(self) -> None:
        async with asyncio.TaskGroup() as tasks:  # pausing must not wait for a reading
            while True:
                tasks.create_task((await self._gestures.get())())

    def _say_offline(self, words: str) -> None:
        self.voice.warn(f"{words} {self.orders.how_to_pause}", tones.OFFLINE)

    async def run(self) -> bool:
        """Runs until cancelled, unless the input is a file. Returns whether all went well.

        With a recording as the microphone it ends when that has played and been answered. With a
        video and no microphone it ends when every keyframe has been sent.
        """
        if self._wishes.paused:
            await self.watcher.pause()
            self.voice.say("The camera is off.")
        async with asyncio.TaskGroup() as group:
            watching = group.create_task(self.watcher.run())
            parts = (self.voice, self.uplink, self.conversation, self.health)
            tasks = [watching, *(group.create_task(part.run()) for part in parts)]
            tasks.append(group.create_task(systemd.supervise(self.faults.watchdog.is_working)))
            tasks.append(group.create_task(self._obey_the_button()))
            self.voice.tone(tones.READY)
            if self.ears:
                await self.ears.run()
                watching.cancel()
                self.faults.watchdog.finished("watcher")
                await self.conversation.settled()
                await self.uplink.drain()
            else:
                await watching
                await self.uplink.emptied()
            await self.voice.idle.wait()
            for task in tasks:
                task.cancel()
        if self.ears and not self.conversation.asked:
            wake_word = self._settings.conversation.wake_word.replace("_", " ")
            raise SaccadeError(f'the recording has no "{wake_word}" followed by a question')
        return self.conversation.answered >= self.conversation.asked


@asynccontextmanager
async def open_glasses(
    settings: DeviceSettings,
    camera: Callable[[], Camera] | None = None,
    speaker: Speaker | None = None,
) -> AsyncIterator[Glasses]:
    async with AsyncExitStack() as stack:
        microphone = await asyncio.to_thread(open_microphone, settings.microphone)
        if microphone:
            stack.push_async_callback(microphone.close)
        speaker = speaker or await asyncio.to_thread(open_speaker, settings.speaker)
        stack.push_async_callback(speaker.close)
        synthesizer = Synthesizer(settings.conversation)
        stack.push_async_callback(synthesizer.close)
        store = await asyncio.to_thread(DeviceStore, settings.store)
        stack.callback(store.database.close)
        link = BridgeClient(settings.bridge)
        stack.push_async_callback(link.close)
        camera = camera or partial(open_camera, settings.camera)
        wishes = await asyncio.to_thread(Preferences.load, settings.store.folder)
        glasses = Glasses(settings, camera, speaker, synthesizer, store, link, wishes)
        stack.callback(glasses.renderer.close)
        if (pin := settings.camera.led_pin) is not None:
            try:
                light = await asyncio.to_thread(Light, pin)
                stack.callback(light.close)
                glasses.watcher.show_light = light.show
            except SaccadeError as fault:
                glasses.faults.report("light", fault)
        stack.push_async_callback(glasses.watcher.close)
        if microphone:
            await asyncio.to_thread(glasses.listen_to, microphone)
        if (pin := settings.conversation.button_pin) is not None:
            loop, gestures = asyncio.get_running_loop(), GestureDetector(glasses.gesture)

            def moved(down: bool) -> None:
                loop.call_soon_threadsafe(gestures.moved, down)

            try:
                stack.callback((await asyncio.to_thread(Button, pin, moved)).close)
            except SaccadeError as fault:
                glasses.faults.report("button", fault)
        yield glasses
