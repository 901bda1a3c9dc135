"""The separator, the quotes and the header, judged in the same way for tables and for messages."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from statistics import multimode
from typing import Any

from gdalib.datasets.readers.cells import Row, cite, filled, is_number, is_word, tidy

SAMPLE_ROWS = 200
# Usual names for the columns of a file of messages, the likeliest first.
TEXT_NAMES = ("text", "message", "body", "content", "sms", "email", "mail", "comment", "review", "msg", "v2")
LABEL_NAMES = ("label", "class", "category", "spam", "target", "type", "sentiment", "v1")


class Rows:
    """Lines cut into cells. Iterating gives the rows that hold something."""

    def __init__(self, lines: list[str], form: str, sep: str | None) -> None:
        if sep is not None and (len(sep) != 1 or not sep.isascii()):
            raise ValueError(f"sep must be one ASCII character, or ' ' for any run of spaces, not {sep!r}.")
        csv.field_size_limit(2**31 - 1)
        self.sep = "|" if form != "text" else sep or max("\t;|, ", key=lambda sep: _merit(lines[:2000], sep))
        self.form, self.trust_quotes, self.advice = form, False, ""
        self.lines = [line.replace("\t", " ").strip() + "\n" for line in lines] if self.sep == " " else lines
        self.dialect: dict[str, Any] = {"delimiter": self.sep, "skipinitialspace": True}

    def __iter__(self) -> Iterator[Row]:
        reader, line = csv.reader(chain(self.lines, ["\n"]), **self.dialect), 1
        try:
            for cells in reader:
                last = reader.line_num
                if last > line and (last > len(self.lines) or self._swallows_rows(line, last, len(cells))):
                    raise csv.Error
                if cells and (cells[0].strip() or filled(cells)):
                    yield line, cells
                line = last + 1
        except csv.Error:
            problem = f"Line {line} opens a quote that is not closed, or that swallows rows."
            raise ValueError(f"{problem} Correct the file, or pass skip=[{line}]{self.advice}.") from None

    def _swallows_rows(self, first: int, last: int, width: int) -> bool:
        """A quoted cell may hold line breaks. But if each line looks like a row, the quotes are strays."""
        raw = [line for line in self.lines[first - 1 : last] if line != "\n"]
        if self.trust_quotes or not 1 < width <= 1 + min(line.count(self.sep) for line in raw):
            return False
        near = self.lines[max(first - 20, 0) : first - 1] + self.lines[last : last + 20]
        near = [line for line in near if line != "\n" and line.count('"') % 2 == 0]
        own, others = ([re.sub("[0-9]+", "0", s.strip("\n")).split(self.sep) for s in x] for x in (raw, near))
        starts = {cells[0] for cells in [own[0], *others]} & {cells[0] for cells in own[1:]}
        ends = {cells[-1] for cells in [own[-1], *others]} & {cells[-1] for cells in own[:-1]}
        even = set(map(len, own)) == {width} and width > 2 and (len(own) > 2 or self.sep == "\t")
        return even or any(map(str.isalnum, starts | ends))

    def quotes_are_typed(self) -> bool:
        """Say whether the quotes are characters that somebody typed, and not those of CSV."""
        typed = [cell for line in self.lines if '"' in line for cell in line.split(self.sep) if '"' in cell]
        try:
            rows = ["".join(cells) for _, cells in self] if typed else []
        except ValueError:
            wrapped = re.compile(f'(^|[{self.sep}] ?)".*"([{self.sep}]|$)')
            return self.sep == "\t" or not any(map(wrapped.search, self.lines))
        if self.sep != "\t" or re.search("\t|\n", "".join(rows)):
            return not typed
        # Between tabs, quotes are CSV's only if they protect something, are on every row, or hold commas.
        like_excel = len(typed) > 1 and all("," in cell for cell in typed)
        needed = '"' in "".join(rows) or len(typed) >= max(len(rows) - 1, 2) or like_excel
        return not (needed and all(cell.lstrip().startswith('"') for cell in typed))


def _merit(lines: list[str], sep: str) -> float:
    """The separator cuts every row, evenly, and leaves no cell that is itself a row of numbers."""

    def is_uncut(cell: str) -> bool:
        pieces = re.split("[,;|]", cell)[:9], cell.split()[:2]
        return not is_number(cell) and any(sum(map(is_number, some)) > 1 for some in pieces)

    reader = csv.reader(Rows(lines, "text", sep).lines, delimiter=sep, skipinitialspace=True)
    rows = list(islice(filter(filled, reader), 50))
    if not (cut := [cells for cells in rows if len(cells) > 1]):
        return 0.2 if sep == "\t" else 0  # a table of one column
    even = max(Counter(map(len, cut)).values()) / len(rows)
    uncut = sum(any(map(is_uncut, cells[:20])) for cells in cut) / len(rows)
    if sep == " ":  # words have spaces between them too, so ask for more
        numeric = sum(any(map(is_number, cells)) for cells in cut) >= len(rows) / 2
        return 0 if even < 0.5 else even - uncut / 2 if numeric else 0.3
    return (len(cut) / len(rows) + even - uncut) / 2  # a message that holds the separator makes it uneven


def usual_width(sample: list[Row]) -> int:
    return max(multimode(len(cells) for _, cells in sample))


def column_names(header: list[str], width: int) -> list[str]:
    """Number the columns that have no name, and tell repeated names apart."""
    names: dict[str, None] = {}
    for j, cell in enumerate((header + [""] * width)[:width], start=1):
        name = cell or f"column_{j}"
        while name in names:
            name += f"_{j}"
        names[name] = None
    return list(names)


def split_header(rows: Rows, header: int | bool | None, notes: list[str]) -> tuple[list[str], Iterator[Row]]:
    """Return the header, which is empty if there is none, and the rows under it."""
    body = iter(rows)
    if not (sample := list(islice(body, SAMPLE_ROWS))):
        raise ValueError("The file is empty.")
    places = {line: i for i, (line, _) in enumerate(sample)}
    if not isinstance(header, bool | None) and header not in places:
        raise ValueError(f"header is {header!r}. Give False, or the number (from 1) of the line of names.")
    start = 0 if isinstance(header, bool | None) else places[header]
    if header is None:
        start, header = (0, True) if rows.form == "ARFF" else _find_header(sample, notes)
    if start:
        notes.append(f"Left out {cite(sample[:start], 'as a title')}.")
    if not (first_rows := sample[start + bool(header) :]):
        raise ValueError("The file has a header but no rows. If that line is data, pass header=False.")
    return list(map(tidy, sample[start][1])) if header else [], chain(first_rows, body)


def _find_header(sample: list[Row], notes: list[str]) -> tuple[int, bool]:
    """Return the place of the first row after any title, and whether it is a header."""
    n = min(width := usual_width(sample), 100)
    # Line up the last cells, since a message that holds the separator makes its row longer.
    lined_up = ((cells[:-1] + [""] * n)[: n - 1] + cells[-1:] if cells[1:] else cells for _, cells in sample)
    table = [list(map(tidy, cells + [""] * (n - len(cells)))) for cells in lined_up]
    columns = list(zip(*table[len(table) // 2 :], strict=True))
    numeric = [j for j, c in enumerate(columns) if sum(map(is_number, c)) > sum(map(is_word, c))]
    used = [j for j in range(n) if any(row[j] for row in table)] or [0]
    counts = Counter(pair for row in table for pair in enumerate(row))

    def recurs(row: list[str]) -> list[bool]:
        copies = min(table.count(row), max(2, len(table) // 10))  # a header may be repeated a few times
        return [counts[j, cell] > copies for j, cell in enumerate(row) if cell and j not in numeric]

    def is_known(row: list[str]) -> bool:
        return sum(cell.lower() in TEXT_NAMES + LABEL_NAMES for cell in row) > 1

    def is_data(row: list[str]) -> bool:
        """Names are words above numbers. With no numbers, they are cells that do not come up again."""
        words, numbers = (sum(test(row[j]) for j in numeric) for test in (is_word, is_number))
        if not words and not numbers:
            is_message = ("ham" in row or "spam" in row) and not is_known(row) and len(used) == 2
            return is_message or sum(recurs(row)) >= len(recurs(row)) / 2
        return numbers > words and len(filled(row)) >= len(used) / 2

    first = next((i for i, row in enumerate(table) if is_data(row)), len(table))
    # A title has one cell, at the left. A header has more, or leaves the first name empty.
    sizes = [len(filled(row)) + (not row[used[0]]) for row in table[:first]]
    wide = [i for i, size in enumerate(sizes) if size >= max(len(used) / 2, min(len(used), 2))]
    likeness = [(is_known(table[i]), width - len(sample[i][1]) in (0, 1), sizes[i], -i) for i in wide]
    i = -max(likeness)[-1] if wide else first % len(table)
    row, line = table[i], sample[i][0]
    words, numbers = ([row[j] for j in numeric if test(row[j])] for test in (is_word, is_number))
    start = int(numbers[0]) if numbers[1:] and numbers[0].isdecimal() else -1
    counting = start >= 0 and numbers == [str(start + k) for k in range(len(numbers))]
    if not words and not numbers:
        found, doubt = bool(wide), bool(wide) and any(recurs(row))
        if found and not is_known(row) and (len(used) == 2 or not any(recurs(table[-1]))):
            notes.append(f"Took line {line} as the header. If it is data, pass header=False.")
    elif words:
        found = len(words) > len(numbers) or counting
        doubt = bool(wide) and not found
    else:  # names such as 0, 1, 2 or 2023, 2024 look like data
        found = (named := counting and not 0 < start < 1800) and not row[0]
        doubt = named and not found and (len(numbers) > 2 or not all(recurs(row)))
    if doubt:
        raise ValueError(f"Line {line} may be a header or data. Pass header={line} or header=False.")
    return i, found
