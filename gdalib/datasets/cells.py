"""Which cells are numbers, and what type each column of a user's table gets."""

import re
import string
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
        rf"[-+−]?(?:(?:{whole}(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:e[-+]?[0-9]+)?|inf(?:inity)?)", re.I
    )


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}  # by decimal mark
CODE = re.compile(r"0[0-9]{2,}|[-+]?[0-9]{16,}")  # as a number, it would lose digits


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


def in_quotes(values: list[str]) -> str:
    return '"' + '"'.join(values) + '"'


class Column:
    """A column as it was typed. The work is done once for each distinct value."""

    def __init__(self, cells: pd.Series, missing: Collection[str]) -> None:
        self.name, self.missing = cells.name, frozenset(missing)
        # Ids and prose seldom repeat, so it does not pay to find their distinct values.
        self.is_wordy = cells.dtype == object and sum(map(is_word, set(cells[:1000]))) > 900
        if isinstance(cells.dtype, pd.CategoricalDtype):
            self.codes, self.distinct = cells.cat.codes.to_numpy(), cells.cat.categories.to_numpy(object)
        elif self.is_wordy:
            self.codes, self.distinct = np.arange(len(cells)), cells.to_numpy()
        else:
            self.codes, self.distinct = pd.factorize(cells.to_numpy())
        self.values = self.distinct.tolist()
        # All the values as typed, each in quotes, for quick searches.
        self.joined = in_quotes(self.values)
        if self.has_any(string.whitespace) or not self.joined.isascii():
            self.values = list(map(str.strip if self.joined.isascii() else tidy, self.values))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def present(self) -> list[str]:
        return list(filterfalse((NUMBER_GAPS | self.missing).__contains__, self.values))

    def has_any(self, characters: str) -> bool:
        return any(character in self.joined for character in characters)

    def holds(self, wanted: Collection[str]) -> np.ndarray:
        return np.array([value in wanted for value in self.values])[self.codes]

    def as_text(self, gaps: Collection[str]) -> pd.Series:
        values, gaps = pd.Series(self.values, dtype=str), self.missing.union(gaps)
        if not gaps.isdisjoint(self.values):
            values = values.mask(values.isin(gaps))
        return values if self.is_wordy else pd.Series(values.array.take(self.codes), copy=False)

    def typed(self, marks: set[str], locate: Callable[[str], int], notes: list[str]) -> pd.Series:
        """Give numbers if every value is one, and otherwise text. `marks` are the likely decimal marks."""

        def where(value: str) -> str:
            return f"Line {locate(value)} has {value[:40]!r} in column {self.name!r}"

        if self.is_wordy:
            return self.as_text(GAPS)
        present = self.present
        if all(value.lower() in ("true", "false") for value in self.values):
            return pd.Series(np.array([value.lower() == "true" for value in self.values])[self.codes])
        if self._holds_codes():
            return self.as_text(GAPS)
        words = {mark: [value for value in present if not NUMBER[mark].fullmatch(value)] for mark in ".,"}
        mark = min(".,", key=lambda mark: (len(words[mark]), mark not in marks))
        if words[mark]:
            return self._with_words(words[mark], where, notes)
        doubtful = next((value for value in present if "," in value or "." in value), None)
        if doubtful and not words["."] and not words[","] and len(marks) != 1:
            raise ValueError(
                f"{where(doubtful)}, whose mark may be a decimal one or may group thousands. "
                "Say which mark is the decimal one, with decimal='.' or decimal=','."
            )
        numbers = {value: as_number(value, mark) for value in present}
        return pd.Series(np.array([numbers.get(value, np.nan) for value in self.values])[self.codes])

    def _holds_codes(self) -> bool:
        """Tell ids such as 007 from numbers. Days and months (01 to 31, with repeats) are numbers."""
        padded = (len(value) == 2 and value[0] == "0" and value.isdigit() for value in self.present)
        marked = (is_number(value) for value in self.present if "." in value or "," in value)
        coded = any(map(CODE.fullmatch, self.present)) or (len(self.values) == len(self) and any(padded))
        return coded and not any(marked)

    def _with_words(self, words: list[str], where: Callable[[str], str], notes: list[str]) -> pd.Series:
        n_words = self.holds(set(words)).sum()
        n_numbers = self.holds(set(self.present)).sum() - n_words
        if n_numbers > n_words / 2:
            problem = f"{where(words[0])}, which is not a number like the others."
            options = f"missing={words[:5]} to read gaps there, or text=[{self.name!r}] to keep it as text."
            if len(words) <= 5 and n_words <= max(1, n_numbers / 20) < n_numbers:
                raise ValueError(f"{problem} Mend or skip= that line, or pass {options}")
            notes.append(f"{problem} The column stays text. Pass {options}")
        # Among codes such as EU and AS, NA is one more code.
        codes = all(word.isupper() for word in words) and any(len(word) == 2 for word in words)
        return self.as_text(GAPS - {"NA"} if codes else GAPS)
