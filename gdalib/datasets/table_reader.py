"""Read a user's table. pandas parses it; this file tells pandas how, and checks what comes back."""

import io
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from gdalib.datasets import files
from gdalib.datasets.cells import CODE, NUMBER_GAPS, Column, decimal_marks, tidy
from gdalib.datasets.layout import Layout, find_layout, strays

SMALL_BYTES = 10**6  # in a larger file, pandas alone converts the columns that start with plain numbers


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
    data, is_workbook = files.load(source, encoding, sheet, skip, notes)
    layout = find_layout(data, "," if is_workbook else sep, header, notes)
    names = files.column_names(layout.header, layout.width)
    if unknown := text - set(names):
        raise ValueError(f"text names {sorted(unknown)}, but the columns are {names}.")

    marks = {decimal} if decimal else _likely_marks(layout)
    plain = set(_plain_columns(layout, names, marks, missing)) - text if len(data) > SMALL_BYTES else set()
    parse = partial(_parse, layout=layout, names=names, decimal=max(marks or "."), missing=missing)
    table = _parse_checked(data, layout, parse, plain, notes)

    def locate(name: str, value: str) -> int:
        j = names.index(name)
        return next(row.line for row in layout.body(data) if tidy("".join(row.cells[j : j + 1])) == value)

    for name in names:
        if table[name].dtype == object:
            column = Column(table[name], missing, partial(locate, name))
            table[name] = column.as_text({""}) if name in text else column.typed(marks, notes)
    for j, name in enumerate(names):
        filled = table[name].count() if not any(layout.header[j : j + 1]) and name not in text else None
        if filled is not None and filled <= (len(table) / 100 if layout.header else 0):
            del table[name]
            if filled:
                notes.append(
                    f"Left out the unnamed {name}, empty in all rows but {filled}. Pass text=[{name!r}] to keep it."
                )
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


def _plain_columns(layout: Layout, names: list[str], marks: set[str], missing: set[str]) -> Iterable[str]:
    """Yield the columns whose first rows are numbers that can be read only one way."""
    fraction = rf"(?:[{max(marks)}][0-9]*)?" if len(marks) == 1 else ""
    plain = re.compile(rf"[-+]?(?!0[0-9])[0-9]*{fraction}(?:[eE][-+]?[0-9]+)?")
    gaps = NUMBER_GAPS | missing
    for j, name in enumerate(names[: layout.least]):
        cells = {"".join(row.cells[j : j + 1]).strip() for row in layout.sample} - gaps
        if all(map(plain.fullmatch, cells)) and not any(map(CODE.fullmatch, cells)):
            yield name


def _body(data: bytes, layout: Layout) -> io.BytesIO:
    body = io.BytesIO(data)
    for _ in range(layout.first_line - 1):
        body.readline()
    return body


def _parse(
    data: bytes,
    plain: set[str],
    layout: Layout,
    names: list[str],
    decimal: str,
    missing: set[str],
    **more: Any,
) -> pd.DataFrame:
    """Have pandas read the rows: the `plain` columns as numbers, and the others as they are typed."""
    return pd.read_csv(
        _body(data, layout),
        sep=r"\s+" if layout.sep == " " else layout.sep,
        decimal=decimal,
        header=None,
        names=names,
        dtype={name: object for name in names if name not in plain},
        na_values={name: NUMBER_GAPS | missing for name in plain},
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
        **more,
    )


def _parse_checked(
    data: bytes, layout: Layout, parse: Callable[..., pd.DataFrame], plain: set[str], notes: list[str]
) -> pd.DataFrame:
    """Parse the file. The rows are checked one by one, unless it is large and passes the quick checks."""
    table, any_length = None, {"usecols": range(layout.width), "index_col": False}
    if len(data) > SMALL_BYTES and len(layout.sample[0].cells) == layout.width:
        with suppress(pd.errors.ParserError):  # a row that is too long, or a quote that is never closed
            table = parse(data, plain)
    if table is None or not _regular(data, layout, table):
        data = files.without_lines(data, strays(data, layout, notes))
        try:
            table = parse(data, plain, **any_length)
        except pd.errors.ParserError as error:
            *_, last = layout.body(data)
            raise files.unclosed_quote(last.line) from error
    if doubtful := {
        name for j, name in enumerate(table) if name in plain and _doubtful(table[name], layout, j)
    }:
        table = parse(data, plain - doubtful, **any_length)
    return _without_total(_without_empty_rows(table, notes), notes)


def _regular(data: bytes, layout: Layout, table: pd.DataFrame) -> bool:
    """Check that no row is short (pandas pads those), none spans lines, and the header comes only once."""
    body = _body(data, layout)
    start = body.tell()
    if layout.header and layout.header[layout.least - 1] in map(
        str.strip, _texts(table.iloc[:, layout.least - 1])
    ):
        return False
    if b'"' in data and data.count(b"\n", start) - data.endswith(b"\n") >= len(table):
        return False
    last = table.iloc[:, -1]
    if not (last == "" if last.dtype == object else last.isna()).any():
        return True
    sep = layout.sep.encode()
    skeleton = body.read().translate(None, bytes(set(range(256)) - set(sep + b'"')))
    outside_quotes = re.sub(b'"[^"]*"', b"", skeleton.replace(b'""', b""))
    return sep != b" " and outside_quotes.count(sep) == len(table) * (layout.width - 1)


def _texts(column: pd.Series) -> list[str]:
    return [] if column.dtype.kind in "biuf" else [str(cell) for cell in column.unique()]


def _doubtful(column: pd.Series, layout: Layout, j: int) -> bool:
    """Say whether a column that began with plain numbers may hold something else further down."""
    if column.dtype.kind not in "if":
        return True
    low, high = column.min(), column.max()
    first = {row.cells[j].strip() for row in layout.sample} - NUMBER_GAPS
    # Codes of one length, such as postcodes, show a leading zero by coming out shorter.
    length, *others = {len(cell) if cell.isdigit() else 0 for cell in first} or {0}
    return max(-low, high) >= 1e15 or (length > 2 and not others and low < 10 ** (length - 1))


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


def _without_empty_rows(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    empty = table
    for name in sorted(table, key=lambda name: table[name].dtype == object):
        cells = empty[name]
        empty = empty[cells.str.strip() == "" if cells.dtype == object else cells.isna()]
        if empty.empty:
            return table
    if (table.dtypes != "object").any():  # there, an empty cell and NA look alike
        notes.append(f"Left out {len(empty):,} rows that hold no value at all.")
    return table.drop(index=empty.index).reset_index(drop=True)
