"""The form of the bridge's tokens. That of a pair of glasses says whose they are.

So the glasses know of a new wearer as they start, before they record or send anything.
"""

import hashlib
import re
import secrets

_TAGGED = re.compile("sac_([0-9a-f]{16})([0-9a-f]{48})([0-9a-f]{8})")


def wearer_tag(wearer: str) -> str:
    """A wearer's name as glasses know it. It is the same on a bridge that has been rebuilt."""
    return _digest(f"wearer {wearer}")[:16]


def new_token(wearer: str | None = None) -> str:
    """A token of 192 random bits, with the tag of a `wearer` if one is given."""
    secret = secrets.token_hex(24)
    if wearer is None:
        return f"sac_{secret}"
    tagged = wearer_tag(wearer) + secret
    return f"sac_{tagged}{_digest(tagged)[:8]}"


def tag_in(token: str) -> str | None:
    """The wearer's tag in a token. A mistyped token has none, so it names no other wearer."""
    if (found := _TAGGED.fullmatch(token)) and _digest(found[1] + found[2]).startswith(found[3]):
        return found[1]
    return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
