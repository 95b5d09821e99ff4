"""The device as a whole: its parts, how they are joined, and its main loop."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial

from device.battery import BatteryMonitor
from device.capture.loop import CaptureLoop
from device.capture.recorder import CapturePolicy
from device.capture.renderer import OriginalRenderer
from device.drivers.audio import open_microphone, open_speaker, tones
from device.drivers.audio.base import Microphone, Speaker
from device.drivers.audio.synthesis import Synthesizer
from device.drivers.cameras import open_camera
from device.drivers.cameras.base import Camera
from device.drivers.gpio import Button
from device.health import HealthMonitor
from device.settings import DeviceSettings
from device.storage.store import DeviceStore
from device.sync.client import BridgeClient, open_client
from device.sync.skill_cache import SkillCache
from device.sync.uploader import JOINING_S, Uploader
from device.system import logind
from device.system.faults import FaultReporter
from device.update.follower import UpdateFollower
from device.voice.announcements import AnnouncementListener
from device.voice.code_scanner import CodeScanner
from device.voice.commands import CommandHandler
from device.voice.gestures import Gesture, GestureDetector
from device.voice.input import AudioInput
from device.voice.playback import SpeechQueue
from device.voice.preferences import Preferences
from device.voice.reminders.keeper import ReminderKeeper
from device.voice.session import VoiceSession
from device.voice.shutdown import Shutdown
from device.voice.state import StateMachine
from device.voice.watch_status import WatchStatus
from device.wifi.keeper import WifiKeeper
from saccade import systemd, wire
from saccade.errors import SaccadeError

_LAST_TIMER_S = 60


class Glasses:
    """All the parts of the device, joined. The constructor blocks: use `open_glasses`."""

    def __init__(
        self,
        settings: DeviceSettings,
        camera: Callable[[], Camera],
        microphone: Microphone | None,
        speaker: Speaker,
        synthesizer: Synthesizer,
        client: BridgeClient,
    ) -> None:
        conversation = settings.conversation
        self._wake_word = conversation.wake_word.replace("_", " ")
        self._preferences = preferences = Preferences.load(settings.store.folder)
        self.store = store = DeviceStore(settings.store, settings.bridge)
        store.database.compact()
        self.machine = StateMachine()
        self.speech_queue = queue = SpeechQueue(speaker, synthesizer, preferences, self.machine)
        self.faults = faults = FaultReporter(queue.warn, lambda words: commands.warn_offline(words))
        self._health = HealthMonitor(store, faults)
        self._wifi = WifiKeeper(queue.say, queue.warn)
        self._shutdown = shutdown = Shutdown(queue, conversation.button_pin is not None)
        self.battery = battery = BatteryMonitor(settings.battery, faults, shutdown.battery_is_empty)
        self._skills = SkillCache(client, store.database, settings.gate)
        self._updates = UpdateFollower(
            settings.bridge,
            queue,
            faults,
            lambda: uploader.hurry(),
            is_scanning=lambda: self.capture.is_withheld,
        )
        joining_s = JOINING_S if logind.is_installed_service() else 0
        self._watches = WatchStatus(
            preferences, faults, lambda: self.session.start_job(commands.note_watches)
        )
        self.uploader = uploader = Uploader(
            client,
            store,
            self._skills,
            faults,
            conversation.time_zone,
            is_held=lambda: self.session.holds_uploads(),
            before_erasure=lambda: commands.clear_caches(),
            software=self._updates.status,
            on_receipt=self._on_receipt,
            joining_s=joining_s,
            battery_percent=lambda: charge.percent if (charge := battery.charge) else None,
            has_watches=lambda: preferences.has_watches,
            on_budget=self._watches.on_budget,
            after_erasure=lambda: self.reminders.wake(),
        )
        self.reminders: ReminderKeeper = ReminderKeeper(
            conversation, store, uploader.wall_clock, queue, faults, uploader.hurry, joining_s
        )
        self._announcements = AnnouncementListener(
            client, queue, preferences, conversation.follow_up_s, self._check_watches
        )
        self.capture = capture = CaptureLoop(
            camera, settings.camera, self._capture_policy, store, faults, uploader.new_record.set
        )
        self.renderer = renderer = OriginalRenderer(store, self._skills)
        self.scanner = scanner = CodeScanner(capture, self._wifi, queue, faults, settings.bridge)
        commands: CommandHandler = CommandHandler(
            settings,
            preferences,
            queue,
            capture,
            uploader,
            store,
            battery,
            shutdown,
            faults,
            scanner,
            self.reminders,
        )
        self.session: VoiceSession = VoiceSession(
            conversation, capture, renderer, client, uploader, store, queue, commands, faults
        )
        self._audio_input = microphone and AudioInput(
            microphone, conversation, queue, faults, self.session
        )

    def on_gesture(self, gesture: Gesture) -> None:
        if gesture == "press" and self.reminders.awaits_press:
            self.session.start_job(partial(self.reminders.acknowledge, by_button=True))
            return
        self.session.on_gesture(gesture)
        if self._audio_input:
            self._audio_input.on_gesture(gesture)

    async def run(self) -> bool:
        """Run until cancelled, unless the input is a file, and return whether all went well.

        With a recording as the microphone it ends when that has played and been answered, and
        any timer of the next minute has rung. With a video and no microphone it ends when every
        keyframe has been sent.
        """
        if self._preferences.paused:
            await self.capture.pause()
            self.session.commands.say_paused()
        async with asyncio.TaskGroup() as group:
            # The scanner starts first, so that no frame slips past it.
            scanning = group.create_task(self.scanner.run())
            capturing = group.create_task(self.capture.run())
            parts = (self.speech_queue, self.uploader, self.session, self._health, self._wifi)
            power = (self.battery, self._shutdown)
            tasks = [scanning, *(group.create_task(part.run()) for part in (*parts, *power))]
            unasked = (self._updates, self.reminders, self._announcements)
            tasks += [group.create_task(part.run()) for part in unasked]
            tasks.append(group.create_task(systemd.supervise(self.faults.watchdog.is_working)))
            self.speech_queue.tone(tones.READY)
            if self._audio_input:
                await self._audio_input.run()
                capturing.cancel()
                self.faults.watchdog.finished("capture loop")
                await self.session.settled()
                await self.reminders.rung(_LAST_TIMER_S)
                await self.uploader.drain()
            else:
                await capturing
                await self.uploader.emptied()
            await self.machine.until_idle()
            for task in tasks:
                task.cancel()
        if self._audio_input and not self.session.asked:
            raise SaccadeError(f'the recording has no "{self._wake_word}" followed by a question')
        return self.session.answered >= self.session.asked

    def _on_receipt(self, receipt: wire.Receipt) -> None:
        self._updates.on_receipt(receipt)
        self._watches.on_receipt(receipt)
        self._announcements.on_receipt(receipt, after_outage="link" in self.faults.current)
        self.reminders.wake()

    def _check_watches(self) -> None:
        """Ask the bridge now whether a watch has ended, and so find out if the link is down."""
        if self._preferences.has_watches:
            self.uploader.hurry()

    async def _capture_policy(self) -> CapturePolicy:
        scale = self.uploader.remaining.threshold_scale
        return CapturePolicy(await self._skills.gate(), scale, self._health.slowdown)


@asynccontextmanager
async def open_glasses(
    settings: DeviceSettings,
    camera: Callable[[], Camera] | None = None,
    speaker: Speaker | None = None,
    microphone: Microphone | None = None,
) -> AsyncIterator[Glasses]:
    """Open the hardware that the settings name, but for any that is given in its place."""
    async with AsyncExitStack() as stack:
        microphone = microphone or await asyncio.to_thread(open_microphone, settings.microphone)
        if microphone:
            await stack.enter_async_context(aclosing(microphone))
        speaker = speaker or await asyncio.to_thread(open_speaker, settings.speaker)
        await stack.enter_async_context(aclosing(speaker))
        synthesizer = await stack.enter_async_context(aclosing(Synthesizer(settings.conversation)))
        client = await stack.enter_async_context(open_client(settings.bridge))
        camera = camera or partial(open_camera, settings.camera)
        glasses = await asyncio.to_thread(
            Glasses, settings, camera, microphone, speaker, synthesizer, client
        )
        stack.push_async_callback(asyncio.to_thread, glasses.store.database.close)
        stack.callback(glasses.renderer.close)
        stack.push_async_callback(glasses.capture.aclose)
        if (pin := settings.conversation.button_pin) is not None:
            loop, gestures = asyncio.get_running_loop(), GestureDetector(glasses.on_gesture)
            with glasses.faults.spoken():
                button = await asyncio.to_thread(
                    Button, pin, lambda down: loop.call_soon_threadsafe(gestures.moved, down)
                )
                stack.push_async_callback(asyncio.to_thread, button.close)
                if button.down:  # held since the power came on
                    gestures.ignore_this_press()
                    glasses.scanner.request()
        yield glasses
