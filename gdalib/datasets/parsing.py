"""Have pandas parse a table whose layout is known, and check what comes back.

pandas converts the columns that begin with plain numbers, and one pass over the bytes stands in for a check
on each row. Where that shows anything odd, the rows are checked one by one, and a column in doubt is read
again as it is typed.
"""

import re
import warnings
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from gdalib.datasets.cells import NUMBER_GAPS, Column, in_quotes, is_number, is_word
from gdalib.datasets.files import File, unclosed_quote
from gdalib.datasets.layout import TOTAL, Layout, strays

Columns = dict[str, Any]  # a Series of numbers or a Column, by name


@dataclass(frozen=True)
class Parser:
    layout: Layout
    marks: set[str]
    missing: set[str]

    def parse(self, file: File, text: set[str], notes: list[str]) -> Columns:
        layout = self.layout
        firsts = {
            name: {row.cell(j) for row in layout.sample} - NUMBER_GAPS - self.missing
            for j, name in enumerate(layout.names)
        }
        plain = {name for name, cells in firsts.items() if self._are_plain(cells)} - text
        labels = {name for name, cells in firsts.items() if _are_labels(cells)}
        if found := self._quickly(file, plain, labels):
            columns, zeros = found
        else:
            file, zeros = file.without(strays(file, layout, notes)), True
            try:
                columns = self._read(file, plain, usecols=range(layout.width), index_col=False)
            except pd.errors.ParserError as error:
                raise unclosed_quote(max(row.line for row in layout.body(file))) from error

        def in_doubt(name: str) -> bool:
            """Words may follow the numbers. Whole numbers may be codes that have lost digits."""
            if columns[name].dtype.kind not in "if":
                return True
            whole = not re.search("[.,]", "".join(firsts[name]))
            return whole and (zeros or bool((np.abs(columns[name].to_numpy(float)) >= 1e15).any()))

        again = [j for j, name in enumerate(layout.names) if name in plain and in_doubt(name)]
        return columns | (self._read(file, usecols=again, index_col=False) if again else {})

    def _quickly(self, file: File, plain: set[str], labels: set[str]) -> tuple[Columns, bool] | None:
        """If the rows prove regular, return the columns, and whether any number has a leading zero."""
        layout = self.layout
        if any(len(row.cells) != layout.width for row in layout.sample):
            return None
        with ThreadPoolExecutor(1) as beside:
            counting = beside.submit(_census, file.blocks(layout.first_line - 1), layout.sep)
            try:
                columns = self._read(file, plain, labels, layout.padded)
            except (pd.errors.ParserError, UnicodeError, TypeError):  # the last: labels turned into numbers
                return None
        cuts, zeros, nuls = counting.result()
        for column in columns.values():
            if isinstance(column, Column) and (zeros or column.has_any(layout.sep + "\t")):
                cuts, zeros = (cuts, zeros) - _census_of_cells(column, layout.sep)[:2]
        return (columns, zeros != 0) if not nuls and self._is_regular(columns, plain, cuts) else None

    def _read(
        self,
        file: File,
        plain: Collection[str] = (),
        labels: Collection[str] = (),
        padded: bool = True,
        **more: Any,
    ) -> Columns:
        """Read the `plain` columns as numbers, and the others as they are typed."""
        names, sep, above = self.layout.names, self.layout.sep, self.layout.first_line - 1
        with file.text() as lines, warnings.catch_warnings(action="ignore"):
            # pandas is quicker with a path, but its count of the lines to skip can differ from ours.
            simple = not sum(line.count('"') % 2 for line in islice(lines, above)) and lines.newlines != "\r"
            by_path = simple and file.encoding.startswith("utf-8") and not isinstance(file.source, bytes)
            table = pd.read_csv(
                file.source if by_path else lines,
                skiprows=above if by_path else 0,
                sep=r"\s+" if sep == " " and padded else sep,
                decimal=max(self.marks) if len(self.marks) == 1 else "\x01",  # convert no mark in doubt
                header=None,
                names=names,
                dtype={name: "category" if name in labels else object for name in names if name not in plain},
                na_values=dict.fromkeys(plain, NUMBER_GAPS | self.missing),
                keep_default_na=False,
                compression=None,
                skipinitialspace=padded and sep != " ",
                quoting=file.quoting,
                **more,
            )
        if table.empty:
            raise ValueError("The file has a header but no rows.")
        return {name: table[name] if name in plain else Column(table[name], self.missing) for name in table}

    def _are_plain(self, cells: set[str]) -> bool:
        """Say whether these are numbers that can be read only one way."""
        fraction = rf"(?:[{max(self.marks)}][0-9]*)?" if len(self.marks) == 1 else ""
        plain = re.compile(rf"[-+]?(?!0[0-9]|[0-9]{{16}})[0-9]*{fraction}(?:[eE][-+]?[0-9]+)?")
        return all(map(plain.fullmatch, cells)) and not any(map(is_number, self.missing))

    def _is_regular(self, columns: Columns, plain: set[str], cuts: int) -> bool:
        """Check for a ragged or empty row, a word among numbers, a cell of two lines, a header or a total."""
        layout, first = self.layout, next(iter(columns.values()))
        if cuts != len(first) * (layout.width - (layout.sep != " ")):
            return False
        if any(columns[name].dtype.kind not in "if" for name in plain):
            return False
        for name, heading in zip(layout.names, layout.header + [""] * layout.width, strict=False):
            if name not in plain and (
                columns[name].has_any("\r\n")
                or (not layout.padded and columns[name].has_any(" ") and '" ' in columns[name].joined)
                or (heading and heading in columns[name].joined and heading in columns[name].values)
                or TOTAL.fullmatch(columns[name].values[columns[name].codes[-1]])
            ):
                return False
        empty = np.ones(len(first), bool)
        for name in sorted(columns, key=lambda name: name not in plain):
            if empty.any():
                empty &= np.isnan(columns[name].to_numpy()) if name in plain else columns[name].holds({""})
        return not empty.any()


def _are_labels(cells: set[str]) -> bool:
    """Say whether these are a few words. pandas reads those faster as categories."""
    return 0 < len(cells) < 50 and all(
        is_word(cell) and cell.lower() not in ("true", "false") for cell in cells
    )


def _census(blocks: Iterable[bytes], sep: str) -> np.ndarray:
    """Count the separators, the numbers with a leading zero and the NULs, with no regard for quotes."""
    cuts = zeros = nuls = 0
    for block in blocks:
        text = np.frombuffer(block, np.uint8)
        edge = text <= ord(" ") if sep == " " else text == ord(sep)
        cuts += int(np.count_nonzero(edge[:-1] > edge[1:] if sep == " " else edge))
        edge |= text <= ord('"')
        zeros += int(np.count_nonzero(edge[:-2] & (text[1:-1] == ord("0")) & (text[2:] - ord("0") < 10)))
        nuls += b"\0" in block
    return np.array([cuts, zeros, nuls])


def _census_of_cells(column: Column, sep: str) -> np.ndarray:
    """Take the census of a column of text, in one go for all the values that are equally common."""
    sizes, total = np.bincount(column.codes), np.zeros(3, int)
    for n in pd.unique(sizes):
        values = column.distinct[sizes == n] if sizes.max() > 1 else column.distinct
        lots = (values[i : i + 4096].tolist() for i in range(0, len(values), 4096))
        total += n * _census((in_quotes(lot).encode() for lot in lots), sep)
    return total
