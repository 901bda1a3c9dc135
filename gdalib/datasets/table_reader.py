"""Read a user's table."""

import csv
import re
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

import pandas as pd

from gdalib.datasets import files
from gdalib.datasets.cells import Column, decimal_marks, tidy
from gdalib.datasets.layout import Layout, StrayQuote, find_layout
from gdalib.datasets.parsing import Parser


def read_table(
    source: Any,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | bool | None = None,
    skip: Iterable[int] = (),
    missing: Collection[str] = (),
    text: Collection[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a text table or an Excel workbook, from a path, an open file or an upload.

    What is broken or ambiguous raises a ValueError that names the line and the option that settles it. What
    is left out or assumed gives a ReadWarning, and is listed in the table's `attrs["notes"]`.

    sep: the character between cells, or " " for any run of spaces.
    decimal: "." or ",", for numbers such as 1,234 that could be read both ways.
    header: the line that has the names, counted from 1, or False if there is none.
    skip: lines to leave out, counted from 1.
    missing: more words that stand for a missing value.
    text: columns to keep as text.
    sheet: the name of a workbook's sheet.
    encoding: for text that is not UTF-8, UTF-16 or Windows-1252.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', but it is {decimal!r}.")
    notes: list[str] = []
    file = files.load(source, encoding, sheet, skip, notes)
    options = ("," if file.is_workbook else sep, decimal, header, _words(missing), _words(text))
    try:
        table = _table(file, *options, notes.copy())
    except StrayQuote:
        notes.append("Kept every quote as typed, since some would swallow rows.")
        table = _table(file._replace(quoting=csv.QUOTE_NONE), *options, notes)
    files.tell(table.attrs["notes"])
    return table


def _table(
    file: files.File,
    sep: str | None,
    decimal: str | None,
    header: int | bool | None,
    missing: set[str],
    text: set[str],
    notes: list[str],
) -> pd.DataFrame:
    layout = find_layout(file, sep, header, notes)
    names = layout.names
    if unknown := text - set(names):
        raise ValueError(f"text names {sorted(unknown)}, but the columns are {names}.")

    first_cells = {cell.strip() for row in layout.sample for cell in row.cells[:100]}
    marks = {decimal} if decimal else _likely_marks(first_cells, layout.sep)
    parsed = Parser(layout, marks, missing).parse(file, text, notes)
    if not marks:
        later = (
            cells.values for cells in parsed.values() if isinstance(cells, Column) and not cells.is_wordy
        )
        marks = _likely_marks(set().union(*later), layout.sep)

    def locate(j: int, value: str) -> int:
        return next(row.line for row in layout.body(file) if tidy(row.cell(j)) == value)

    columns = {}
    for j, (name, cells) in enumerate(parsed.items()):
        if isinstance(cells, Column):
            cells = cells.as_text({""}) if name in text else cells.typed(marks, partial(locate, j), notes)
        if any(layout.header[j : j + 1]) or name in text or not _is_margin(cells, name, layout, notes):
            columns[name] = cells
    table = pd.DataFrame(columns, copy=False)
    table.attrs["notes"] = notes
    return table


def _words(given: Collection[str]) -> set[str]:
    return set(map(str, [given] if isinstance(given, str | int | float) else given))


def _likely_marks(cells: set[str], sep: str) -> set[str]:
    """Return the decimal marks that the cells prove. With no proof, 1.234 has a decimal point."""
    marks = decimal_marks(cells)
    if not marks and sep != ";" and any(re.fullmatch(r"-?[0-9]*\.[0-9]+", cell) for cell in cells):
        return {"."}
    return marks - {","} if sep == "," else marks  # between commas, "1,5" may be a list


def _is_margin(cells: pd.Series, name: str, layout: Layout, notes: list[str]) -> bool:
    """Say whether a column with no name is empty, or holds only a few slips of the keyboard."""
    if (filled := cells.count()) > (len(cells) / 100 if layout.header else 0):
        return False
    if filled:
        notes.append(
            f"Left out the unnamed {name}, empty in all rows but {filled}. text=[{name!r}] keeps it."
        )
    return True
