"""The filter that removes a tool call which a model wrote into its answer as JSON text."""

import re

_KEY = re.compile(r"""["'](\w{1,30})["']\s*:""")
_CALL_KEYS = {"tool", "tool_name", "tool_call", "tool_calls", "function_call", "action_input"}
_NAME_KEYS = {"name", "function", "action", "recipient_name"}
_ARGUMENT_KEYS = {"arguments", "parameters", "params", "args", "input"}
_NAMES_A_FUNCTION = re.compile(r"""["'](?:name|function|action)["']\s*:\s*["'][a-z]+_\w""")
_READS_OUT = re.compile(r"\b(?:says|reads|shows|displays|is written)[\s:,\"\u201c\[]*\Z", re.I)
_CONTEXT_CHARS = 40


class ToolTextFilter:
    """A filter on a stream that holds back each JSON object until it is whole, and drops a call.

    Any other text in braces passes, and so does anything that is introduced as being read out.
    """

    def __init__(self) -> None:
        self._before = ""
        self._object: list[str] = []
        self._depth = 0
        self._has_key = self._in_string = self._escaped = False

    def feed(self, piece: str) -> str:
        return "".join(map(self._read, piece))

    def finish(self) -> str:
        """What is left of an object that was never closed, unless it was becoming a call."""
        return "" if _keys("".join(self._object)) & _NAME_KEYS else self._release()

    def _read(self, character: str) -> str:
        if not self._object and (character != "{" or _READS_OUT.search(self._before)):
            self._before = (self._before + character)[-_CONTEXT_CHARS:]
            return character
        self._object.append(character)
        if len(self._object) > 1 and not self._has_key and not character.isspace():
            if character not in "\"'":
                return self._release()
            self._has_key = True
        if self._in_string:
            self._in_string = self._escaped or character != '"'
            self._escaped = character == "\\" and not self._escaped
        elif character == '"':
            self._in_string = True
        else:
            self._depth += {"{": 1, "}": -1}.get(character, 0)
        return "" if self._depth else self._release()

    def _release(self) -> str:
        text = "".join(self._object)
        self._before, self._object, self._depth, self._has_key = "", [], 0, False
        return " " if _is_call(text) else text


def _keys(text: str) -> set[str]:
    return set(_KEY.findall(text.lower()))


def _is_call(text: str) -> bool:
    keys = _keys(text)
    has_arguments = keys & _NAME_KEYS and keys & _ARGUMENT_KEYS
    return bool(has_arguments or keys & _CALL_KEYS or _NAMES_A_FUNCTION.search(text))
