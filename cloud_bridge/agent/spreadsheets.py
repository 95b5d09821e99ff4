"""The filter that keeps a model's text from becoming a formula in a CSV file."""

import csv
import io
import re
from collections.abc import Collection

from saccade.errors import SaccadeError

_AMOUNT = r"[\d .,()%-]*(?:[A-Z]{3})?"  # such as -4.50 EUR, or a telephone number
_FORMULA = re.compile(rf"\s*(?:[=@]|[+-](?!{_AMOUNT}$))")


def without_formulas(text: str, own: Collection[str]) -> str:
    """Escape the cells that would be formulas.

    Safe rows and the file's `own` lines stay as typed.
    """
    lines = io.StringIO(text).readlines()
    separator = max(",;\t", key=lambda each: sum(line.count(each) for line in lines[:1]))
    reader, inert, start = csv.reader(lines, delimiter=separator), io.StringIO(), 0
    try:
        for row in reader:
            typed, start = "".join(lines[start : reader.line_num]), reader.line_num
            cells = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in row]
            if cells == row or typed.rstrip("\n") in own:
                inert.write(typed)
            else:
                csv.writer(inert, delimiter=separator, lineterminator="\n").writerow(cells)
    except csv.Error as error:
        raise SaccadeError(f"that is not valid CSV: {error}") from error
    return inert.getvalue()
