"""What type a column gets. Its cells are one string, with a NUL round each, so one search covers them all."""

import io
import re

import numpy as np
import pandas as pd

from gdalib.datasets.readers.cells import GROUPING, MISSING, MISSING_NUMBER, NUMBER, POINT, UNIT, tidy

NO_VALUE = "|".join(map(re.escape, MISSING_NUMBER))
NUMBERS = {mark: re.compile(f"\0({number})(?=\0)") for mark, number in NUMBER.items()}
WORDS = {mark: re.compile(f"\0(?!(?:{number}|{NO_VALUE})\0)([^\0]+)") for mark, number in NUMBER.items()}


class Column:
    """`readings` has the numbers for each decimal mark that fits every cell: 1,5 fits one, and 1,234 both."""

    def __init__(self, name: str, cells: str, lines: list[int], missing: set[str]) -> None:
        if missing or not cells.isascii() or any(space in cells for space in " \t\n"):
            trimmed = map(str.strip, cells.replace("\u00a0", " ").split("\0"))
            cells = "\0".join(["" if cell.replace(POINT, ".") in missing else cell for cell in trimmed])
        self.name, self.lines, self.cells = name, lines, f"\0{cells}\0"
        self.unit, self.bare = _without_unit(self.cells)
        self.marks = ".," if "." in cells or "," in cells else "."
        self.readings = {mark: x for mark in self.marks if (x := _numbers(self.bare, mark)) is not None}

    def proven_marks(self) -> set[str]:
        """Return each decimal mark that some cell here needs."""
        if self.readings or self.marks == ".":
            return set(self.readings) if len(self.readings) == 1 < len(self.marks) else set()
        point, comma = (set(NUMBERS[mark].findall(self.bare)) for mark in ".,")
        return {mark for mark, only in ((".", point - comma), (",", comma - point)) if only}

    def as_text(self, missing: set[str] = MISSING) -> pd.Series:
        values = pd.Series(tidy(self.cells[1:-1]).split("\0"), dtype=str)
        return values.mask(values.isin(missing))

    def typed(self, marks: set[str], notes: list[str]) -> pd.Series:
        """Give numbers if every value is one, and otherwise text. `marks` are the file's decimal marks."""
        if re.fullmatch("(?i)(?:\0true|\0false)++\0", self.cells):
            return self.as_text().str.lower() == "true"
        if not self.readings:
            self._report_words(marks, notes)
            codes = self.cells.isupper() and re.search("\0(?!NA)[A-Z]{2}\0", self.cells)
            return self.as_text(MISSING - {"NA"} if codes else MISSING)  # among EU and AS, NA is a code
        if len(self.readings) == 2 and len(marks) != 1 and (found := re.search("[0-9][.,]", self.bare)):
            problem = f"{self._cite(found)}, whose mark may be a decimal one or may group thousands."
            raise ValueError(f"{problem} Say which mark is the decimal one, with decimal='.' or decimal=','.")
        x = self.readings[mark := min(self.readings, key=lambda mark: mark not in marks)]
        if self.unit:
            how = "95% is 0.95" if self.unit == "%" else f"the {self.unit} is dropped"
            notes.append(f"Read column {self.name!r} as numbers: {how}.")
        if self.unit == "%" or any(sign in self.bare for sign in f"{mark}{POINT}eEiI"):
            return pd.Series(x / 100 if self.unit == "%" else x, copy=False)
        # As numbers, codes such as 007 would lose digits. Days and months (01 to 31, with repeats) are safe.
        padded = re.findall("\0[0]([0-9]+)", self.bare)
        is_code = padded and (max(map(len, padded)) > 1 or pd.Index(x).is_unique)
        if is_code or (np.abs(x) >= 1e15).any():
            return self.as_text()
        return pd.Series(x if np.isnan(x).any() else x.astype(np.int64), copy=False)

    def _cite(self, found: re.Match[str]) -> str:
        i = self.bare.count("\0", 0, found.end())
        cell = tidy(self.cells.split("\0")[i])
        return f"Line {self.lines[i - 1]} has {cell[:40]!r} in column {self.name!r}"

    def _report_words(self, marks: set[str], notes: list[str]) -> None:
        """Refuse a stray word among numbers. Many words make the column text, with a note."""
        n, _, mark = max((len(NUMBERS[mark].findall(self.bare)), mark in marks, mark) for mark in self.marks)
        if n and 0 < len(words := list(WORDS[mark].finditer(self.bare))) < 2 * n:
            distinct = list(dict.fromkeys(tidy(word[1]) for word in words))
            problem = f"{self._cite(words[0])}, which is not a number like the others."
            options = f"missing={distinct[:5]} if it means no value, or text=[{self.name!r}] to keep text."
            if len(distinct) <= 5 and len(words) <= max(1, n / 20) < n:
                raise ValueError(f"{problem} Correct or skip= that line, or pass {options}")
            notes.append(f"{problem} The column stays text. Pass {options}")


def _without_unit(cells: str) -> tuple[str, str]:
    """Return the per cent or currency sign that most numbers have, if any, and the cells without it."""
    if (cells.isascii() and "$" not in cells and "%" not in cells) or not (found := re.search(UNIT, cells)):
        return "", cells
    bare, n = re.subn("(?<![^\0(+−-]){0} ?| ?{0}(?![^\0)])".format(re.escape(found[0])), "", cells)
    plain = NUMBERS["."].findall(cells) or NUMBERS[","].findall(cells)
    if n < len(plain) or (found[0] == "%" and set(plain) - {"0"}):  # a plain 87 could be 87% or 8700%
        return "", cells
    return found[0], re.sub("\0[(]([0-9][^\0]*)[)]", "\0-\\1", bare)  # accountants write -5 as (5)


def _numbers(cells: str, mark: str) -> np.ndarray | None:
    """Return the cells as numbers with this decimal mark, or None if one is not a number."""
    grouping = [sign for sign in GROUPING[mark] if sign in cells]
    if "\n" in cells or (WORDS[mark].search if grouping else WORDS[mark].match)(cells):
        return None  # pandas is strict, except about where thousands are grouped
    for old, new in (dict.fromkeys(grouping, "") | {mark: ".", POINT: ".", "−": "-", "\0": "\n"}).items():
        cells = cells.replace(old, new)
    options = {"na_values": MISSING_NUMBER, "skip_blank_lines": False, "quoting": 3, "dtype": float}
    try:
        return pd.read_csv(io.BytesIO(f"x{cells}".encode()), **options)["x"].to_numpy()
    except ValueError:
        return None
