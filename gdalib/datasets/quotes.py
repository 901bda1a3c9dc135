"""Whether the quotes in a file of messages wrap cells, as in CSV, or were typed by the senders."""

import csv
import re

from gdalib.datasets import files
from gdalib.datasets.files import Row


def message_rows(lines: list[str], sep: str, quoted: bool | None) -> list[Row]:
    """Cut the file into rows, deciding whether its quotes are CSV's or the messages' own."""
    typed = list(files.rows(lines, sep, quoting=csv.QUOTE_NONE))
    starts = [row.cells[1][:1] for row in typed if row.cells[1:]]
    spaced = sep != "\t" and starts[:1] == [" "] and set(starts) <= {"", " ", '"'}
    if quoted or (quoted is None and any('"' in line for line in lines)):
        try:
            rows = list(files.rows(lines, sep, strict=True, skipinitialspace=spaced))
            if quoted:
                return rows
            _refuse_swallowed_rows(rows, sep)
            if sep != "\t" or _quotes_do_work(rows, typed):
                return rows
        except ValueError as error:
            wrapped = re.compile(rf'(^|[{sep}] ?)".*"([{sep}]|$)')
            if quoted or (sep != "\t" and any(wrapped.search(sep.join(row.cells)) for row in typed)):
                raise ValueError(
                    f"{error} If its quotes all belong to the messages, pass quoted=False."
                ) from None
    for row in typed if spaced else []:
        row.cells[1:2] = [cell.removeprefix(" ") for cell in row.cells[1:2]]
    return typed


def _quotes_do_work(rows: list[Row], typed: list[Row]) -> bool:
    """Tabs need no quotes, so these are CSV's only if they protect something or are on every row."""
    with_quote = [cell for row in typed for cell in row.cells if '"' in cell]
    opened = [cell for cell in with_quote if cell.startswith('"')]
    needed = any('"' in cell for row in rows for cell in row.cells)
    everywhere = len(opened) >= max(len(rows) - 1, 2)
    if any(row.last_line > row.line or "\t" in "".join(row.cells) for row in rows):
        return True
    like_excel = len(opened) > 1 and opened == [cell for row in typed for cell in row.cells if "," in cell]
    return opened == with_quote and (needed or everywhere or like_excel)


def _refuse_swallowed_rows(rows: list[Row], sep: str) -> None:
    """Two stray quotes make valid CSV of the rows between them, but those lines still carry labels."""
    for end, inner in ((0, slice(1, None)), (-1, slice(-1))):
        labels = {row.cells[end] for row in rows} - {""}
        if len(labels) > max(len(rows) / 2, 2):
            continue
        for row in (row for row in rows if row.last_line > row.line):
            lines = [line.split(sep) for line in sep.join(row.cells).split("\n") if line][inner]
            labelled = all(cells[1:] and (cells[end].isalnum() or cells[end] in labels) for cells in lines)
            if labelled and any(cells[end] in labels for cells in lines):
                raise ValueError(
                    f"Line {row.line} opens a quote that swallows rows. If it is meant to, pass quoted=True."
                )
