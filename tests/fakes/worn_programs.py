"""A bridge and a device as programs, with real speech into PortAudio and the real transcriber."""

import json
import re
import time

import tomli_w

from saccade import sound
from tests.fakes.asker import spoken
from tests.support import SAMPLE, free_port, invoke, wait_until

_SAID = re.compile(r"^(?:Answer|Ringing|Announcement): (.*)", re.M)


class Programs:
    """It needs the `pulseaudio` fixture. `said` is what the device has logged that it says."""

    def __init__(self, folder, start, video=SAMPLE / "scene.mp4"):
        self.folder, self.start, self.port = folder, start, free_port()
        self.data, self.url = folder / "bridge", f"http://127.0.0.1:{self.port}"
        settings = {
            "bridge": {"url": self.url, "token": self.pair("ada")},
            "camera": {"file": str(video)},
            "microphone": {"device": "pulse"},
            "speaker": {"device": "pulse"},
            "conversation": {"follow_up_s": 0},
        }
        (folder / "device.toml").write_text(tomli_w.dumps(settings))

    def pair(self, *arguments):
        paired = invoke("saccade-bridge", "pair", *arguments, "--data", self.data, "--json")
        return json.loads(paired.stdout)["token"]

    def start_bridge(self, **tables):
        (self.data / "bridge.toml").write_text(tomli_w.dumps(tables))
        self.bridge = self.start(
            "saccade-bridge", "serve", "--data", self.data, "--port", self.port
        )
        wait_until(lambda: "Listening" in self.bridge.log.read_text() or self.bridge.poll(), 400)

    def start_device(self, ready="Skill bank"):
        self.device = self.start("saccade-device", "run", "--config", self.folder / "device.toml")
        wait_until(lambda: ready in self.device.log.read_text())

    @property
    def said(self):
        return _SAID.findall(self.device.log.read_text())

    def say(self, words, until="."):
        """Return the reply, as soon as it has `until` in it. `replied_at` is when that was."""
        before, path = len(self.said), self.folder / "words.wav"
        path.write_bytes(sound.to_wav(spoken(words)))
        playing = self.start("paplay", "--device=room", path)
        wait_until(lambda: until in " ".join(self.said[before:]))
        self.replied_at = time.monotonic()
        playing.wait(30)
        return " ".join(self.said[before:])
