"""Read a user's table."""

import csv
import re
from collections.abc import Collection, Iterable
from itertools import chain, islice, pairwise
from typing import Any

import pandas as pd

from gdalib.datasets.readers import files, layout
from gdalib.datasets.readers.cells import Row, cite, filled, is_number, is_word, tidy
from gdalib.datasets.readers.column import Column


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
    """Read a text table, an Excel workbook or an ARFF file, from a path, an open file or an upload.

    What is broken or ambiguous raises a ValueError that names the line and the option that settles it. What
    is left out or assumed gives a ReadWarning, and is listed in the table's `attrs["notes"]`.
    docs/data.md explains each option. Lines count from 1.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', but it is {decimal!r}.")
    notes: list[str] = []
    missing, text = ({*map(str, [v] if isinstance(v, str | int | float) else v)} for v in (missing, text))
    rows = layout.Rows(*files.load(source, encoding, sheet, skip, notes), sep)
    if rows.sep == "\t" and any('"' in line for line in rows.lines) and rows.quotes_are_typed():
        rows.dialect["quoting"] = csv.QUOTE_NONE
        notes.append("Kept every quote as typed, since they do not wrap cells as in a CSV file.")
    top, body = layout.split_header(rows, header, notes)
    sample = list(islice(body, layout.SAMPLE_ROWS))
    titled = header is None and not top and sample[0][0] > 1
    if titled and rows.sep == "," and all(cells[1:] and is_number(",".join(cells)) for _, cells in sample):
        raise ValueError(f"Line {sample[0][0]} may be one number (pass sep=';') or two (pass skip=[1]).")
    if top and len(top) == layout.usual_width(sample) - 1 and _has_row_names(sample, len(top)):
        notes.append("The header is one name short, so the first column is taken to hold row names.")
        top.insert(0, "")
    names = layout.column_names(top, len(top) or layout.usual_width(sample))
    if unknown := text - set(names):
        raise ValueError(f"text names {sorted(unknown)}, but the columns are {names}.")
    lines, cells = _by_column(chain(sample, body), top, len(names), notes)
    columns = [Column(name, cells.pop(0), lines, missing) for name in names]
    marks = {decimal} if decimal else _decimal_marks(columns, rows.sep)
    typed = {}
    for name, column in zip(names, columns, strict=True):
        values = column.as_text({""}) if name in text else column.typed(marks, notes)
        slips = len(values) / 100 + (len(values) >= 10) if top else 0
        if name in top or name in text or (n := values.count()) > slips:
            typed[name] = values
        elif n:
            notes.append(f"Left out the unnamed {name}, empty in all rows but {n}. text=[{name!r}] keeps it.")
    table = pd.DataFrame(typed, copy=False)
    table.attrs["notes"] = notes
    files.warn(notes)
    return table


def _has_row_names(sample: list[Row], named: int) -> bool:
    """R writes no name for its column of row names."""
    firsts = [cells[0] for _, cells in sample if filled(cells[named:])]
    counted = all(map(str.isdecimal, firsts)) and sorted(firsts, key=int) == firsts
    return len(set(firsts)) == len(firsts) > len(sample) / 2 and (counted or all(map(is_word, firsts)))


def _by_column(body: Iterable[Row], top: list[str], width: int, notes: list[str]) -> tuple[Any, list[str]]:
    """Check every row. Return the examples' lines, and each column's cells with a NUL between them."""
    names = filled(top) if any(map(is_word, top)) else []
    least = max((j + 1 for j, name in enumerate(top) if name), default=width)
    suspects, lines, batch, pieces, ragged, extra = {"", *names[-1:]}, list[int](), list[str](), [], [], []
    for (line, cells), (_, following) in pairwise(chain(body, [(0, [])])):
        if len(cells) != width or cells[least - 1].strip() in suspects or not following:
            words = filled(cells)
            title = len(words) == 1 < len(names) and is_word(words[0]) and filled(following) == names
            total = not following and re.fullmatch("(?i)(grand )?totals?:?", words[0])
            repeat = len(words) == len(names) and list(map(tidy, words)) == names
            if (title or total or repeat or not filled(cells[:least])) and (lines or following):
                extra.append((line, cells))
                continue
            if len(cells) < least or filled(cells[width:]):
                ragged.append((line, cells))
            cells = (cells + [""] * width)[:width]
        if len(batch) > 200 * width:  # a string for each cell of the file would take ten times its size
            pieces.append(["\0".join(batch[j::width]) for j in range(width)])
            batch.clear()
        batch += cells
        lines.append(line)
    if ragged:
        skip = f"or pass skip={list(dict(ragged))}" if len(ragged) <= 50 else f"({len(ragged):,} such lines)"
        problem = f"Line {ragged[0][0]} has the wrong number of cells, {len(ragged[0][1])} and not {least}."
        raise ValueError(f"{problem} Correct the file {skip}. If the separator is wrong, pass sep=.")
    if extra:
        notes.append(f"Left out {cite(extra, 'as a repeated header, a title, a total or a remark')}.")
    pieces.append(["\0".join(batch[j::width]) for j in range(width)])
    return lines, list(map("\0".join, zip(*pieces, strict=True)))


def _decimal_marks(columns: list[Column], sep: str) -> set[str]:
    """Return the decimal marks that the whole file proves. With no proof, 1.234 has a decimal point."""
    marks = {mark for column in columns for mark in column.proven_marks()}
    if not marks and sep != ";" and any(column.readings and "." in column.bare for column in columns):
        return {"."}
    return marks - {","} if sep == "," else marks  # between commas, "1,5" may be a list
