"""The audio drivers: microphones and speakers, real or files, speech synthesis and tones."""

from device.drivers.audio.base import Microphone, Speaker
from device.drivers.audio.files import FileMicrophone, FileSpeaker, NoSpeaker
from device.drivers.audio.portaudio import PortAudioMicrophone, PortAudioSpeaker
from device.settings import SoundSettings


def open_microphone(settings: SoundSettings) -> Microphone | None:
    if settings.file:
        return FileMicrophone(settings.file)
    return None if settings.off else PortAudioMicrophone(settings.device, settings.gain)


def open_speaker(settings: SoundSettings) -> Speaker:
    if settings.file:
        return FileSpeaker(settings.file)
    return NoSpeaker() if settings.off else PortAudioSpeaker(settings.device, settings.gain)
