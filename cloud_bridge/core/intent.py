"""The records of what a wearer meant, and of the conversation that it was said in."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "privacy", "command", "clock", "reminder", "files", "home", "feedback", "remember", "ask"
]

Topic = Literal[
    "read",  # speak a text word for word
    "text",  # a question that print answers
    "product",
    "code",  # a barcode or a QR code
    "identify",  # what a held thing is
    "find",  # where a thing is or was
    "guide",  # lead the wearer to a thing
    "scene",  # what a small vision model is fit for
    "count",
    "summary",  # of a day, or a part of one
    "continue",  # this and the next three move in a long reading
    "back",
    "restart",
    "spell",
    "other",
]
"""What a question is about, which decides who answers it."""

Permission = Literal["read", "add", "change"]
"""What the agent may do unasked: look at the files; add to them; alter and delete as well."""

Awaited = Literal["length", "confirmation", "details", "answer", "time"]
"""What the glasses have just asked for: the length of an erasure, a yes or no to a change, more
about a request for the agent, the right answer, or the time at which to ring."""


@dataclass(frozen=True)
class Intent:
    """What a wearer meant by one turn: its `kind`, the `name` of what it asks for, and its slots.

    `text` is the wearer's own words for a fact, a right answer, a place or a request. `question` is
    what followed some feedback. An erasure has its `seconds` if they were said, and may also
    `pause`. A request for the agent has a `permission`, and `corrects` its last work. An intent is
    `exact` unless the classifier chose it.
    """

    kind: Kind
    name: str = ""
    text: str = ""
    question: str = ""
    seconds: float | None = None
    pause: bool = False
    permission: Permission | None = None
    corrects: bool = False
    exact: bool = True


@dataclass(frozen=True)
class Subject:
    """What a question is about: its `topic`, and whether that was seen in the `past`.

    `thing` is what to find, be guided to or spell, in lower case and without "my" or "the". It is
    empty if none was named, as in "where is it?". One that `may_need_tools` could also be a
    request about files, privacy or the time.
    """

    topic: Topic
    thing: str = ""
    past: bool = False
    may_need_tools: bool = False


@dataclass(frozen=True)
class DialogueState:
    """What the last turn left open. By default it was an ordinary answer.

    If it was a request for the agent, it had a `permission`, and may have `changed` files. If it
    has `just_set` a reminder or a standing watch, "cancel that" is about that. If it has
    `just_named` a reminder, which may have fitted several, "the pasta one" says which. If the
    glasses have spoken unasked since, the turn is `interrupted`, and "okay" is about that. If it
    was just `about_the_home`, so is "turn it off".
    """

    awaited: Awaited | None = None
    permission: Permission | None = None
    changed: bool = False
    just_set: Literal["reminder", "watch"] | None = None
    interrupted: bool = False
    just_named: bool = False
    about_the_home: bool = False
