"""The cleaning of text before it is put into the spoken form: markup, emoji and odd characters."""

import re
import unicodedata

from cloud_bridge.answering.speech.words import SYMBOLS

_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"!?\[([^\[\]]{1,200})\]\([^()\s]{1,300}\)", r"\1"),
        (r"</?(?:b|i|u|p|em|strong|br|li|ul|ol|code|span|div|h\d) ?/?>", " "),
        (r"~~([^~]{1,200})~~", r"\1, crossed out,"),
        (r"\\[dt]?frac\{(\d{1,2})\}\{(\d{1,3})\}", " \\1\u2044\\2"),
        (r"\\[()\[\]]|\\(?=[$%#&*_])|`|\*\*", ""),
        (r"(?<![\w*])\*(?=\S)([^*]{1,200})\*(?!\d)", r"\1"),
        (r"(?<!\w)_{1,2}([^_]{1,200})_{1,2}(?!\w)", r"\1"),
        (r"^ ?(?:#{1,6}|[*\u2022]|>(?! ?\d)) ", ""),
        (r"(?<!\S)\[[xX]\](?!\S)", "\u2611"),
        (r"(?<!\S)\[ \](?!\S)", "\u2610"),
        (r"^ ?\| ?| ?\| ?$", ""),
        (r" ?[|\u2022] ?", ", "),
        # Thousands in the continental ways, where nothing else can be meant: 1 000 and 1.234,56.
        (r"(?<!\d )(?<![\d.,+-])([1-9]\d{0,2}) (000)\b(?! \d)", r"\1,\2"),
        (r"(?<![\d.,])(\d{1,3})\.(\d{3}),(\d\d)\b", r"\1,\2.\3"),
        (r"\.\.\.", "\u2026"),
        # A voice keeps its pitch up at a comma, so a cut sentence does not sound whole.
        (r"\u2026$", ","),
    )
]
_EMOJI_MODIFIERS = re.compile(r"[\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")


def plain_text(text: str) -> str:
    """Text on one line, without markup or emoji, and with one way to write each number."""
    text = " ".join("".join(map(_plain, _EMOJI_MODIFIERS.sub("", text))).split())
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def _plain(character: str) -> str:
    if character.isascii() or character in SYMBOLS:
        return character
    category, form = unicodedata.category(character), unicodedata.decomposition(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    if form.startswith("<fraction>"):  # the space keeps one and a half from becoming 11/2
        return " " + unicodedata.normalize("NFKC", character)
    if form.startswith(("<wide>", "<square>", "<circle>")):
        return unicodedata.normalize("NFKC", character)
    if category == "Cf":
        return ""
    return " " if category in ("So", "Cs", "Co", "Cn") else character
