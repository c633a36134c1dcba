"""Lines of CSV in which a spreadsheet takes no text for a formula."""

import csv
import io
from collections.abc import Sequence

#: As the csv module writes it.
LINE_END = "\r\n"
_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_line(row: Sequence[object], path_index: int = 0) -> str:
    """One of the cells is a path."""
    cells = list(row)
    may_split = False
    for index, cell in enumerate(cells):
        if not isinstance(cell, str):
            continue
        if cell.lstrip().startswith(_FORMULA_STARTS):
            prefix = "./" if index == path_index else "'"  # the path still opens its file
            cells[index] = prefix + cell
        # Where the spreadsheet splits on semicolons or tabs, those would start a new cell.
        if ";" in cell or "\t" in cell:
            may_split = True
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC if may_split else csv.QUOTE_MINIMAL).writerow(cells)
    return line.getvalue()
