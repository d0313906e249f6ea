"""How a text file separates its cells and spells its numbers."""

import csv
import math
import re
from dataclasses import dataclass

from ..errors import InputError

SPACES = " "
_DELIMITERS = (";", "\t", ",", "|", SPACES)
_NUMBER = re.compile(r"[-+−]?(\d+(\.\d*|,\d+)?|[.,]\d+)([ed][-+−]?\d+)?", re.IGNORECASE | re.ASCII)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_PLAIN = str.maketrans("−,dD", "-.ee")  # Fortran writes 1.5D+00.


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def shown(text: str) -> str:
    """A user's text, quoted and cut short for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    decimal: str = "."

    def cells(self, line: str) -> list[str]:
        """Split a line, dropping quotes, padding and empty cells at its end."""
        if self.delimiter == SPACES:
            line = SPACES.join(line.split())
        try:
            row = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error:  # A cell too long to be a name or a number.
            row = [line]
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def number(self, cell: str) -> float:
        """The value of a cell, or NaN. The other decimal mark may group thousands, so it is refused."""
        other_mark = "," if self.decimal == "." else "."
        return float(cell.translate(_PLAIN)) if is_number(cell) and other_mark not in cell else math.nan

    def fault(self, cell: str) -> str:
        """Why a cell has no value, as the end of a sentence."""
        if cell.lower() in ("", "nan", "na", "n/a", "#n/a", "null", "none"):
            return "the value is missing"
        if is_number(cell) and math.isnan(self.number(cell)):
            return f"{shown(cell)} does not use {self.decimal!r} as its decimal mark, as other numbers do"
        return f"{shown(cell)} is not a finite number"


def find_dialect(lines: list[tuple[int, str]]) -> Dialect:
    """The dialect under which some numbered lines hold the most numbers and the least else."""
    splits = {mark: [Dialect(mark).cells(line) for _, line in lines] for mark in _DELIMITERS}
    delimiter = max(splits, key=lambda mark: _merit(splits[mark]))
    numbers = [
        (line_number, cell)
        for (line_number, _), row in zip(lines, splits[delimiter], strict=True)
        for cell in row
        if is_number(cell)
    ]
    commas = [(line_number, cell) for line_number, cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell for _, cell in numbers):
        return Dialect(delimiter)
    if delimiter != ";" and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        line_number, cell = commas[0]
        raise InputError(
            f"Line {line_number}: the comma in {shown(cell)} could mark decimals or thousands. "
            "Write the numbers with a decimal point and no grouping."
        )
    return Dialect(delimiter, ",")


def _merit(rows: list[list[str]]) -> tuple[int, int, int]:
    counts = [sum(map(is_number, row)) for row in rows]
    with_numbers = [row for row, count in zip(rows, counts, strict=True) if count]
    filled = sum(bool(cell) for row in with_numbers for cell in row)
    return sum(counts), -filled, -len({len(row) for row in with_numbers})
