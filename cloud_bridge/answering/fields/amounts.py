"""Amounts of money, as receipts and bills in different countries print them."""

import re
from dataclasses import dataclass
from decimal import Decimal

CURRENCY = (
    r"(?:(?<![A-Za-z])(?:US|CA?|AU?|NZ|S|HK|R)\$|[$\u00a3\u20ac\u00a5\uffe5\u20b9\u20a9\u20b1\u5186]"
    r"|(?<![A-Za-z])(?:RM|Rs\.?|Rp\.?|kr\.?|z\u0142|K\u010d|USD|EUR|GBP|CHF|CAD|AUD|NZD|SGD|MYR|INR"
    r"|JPY|CNY|SEK|NOK|DKK|PLN|AED|ZAR|MXN|PHP|THB|DH)(?![A-Za-z]))"
)
_AMOUNT = re.compile(
    rf"(?:(?<![\w-])(?P<minus>-))?(?:(?P<before>{CURRENCY})\s{{0,2}}(?P<inner_minus>-)?)?"
    r"(?<![\d/])(?<!\d[.,:-])(?:"
    r"(?P<decimal>(?:\d{1,3}(?:[,.']\d{2,3}){0,3}[,.']\d{3}|\d{1,3}(?: \d{3}){1,3}(?=,)|\d{1,9})"
    r"(?:[.,]|\. )\d\d|(?<![\w.])\.\d\d)"
    r"|(?P<whole>\d{1,3}(?:[,.']\d{2,3}){0,3}[,.']\d{3}|\d{1,7}))"
    r"(?![.,/:-]?\d| ?%|(?i:\s?(?:kg|g|ml|l|oz|lb|kwh|[ap]m)\b))"
    rf"(?: ?(?P<after>{CURRENCY})(?! ?\d))?(?P<credit>-(?!\S)| ?CR\b)?"
)


@dataclass(frozen=True)
class Amount:
    """A figure as it is `printed`, and its place in the line.

    It is `bare` if it has neither cents nor a currency, so that it may be a count or a code.
    """

    value: Decimal
    printed: str
    start: int
    end: int
    bare: bool


def amounts_in(text: str) -> list[Amount]:
    found = []
    for match in _AMOUNT.finditer(text):
        digits = re.sub(r"\D", "", match["decimal"] or match["whole"])
        value = Decimal(digits).scaleb(-2 if match["decimal"] else 0)
        negative = match["minus"] or match["inner_minus"] or match["credit"]
        bare = not (match["decimal"] or match["before"] or match["after"])
        printed = " ".join(re.sub(r"(?<=\d\.) ", "", match[0]).split())
        found.append(Amount(-value if negative else value, printed, *match.span(), bare))
    return found
