"""A push button and a light, each between a GPIO pin and ground."""

import warnings
from collections.abc import Callable
from typing import Any

from saccade.errors import SaccadeError


def _claim(part: str, pin: int, make: Callable[[Any], Any]) -> Any:
    spoken = f"The {part} is not working."
    try:
        import gpiozero
    except ImportError as error:
        raise SaccadeError(
            f"the {part} needs python3-gpiozero and python3-lgpio from apt", spoken
        ) from error
    try:
        with warnings.catch_warnings(action="ignore"):  # one for each driver that it tries
            return make(gpiozero)
    except Exception as error:  # each pin driver has exceptions of its own
        raise SaccadeError(
            f"cannot use GPIO {pin} for the {part} ({error}): choose a free pin, "
            "and run as a member of the gpio group",
            spoken,
        ) from error


class Button:
    """A push button, which calls `moved` from another thread with whether it is now down."""

    def __init__(self, pin: int, moved: Callable[[bool], object]) -> None:
        self._button = _claim("button", pin, lambda gpio: gpio.Button(pin, bounce_time=0.05))
        self._button.when_pressed = lambda: moved(True)
        self._button.when_released = lambda: moved(False)

    @property
    def down(self) -> bool:
        return bool(self._button.is_pressed)

    def close(self) -> None:
        self._button.close()


class Light:
    """A light that tells those nearby that the camera is running. With no pin it does nothing."""

    def __init__(self, pin: int | None) -> None:
        self._light = None if pin is None else _claim("light", pin, lambda gpio: gpio.LED(pin))

    def show(self, lit: bool) -> None:
        if self._light and not self._light.closed:  # a hung camera may be closed after its light
            self._light.value = lit

    def close(self) -> None:
        if self._light:
            self._light.close()
