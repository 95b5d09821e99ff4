"""The filter that removes a tool call which a model wrote into its answer as JSON or as Python."""

import re

_KEY = re.compile(r"""["'](\w{1,30})["']\s*:""")
_CALL_KEYS = {"tool", "tool_name", "tool_call", "tool_calls", "function_call", "action_input"}
_NAME_KEYS = {"name", "function", "action", "recipient_name"}
_ARGUMENT_KEYS = {"arguments", "parameters", "params", "args", "input"}
_NAMES_A_FUNCTION = re.compile(r"""["'](?:name|function|action)["']\s*:\s*["'][a-z]+_\w""")
_READS_OUT = re.compile(r"\b(?:says|reads|shows|displays|is written)[\s:,\"\u201c\[]*\Z", re.I)
_CONTEXT_CHARS = 40

_OPENING = r"[ \t]*(?:[-*] )?[`\[]{0,3}"
_MAY_BE_A_NAME = re.compile(rf"[ \t]*[-*]|{_OPENING}(?:[a-z](?:\w|\.(?!\.))*)?")
_OPENS_BRACKET = re.compile(rf"{_OPENING}[a-z][\w.]*\(")
# "tablet(s)" and "f(x)" are no calls: one has an underscore, a keyword argument or no argument.
_PYTHON_CALL = re.compile(
    rf"{_OPENING}(?:print\()?(?=[a-z])[\w.]*(?:_[\w.]*\(|\(\s*(?:\)|\w+ ?=|\{{))"
)
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_INTRODUCES_TEXT = re.compile(
    r"\b(?:says|reads|shows|displays|written|code|text|screen)\b[^.!?\n]*:[\s*]*\Z", re.I
)
_INTRODUCTION_CHARS = 120
_MAX_CALL_CHARS = 1000


class ToolTextFilter:
    """A filter on a stream that drops tool calls, unless they are being read out."""

    def __init__(self) -> None:
        self._python, self._json = _PythonCallFilter(), _JsonCallFilter()

    def feed(self, piece: str) -> str:
        return self._json.feed(self._python.feed(piece))

    def finish(self) -> str:
        return self._json.feed(self._python.finish()) + self._json.finish()


class _PythonCallFilter:
    """A filter that holds back a line which begins like `name(`, and drops it if it is only a call.

    After a line that introduces text being read out, everything passes.
    """

    def __init__(self) -> None:
        self._before = self._held = ""
        self._holding, self._reading_out = True, False

    def feed(self, piece: str) -> str:
        return "".join(map(self._read, piece))

    def finish(self) -> str:
        """What is held, unless it is a call or was becoming one."""
        code = _STRING.sub("", self._held).rstrip("`];. \t\r\n")
        if _PYTHON_CALL.match(self._held) and (code.endswith(")") or self._is_open()):
            self._held = ""
        return self._release()

    def _read(self, character: str) -> str:
        if self._held.endswith("\n") and character.isupper():  # prose after an unclosed call
            return self.finish() + self._read(character)
        self._held += character
        if self._holding and len(self._held) < _MAX_CALL_CHARS:
            if _OPENS_BRACKET.match(self._held):
                return self.finish() if character == "\n" and not self._is_open() else ""
            if _MAY_BE_A_NAME.fullmatch(self._held):
                return ""
        return self._release()

    def _is_open(self) -> bool:
        code = _STRING.sub("", self._held)
        return code.count("(") > code.count(")")

    def _release(self) -> str:
        text, self._held = self._held, ""
        self._before = (self._before + text)[-_INTRODUCTION_CHARS:]
        if text.endswith("\n") and (
            _READS_OUT.search(self._before) or _INTRODUCES_TEXT.search(self._before)
        ):
            self._reading_out = True
        self._holding = text[-1:] in ("", "\n") and not self._reading_out
        return text


class _JsonCallFilter:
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
