"""What both readers share: a user's file as UTF-8 bytes, its rows, and the way to speak about them."""

import csv
import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer
import pandas as pd

from gdalib.checks import listing

MAX_BYTES = 10**9
SAMPLE_BYTES = 2**19
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class ReadWarning(UserWarning):
    """The file was read, but something was left out or assumed."""


class Row(NamedTuple):
    """The cells of one row, and the lines that it starts and ends on, counted from 1."""

    line: int
    last_line: int
    cells: list[str]

    def cell(self, j: int) -> str:
        return self.cells[j].strip() if j < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


class File(NamedTuple):
    """Text as UTF-8; a workbook's sheet is given with commas. `path` is set if it holds these very bytes."""

    data: bytes
    is_workbook: bool
    path: Path | None


def load(source: Any, encoding: str | None, sheet: str | None, skip: Iterable[int], notes: list[str]) -> File:
    """Read a path, a file object or an upload, with the lines in `skip` left blank."""
    content = _content(source)
    if is_workbook := content.startswith(WORKBOOK_STARTS):
        data = _sheet(content, sheet, notes).to_csv(header=False, index=False).encode()
    else:
        data = _as_utf8(content, encoding, notes)
    if re.search(rb"\r[^\n]", data[:SAMPLE_BYTES]):
        data = plain_line_ends(data)
    data = without_lines(data, skip)
    on_disk = data is content and isinstance(source, str | os.PathLike)
    return File(data, is_workbook, Path(source).expanduser() if on_disk else None)


def plain_line_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def without_lines(data: bytes, numbers: Iterable[int]) -> bytes:
    """Blank some lines. The others keep their numbers."""
    if not (numbers := [numbers] if isinstance(numbers, int) else list(numbers)):
        return data
    lines = plain_line_ends(data).split(b"\n")
    for number in numbers:
        if not isinstance(number, int) or not 1 <= number <= len(lines):
            raise ValueError(f"skip takes a list of line numbers from 1 to {len(lines)}, not {number!r}.")
        lines[number - 1] = b""
    return b"\n".join(lines)


def rows(data: bytes, sep: str, **dialect: Any) -> Iterator[Row]:
    """Yield the rows that hold something. A `sep` of " " stands for any run of spaces and tabs."""
    if len(sep) != 1:
        raise ValueError(f"sep must be one character, or ' ' for any run of spaces, but it is {sep!r}.")
    csv.field_size_limit(MAX_BYTES)
    lines: Iterable[str] = map(bytes.decode, io.BytesIO(data))
    if sep == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader, line = csv.reader(lines, delimiter=sep, **dialect), 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Row(line, reader.line_num, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise unclosed_quote(line) from None


def unclosed_quote(line: int) -> ValueError:
    return ValueError(f"Line {line} opens a quote that is not closed properly. {remedy([line])}")


def header_place(rows: list[Row], header: int | bool) -> int:
    """Find the row that the user named as the header. True means the first."""
    for i, row in enumerate(rows):
        if header is True or row.line == header:
            return i
    raise ValueError(f"header is {header!r}. Give False, or the number (from 1) of the line with the names.")


def column_names(header: list[str], width: int) -> list[str]:
    """Trim the names, number the columns that have none, and tell repeated names apart."""
    names: dict[str, None] = {}
    for j, cell in enumerate((header + [""] * width)[:width], start=1):
        name = cell.strip() or f"column_{j}"
        while name in names:
            name += f"_{j}"
        names[name] = None
    return list(names)


def quoted(cells: list[str]) -> str:
    """Show the start of a row in a message."""
    return repr(" ".join(" ".join(cells).split())[:60])


def left_out(what: str, dropped: list[Row]) -> list[str]:
    """Make the note that says which rows were left out, if any."""
    if not dropped:
        return []
    lines = listing("line", "lines", (row.line for row in dropped))
    return [f"Left out {lines} as {what}: {quoted(dropped[0].cells)}."]


def remedy(lines: list[int]) -> str:
    which = "those lines" if lines[1:] else "that line"
    return f"Mend the file, or pass skip={lines[:20]} to leave {which} out."


def tell(notes: list[str]) -> None:
    """Give all the notes as one warning, from the line that called the reader."""
    if notes:
        warnings.warn(" ".join(notes), ReadWarning, stacklevel=3)


def _content(source: Any) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.is_file():
            raise FileNotFoundError(f"There is no file at {path.absolute()}. Check its name and folder.")
        _refuse_if_large(path.stat().st_size)
        return path.read_bytes()
    if hasattr(source, "read"):
        if getattr(source, "seekable", bool)():
            _refuse_if_large(source.seek(0, os.SEEK_END))
            source.seek(0)
        content = source.read(MAX_BYTES + 1)
    else:
        content = _uploaded(source)
    _refuse_if_large(len(content))
    return content.encode() if isinstance(content, str) else bytes(content)


def _uploaded(source: Any) -> Any:
    """Get the content of a FileUpload, of its value, or of one item of that."""
    files = getattr(source, "value", source)
    if isinstance(files, tuple | list):
        if len(files) != 1:
            raise ValueError(f"Upload exactly one file first. This upload holds {len(files)}.")
        files = files[0]
    content = files.get("content") if isinstance(files, Mapping) else files
    if not isinstance(content, bytes | bytearray | memoryview):
        raise ValueError(f"Give a path, an open file or an upload, not a {type(source).__name__}.")
    return content


def _refuse_if_large(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError("The file is over the limit of 1 GB. Save a sample of its rows and read that.")


def _as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    allowed = [encoding] if encoding else ENCODINGS
    # Tables are full of symbols, so no amount of them (the threshold) rules an encoding out.
    text = charset_normalizer.from_bytes(
        data, cp_isolation=allowed, threshold=99, preemptive_behaviour=False
    ).best()
    if text is None or "\0" in str(text):
        raise ValueError(
            "The file is not a workbook, nor plain text (with no NUL characters) in "
            f"{encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is compressed, unpack it. If it is text, name its encoding, as in encoding='cp1251'."
        )
    if text.encoding == "cp1252" and not encoding:
        notes.append("Read as Windows-1252 text. If letters look wrong, pass encoding='cp1251' or the like.")
    return data if text.encoding == "utf_8" and not text.bom else str(text).lstrip("\ufeff").encode()


def _sheet(data: bytes, sheet: str | None, notes: list[str]) -> pd.DataFrame:
    try:
        sheets = pd.read_excel(io.BytesIO(data), sheet_name=None, header=None, dtype=object, na_filter=False)
    except Exception as error:  # each workbook library has errors of its own
        raise ValueError(
            f"The file could not be opened as an Excel workbook ({error}). "
            "If it is a zip, unpack it. Otherwise save it again as .xlsx or .csv."
        ) from error
    choices = [name for name, cells in sheets.items() if not cells.empty]
    tables = [name for name in choices if (sheets[name] != "").any().sum() > 1] or choices
    if sheet is None and len(tables) <= 1:
        if choices != tables:
            notes.append(f"Read the sheet {tables[0]!r}, as no other has more than one column.")
        return sheets[tables[0]] if tables else pd.DataFrame()
    if sheet not in choices:
        names = ", ".join(map(repr, choices))
        raise ValueError(f"The workbook has data on the sheets {names}. Choose one by name, with sheet=.")
    return sheets[sheet]
