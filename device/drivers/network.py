"""The check of whether the link in use is paid for by the byte."""

from device.system.programs import output_of

_MANAGER = "org.freedesktop.NetworkManager"
_FREE = ("u 2", "u 4")  # NetworkManager's "no" and "guess: no"


async def is_metered() -> bool:
    """Whether the link is metered. If NetworkManager does not say, it is taken to be."""
    path = "/" + _MANAGER.replace(".", "/")
    answer = await output_of("busctl", "get-property", _MANAGER, path, _MANAGER, "Metered")
    return answer not in _FREE
