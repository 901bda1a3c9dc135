"""Read a user's table."""

import re
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

import pandas as pd

from gdalib.datasets import files
from gdalib.datasets.cells import Column, decimal_marks, tidy
from gdalib.datasets.layout import Layout, find_layout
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
    missing, text = _words(missing), _words(text)
    file = files.load(source, encoding, sheet, skip, notes)
    layout = find_layout(file.data, "," if file.is_workbook else sep, header, notes)
    names = layout.names
    if unknown := text - set(names):
        raise ValueError(f"text names {sorted(unknown)}, but the columns are {names}.")

    marks = {decimal} if decimal else _likely_marks(layout)
    table = Parser(layout, marks, missing).parse(file, text, notes)
    table = _without_total(_without_empty_rows(table, notes), notes)

    def locate(j: int, value: str) -> int:
        return next(row.line for row in layout.body(file.data) if tidy(row.cell(j)) == value)

    columns = {}
    for j, name in enumerate(names):
        cells = table[name]
        if cells.dtype.kind == "O":
            column = Column(cells, missing, partial(locate, j))
            cells = column.as_text({""}) if name in text else column.typed(marks, notes)
        if any(layout.header[j : j + 1]) or name in text or not _is_margin(cells, name, layout, notes):
            columns[name] = cells
    table = pd.DataFrame(columns, copy=False)
    table.attrs["notes"] = notes
    files.tell(notes)
    return table


def _words(given: Collection[str]) -> set[str]:
    return set(map(str, [given] if isinstance(given, str | int | float) else given))


def _likely_marks(layout: Layout) -> set[str]:
    """Return the decimal marks that the first rows prove. With no proof, 1.234 has a decimal point."""
    cells = {cell.strip() for row in layout.sample for cell in row.cells[:100]}
    marks = decimal_marks(cells)
    if layout.sep == "," or not marks:
        pointed = any(re.fullmatch(r"-?[0-9]*\.[0-9]+", cell) for cell in cells)
        return {"."} if pointed and layout.sep != ";" else marks - {","}
    return marks


def _is_margin(cells: pd.Series, name: str, layout: Layout, notes: list[str]) -> bool:
    """Say whether a column with no name is empty, or holds only a few slips of the keyboard."""
    if (filled := cells.count()) > (len(cells) / 100 if layout.header else 0):
        return False
    if filled:
        notes.append(
            f"Left out the unnamed {name}, empty in all rows but {filled}. text=[{name!r}] keeps it."
        )
    return True


def _without_empty_rows(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    empty = table
    for name in sorted(table, key=lambda name: table[name].dtype.kind == "O"):
        cells = empty[name]
        empty = empty[cells.str.strip() == "" if cells.dtype.kind == "O" else cells.isna()]
        if empty.empty:
            return table
    table = table.drop(index=empty.index).reset_index(drop=True)
    numbers = table.select_dtypes("number")
    if numbers.size:  # there, an empty cell and NA look alike, and either turns whole numbers into floats
        notes.append(f"Left out the rows that hold no value at all: {len(empty):,}.")
    return table.astype({name: "int64" for name in numbers if (numbers[name] % 1 == 0).all()})


def _without_total(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A spreadsheet's last row may be a sum of the others, and no example."""
    if table.empty:
        raise ValueError("The file has a header but no rows.")
    first = table.iloc[:, 0]
    word = str(first.iloc[-1])
    if re.fullmatch(r"(grand )?totals?:?", word.strip(), re.I) and (first == word).sum() == 1 < len(table):
        notes.append(f"Left out the last row, {word!r}, as a sum of the others.")
        return table.iloc[:-1]
    return table
