"""Have pandas parse a table whose layout is known, and check what comes back."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gdalib.datasets import files
from gdalib.datasets.cells import CODE, NUMBER_GAPS, is_word
from gdalib.datasets.layout import Layout, strays

SMALL_BYTES = 10**6
BLOCK_BYTES = 2**18


@dataclass(frozen=True)
class Parser:
    """In a small file every row is checked and every cell comes back as typed.

    In a large one pandas converts the columns that begin with plain numbers, and a count of the cells stands
    in for the check on each row. Whatever fails those quick checks is done again the slow way.
    """

    layout: Layout
    marks: set[str]
    missing: set[str]

    def parse(self, file: files.File, text: set[str], notes: list[str]) -> pd.DataFrame:
        layout, data, table = self.layout, file.data, None
        large = len(data) > SMALL_BYTES
        plain = {name for j, name in enumerate(layout.names) if large and self._is_plain(j)} - text
        if large and len(layout.sample[0].cells) == layout.width:
            source = {"filepath_or_buffer": file.path, "skiprows": layout.first_line - 1} if file.path else {}
            labels = {name for j, name in enumerate(layout.names) if self._holds_labels(j)}
            # This fails on a long row, a quote that is never closed, or labels that turn into numbers.
            with suppress(pd.errors.ParserError, TypeError):
                table = self._read(data, plain, labels, **source)
        any_length: dict[str, Any] = {"usecols": range(layout.width), "index_col": False}
        if table is None or not self._is_regular(data, table):
            data = files.without_lines(files.plain_line_ends(data), strays(data, layout, notes))
            try:
                table = self._read(data, plain, **any_length)
            except pd.errors.ParserError as error:
                raise files.unclosed_quote(max(row.line for row in layout.body(data))) from error
        sure = {name for j, name in enumerate(table) if name in plain and self._stayed_plain(j, table[name])}
        return table if sure == plain else self._read(data, sure, **any_length)

    def _read(self, data: bytes, plain: set[str], labels: Collection[str] = (), **more: Any) -> pd.DataFrame:
        """Read the `plain` columns as numbers, and the others as they are typed."""
        names, sep = self.layout.names, self.layout.sep
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                **{"filepath_or_buffer": self._body(data)} | more,
                sep=r"\s+" if sep == " " else sep,
                decimal=max(self.marks or "."),
                header=None,
                names=names,
                dtype={name: "category" if name in labels else object for name in names if name not in plain},
                na_values=dict.fromkeys(plain, NUMBER_GAPS | self.missing),
                keep_default_na=False,
                skipinitialspace=True,
                compression=None,
            )

    def _body(self, data: bytes) -> io.BytesIO:
        body = io.BytesIO(data)
        for _ in range(self.layout.first_line - 1):
            body.readline()
        return body

    def _first_cells(self, j: int) -> set[str]:
        return {row.cell(j) for row in self.layout.sample} - NUMBER_GAPS - self.missing

    def _holds_labels(self, j: int) -> bool:
        """Say whether a column begins with a few words, repeated. pandas reads those faster as categories."""
        cells = self._first_cells(j)
        words = (is_word(cell) and cell.lower() not in ("true", "false") for cell in cells)
        return 0 < len(cells) < len(self.layout.sample) / 4 and all(words)

    def _is_plain(self, j: int) -> bool:
        """Say whether a column begins with numbers that can be read only one way."""
        fraction = rf"(?:[{max(self.marks)}][0-9]*)?" if len(self.marks) == 1 else ""
        plain = re.compile(rf"[-+]?(?!0[0-9])[0-9]*{fraction}(?:[eE][-+]?[0-9]+)?")
        cells = self._first_cells(j)
        return all(map(plain.fullmatch, cells)) and not any(map(CODE.fullmatch, cells))

    def _stayed_plain(self, j: int, column: pd.Series) -> bool:
        """Say whether the rest of such a column is free of words and of codes that lose digits."""
        if column.dtype.kind not in "if":
            return False
        low, high = np.fmin.reduce(column.to_numpy()), np.fmax.reduce(column.to_numpy())
        lengths = {len(cell) if cell.isdigit() else 0 for cell in self._first_cells(j)}
        if 0 in lengths or not lengths:
            return True
        # Codes of one length, such as postcodes, show a leading zero by coming out shorter.
        shorter = len(lengths) == 1 and max(lengths) > 2 and low < 10 ** (max(lengths) - 1)
        return not shorter and high < 1e15

    def _is_regular(self, data: bytes, table: pd.DataFrame) -> bool:
        """Check that no row is short (pandas pads those), none spans lines, and the header comes once."""
        layout, start = self.layout, self._body(data).tell()
        labels = {name: table[name].cat.categories.tolist() for name in table.select_dtypes("category")}
        if not all(isinstance(label, str) for column in labels.values() for label in column):
            return False
        if layout.header and (last := table.iloc[:, layout.least - 1]).dtype.kind == "O":
            words = map(str, labels.get(last.name) or last.tolist())
            if layout.header[layout.least - 1] in map(str.strip, words):
                return False
        sep = layout.sep.encode()
        if data.find(b'"', start) < 0 or sep == b" ":
            return _count_cells(data, start, sep, len(table)) == table.size
        # Boil each line down to its separators and quotes. Few distinct shapes are left to check.
        lines = data.translate(None, bytes(set(range(256)) - set(sep + b'"\n'))).split(b"\n")
        shapes, full = Counter(lines[layout.first_line - 1 :]), sep * (layout.width - 1)
        outside = {shape: re.sub(b'"[^"]*"', b"", shape) for shape in shapes}
        whole = sum(n for shape, n in shapes.items() if outside[shape] == full)
        return whole == len(table) and set(outside.values()) <= {full, b""}


def _count_cells(data: bytes, start: int, sep: bytes, rows: int) -> int:
    """Count the cells with no regard for quotes, a block at a time so as to stay in the cache."""
    text = np.frombuffer(data, np.uint8, offset=start)
    starts = range(0, len(text), BLOCK_BYTES)
    if sep != b" ":
        return rows + sum(int(np.count_nonzero(text[i : i + BLOCK_BYTES] == sep[0])) for i in starts)
    inked = (text[i : i + BLOCK_BYTES + 1] > ord(" ") for i in starts)
    return int(text[0] > ord(" ")) + sum(int(np.count_nonzero(ink[1:] > ink[:-1])) for ink in inked)
