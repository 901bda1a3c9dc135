"""Which cells are numbers, and what type each column of a user's table gets."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from itertools import filterfalse

import numpy as np
import pandas as pd

GAPS = frozenset({"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>"})
NUMBER_GAPS = GAPS | {"None", "na", "NAN", "."}  # in a column of text, these others may be real values


def _number(point: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’\u00a0\u202f][0-9]{{3}})+)"
    return re.compile(
        rf"[-+−]?(?:(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:e[-+]?[0-9]+)?|inf)", re.I
    )


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}  # by decimal mark
CODE = re.compile(r"0[0-9]{2,}|[0-9]{16,}")  # as a number, it would lose digits


def tidy(cell: str) -> str:
    """Trim a cell, and give one spelling to values that look the same."""
    return (
        cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell.replace("\u00a0", " ")).strip()
    )


def is_number(cell: str) -> bool:
    return bool(NUMBER["."].fullmatch(cell.strip()) or NUMBER[","].fullmatch(cell.strip()))


def is_word(cell: str) -> bool:
    return cell.strip() not in NUMBER_GAPS and not is_number(cell)


def decimal_marks(values: Iterable[str]) -> set[str]:
    """Return the decimal marks that the values prove: 1,5 proves the comma, but 1,234 proves nothing."""
    marked = [value for value in values if "," in value or "." in value]
    return {
        mark
        for mark, other in (".,", ",.")
        if any(NUMBER[mark].fullmatch(value) and not NUMBER[other].fullmatch(value) for value in marked)
    }


def as_number(value: str, mark: str) -> int | float:
    plain = re.sub(rf"[^-+\w{mark}]", "", value.replace("−", "-")).replace(",", ".")
    return int(plain) if plain.lstrip("+-").isdigit() and len(plain) < 19 else float(plain)


class Column:
    """A column as it was typed. The work is done once for each distinct value."""

    def __init__(self, cells: pd.Series, missing: Collection[str], locate: Callable[[str], int]) -> None:
        self.name, self.locate = cells.name, locate
        self.codes, distinct = pd.factorize(cells)
        typed = distinct.tolist()
        self.values = list(map(str.strip if all(map(str.isascii, typed)) else tidy, typed))
        self.missing = frozenset(missing)

    @cached_property
    def present(self) -> list[str]:
        return list(filterfalse((NUMBER_GAPS | self.missing).__contains__, self.values))

    def as_text(self, gaps: Collection[str]) -> pd.Series:
        values = pd.Series(self.values)
        return pd.Series(
            values.mask(values.isin(self.missing.union(gaps))).array.take(self.codes), copy=False
        )

    def typed(self, marks: set[str], notes: list[str]) -> pd.Series:
        """Give numbers if every value is one, and otherwise text. `marks` are the likely decimal marks."""
        if sum(map(is_word, self.values[:1000])) > 900:
            return self.as_text(GAPS)
        present = self.present
        if all(value.lower() in ("true", "false") for value in self.values):
            return pd.Series(np.array([value.lower() == "true" for value in self.values])[self.codes])
        if self._holds_codes():
            return self.as_text(GAPS)
        words = {mark: [value for value in present if not NUMBER[mark].fullmatch(value)] for mark in ".,"}
        mark = min(".,", key=lambda mark: (len(words[mark]), mark not in marks))
        if words[mark]:
            return self._with_words(words[mark], notes)
        doubtful = next((value for value in present if "," in value or "." in value), None)
        if doubtful and not words["."] and not words[","] and len(marks) != 1:
            raise ValueError(
                f"{self._where(doubtful)}, whose mark may be a decimal one or may group thousands. "
                "Say which mark is the decimal one, with decimal='.' or decimal=','."
            )
        numbers = {value: as_number(value, mark) for value in present}
        return pd.Series(np.array([numbers.get(value, np.nan) for value in self.values])[self.codes])

    def _holds_codes(self) -> bool:
        """Tell ids such as 007 from numbers. Days and months (01 to 31, with repeats) are numbers."""
        if any(map(CODE.fullmatch, self.present)):
            return not decimal_marks(self.present)
        padded = (len(value) == 2 and value[0] == "0" and value.isdigit() for value in self.present)
        return len(self.values) == len(self.codes) and any(padded)

    def _with_words(self, words: list[str], notes: list[str]) -> pd.Series:
        sizes, distinct = np.bincount(self.codes), set(words)
        n_words = sizes[[value in distinct for value in self.values]].sum()
        distinct = set(self.present)
        n_numbers = sizes[[value in distinct for value in self.values]].sum() - n_words
        if n_numbers > n_words:
            problem = f"{self._where(words[0])}, which is not a number like the others."
            options = f"missing={words[:5]} to read gaps there, or text=[{self.name!r}] to keep it as text."
            if len(words) <= 5 and n_words <= max(1, n_numbers / 20):
                raise ValueError(f"{problem} Mend or skip= that line, or pass {options}")
            notes.append(f"{problem} The column stays text. Pass {options}")
        # Among codes such as EU and AS, NA is one more code.
        codes = all(word.isupper() for word in words) and any(len(word) == 2 for word in words)
        return self.as_text(GAPS - {"NA"} if codes else GAPS)

    def _where(self, value: str) -> str:
        return f"Line {self.locate(value)} has {value[:40]!r} in column {self.name!r}"
