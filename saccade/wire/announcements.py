"""The messages of the socket over which the bridge has the glasses speak outside a turn."""

from typing import Annotated, Literal

from pydantic import RootModel

from saccade.wire.base import Id, Message, Text, Unknown, by_kind

ANNOUNCEMENTS_ROUTE = "/v1/listen"
PING_S = 50  # nginx drops a connection that has been idle for 60 s, and carriers at about 150 s


class Ready(Message):
    """A device's request for the next announcement. It names any that it has just `spoken`."""

    kind: Literal["ready"] = "ready"
    spoken: Id | None = None


class Announcement(Message):
    """Words to be spoken at once or not at all. If they are not, the next Ready gets them anew."""

    kind: Literal["announcement"] = "announcement"
    id: Id
    text: Text


class FromListener(RootModel[Annotated[Ready | Unknown, *by_kind(Ready)]]):
    """Any message that a device sends on this socket."""


class ToListener(RootModel[Annotated[Announcement | Unknown, *by_kind(Announcement)]]):
    """Any message that the bridge sends on this socket."""
