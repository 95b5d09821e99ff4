"""What the glasses know of the wearer's standing watches, which the bridge keeps and checks."""

from collections.abc import Callable

from device.system.faults import FaultReporter
from device.voice.preferences import Preferences
from saccade import wire
from saccade.errors import SaccadeError

_NO_DATA = SaccadeError(
    "the data budget holds keyframes back, so standing watches are not checked",
    "Your data budget is used up for now, so I can't watch for things until it allows more.",
)


class WatchStatus:
    """The part that notes from each receipt whether anything is watched for.

    It calls `on_change` when that has changed, and when there is a new watch.
    """

    def __init__(
        self, preferences: Preferences, faults: FaultReporter, on_change: Callable[[], None]
    ) -> None:
        self._preferences, self._faults, self._on_change = preferences, faults, on_change
        self._newest: str | None = None

    def on_receipt(self, receipt: wire.Receipt) -> None:
        newest, preferences = receipt.newest_watch, self._preferences
        if (newest, bool(newest)) != (self._newest, preferences.has_watches):
            self._newest, preferences.has_watches = newest, bool(newest)
            self._on_change()

    def on_budget(self, is_spent: bool) -> None:
        if is_spent and self._preferences.has_watches:
            self._faults.report("watching for things", _NO_DATA)
        else:
            self._faults.clear("watching for things")
