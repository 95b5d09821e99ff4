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
    """`moved` is told whether it is down now, from another thread."""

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
    """Tells those nearby that the camera is running."""

    def __init__(self, pin: int) -> None:
        self._light = _claim("light", pin, lambda gpio: gpio.LED(pin))

    def show(self, lit: bool) -> None:
        if not self._light.closed:  # a camera that hung may be closed later than its light
            self._light.value = lit

    def close(self) -> None:
        self._light.close()
