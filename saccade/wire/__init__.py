"""Version 1 of the messages between a device and the bridge, sent as MessagePack.

A reader skips the keys and the kinds of message that it does not know, so a later release may add
some.
"""

from saccade.wire.announcements import *
from saccade.wire.base import *
from saccade.wire.conversation import *
from saccade.wire.records import *
from saccade.wire.releases import *
from saccade.wire.reminders import *
from saccade.wire.uploads import *
