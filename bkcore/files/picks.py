"""The measurements in a dispersion file, row by row, in s and km/s: SURF96 or a table."""

import io
import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .columns import ROLES, Column, ColumnsNeeded, header_columns, stated_columns
from .dialect import Dialect, find_dialect, is_number, shown
from .layout import Line, text_lines, without_comments
from .limits import CURVE
from .table import Table, read_table

_FORMAT = re.compile(r'[\s"]*(SURF96(?=[\s",;|]+\w[\s",;|])|MFT96\b|POM96\b)', re.IGNORECASE)
_WAVES = {"l": "love", "love": "love", "r": "rayleigh", "rayleigh": "rayleigh"}
_KINDS = {"c": "phase", "phase": "phase", "u": "group", "group": "group"}


class Pick(NamedTuple):
    line: int
    wave: str | None
    kind: str | None
    period: float
    velocity: float
    sigma: float | None


def read_picks(data: bytes, columns: str) -> tuple[list[Pick], list[str]]:
    """The fundamental-mode measurements, and notes on how the file was read."""
    lines = list(without_comments(text_lines(io.BytesIO(data), CURVE)))
    formats = {match[1].upper() for _, line in lines if (match := _FORMAT.match(line))}
    if raw := formats - {"SURF96"}:
        raise InputError(
            f"This is {raw.pop()} output: unpicked peaks, several for each period. "
            "Pick the curve first (do_mft or do_pom), and load the SURF96 file that it writes."
        )
    if formats:
        CURVE.check_shape(len(lines), 0)
        return _surf96_picks(lines)
    return _table_picks(read_table(io.BytesIO(data), CURVE), columns)


def _surf96_picks(lines: list[Line]) -> tuple[list[Pick], list[str]]:
    """Rows of ``SURF96 wave type flag mode period value error``, below any title."""
    rows = lines[next(index for index, (_, line) in enumerate(lines) if _FORMAT.match(line)) :]
    dialect = find_dialect(rows[:60])
    picks = []
    left_out: Counter[str] = Counter()
    for number, line in rows:
        wave, kind, mode, period, velocity, sigma = _surf96_row(number, line, dialect)
        if kind == "g":
            left_out["of attenuation (type G)"] += 1
        elif mode != 0:
            left_out["of higher modes"] += 1
        else:
            picks.append(Pick(number, _WAVES[wave], _KINDS[kind], period, velocity, sigma))
    notes = [f"Left out {_rows(count)} {what}." for what, count in left_out.items()]
    return picks, ["Read as SURF96: periods in s, velocities and errors in km/s.", *notes]


def _surf96_row(number: int, line: str, dialect: Dialect) -> tuple[str, str, float, float, float, float]:
    cells = dialect.cells(line)
    if len(cells) < 8 or cells[0].upper() != "SURF96":
        raise InputError(f"Line {number} is not a row of 'SURF96 wave type flag mode period value error'.")
    wave, kind = cells[1].lower(), cells[2].lower()
    if wave not in _WAVES:
        raise InputError(f"Line {number}: the wave is {shown(cells[1])}, not L (Love) or R (Rayleigh).")
    if kind not in (*_KINDS, "g"):
        raise InputError(f"Line {number}: the type is {shown(cells[2])}, not C (phase), U (group) or G.")
    for cell in cells[4:8]:
        if not math.isfinite(dialect.number(cell)):
            raise InputError(f"Line {number}: {dialect.fault(cell)}.")
    mode, period, velocity, sigma = map(dialect.number, cells[4:8])
    if mode < 0:
        raise InputError(f"Line {number}: mode {mode:g} marks an unpicked peak. The fundamental is mode 0.")
    return wave, kind, mode, period, velocity, sigma


def _table_picks(table: Table, stated: str) -> tuple[list[Pick], list[str]]:
    columns = stated_columns(stated, table.values.shape[1]) if stated.strip() else header_columns(table.names)
    axis = _with_role(columns, "axis")[0]
    pairs = _value_and_error_columns(columns)
    modes = [index for index, column in enumerate(columns) if column.quantity == "mode"][:1]
    fundamental = table.column(modes[0]) == 0 if modes else np.ones(len(table.lines), bool)
    picks = [
        pick
        for value, error in pairs
        for pick, keep in zip(_column_picks(table, columns, axis, value, error), fundamental, strict=True)
        if keep
    ]
    used = {axis, *modes, *(index for pair in pairs for index in pair)}
    meanings = [
        f"{index + 1} is {_meaning(column) if index in used else 'not used'}"
        for index, column in enumerate(columns)
    ]
    notes = [f"Column {', '.join(meanings)}."]
    if not fundamental.all():
        notes.append(f"Left out {_rows(int((~fundamental).sum()))} of higher modes.")
    return picks, notes


def _with_role(columns: list[Column], role: str) -> list[int]:
    return [index for index, column in enumerate(columns) if column.quantity in ROLES[role]]


def _value_and_error_columns(columns: list[Column]) -> list[tuple[int, int | None]]:
    """Each curve's column, with the error column that names it or else follows it."""
    values, errors = _with_role(columns, "value"), _with_role(columns, "error")
    labels = [(columns[index].wave, columns[index].kind) for index in values]
    if len(set(labels)) < len(labels):
        raise ColumnsNeeded(
            "Several columns hold a velocity or slowness. State the columns, and skip the others."
        )
    pairs = []
    for value, label, end in zip(values, labels, [*values[1:], len(columns)], strict=True):
        named = [index for index in errors if (columns[index].wave, columns[index].kind) == label]
        following = [index for index in errors if value < index < end or len(values) == 1]
        if len(found := named or following) > 1:
            raise ColumnsNeeded("Several columns hold an error. State the columns, and skip the others.")
        pairs.append((value, found[0] if found else None))
    return pairs


def _column_picks(
    table: Table, columns: list[Column], axis: int, value: int, error: int | None
) -> list[Pick]:
    abscissa, measured = (_positive(table, index, columns[index]) for index in (axis, value))
    velocity = measured if columns[value].quantity == "velocity" else 1 / measured
    waves = _labels(table, _WAVES, columns[value].wave)
    kinds = _labels(table, _KINDS, columns[value].kind)
    periods = 1 / abscissa if columns[axis].quantity == "frequency" else abscissa
    if columns[axis].quantity == "wavelength":
        if "group" in kinds:
            raise InputError(
                "A wavelength gives a period only with phase velocity, and this is group velocity."
            )
        periods, kinds = abscissa / velocity, ["phase"] * len(kinds)
    sigma = [None] * len(velocity)
    if error is not None:
        unit = columns[error].unit or columns[value].unit
        sigma = _sigma(table.column(error), Column("error", unit), velocity).tolist()
    return list(map(Pick, table.lines.tolist(), waves, kinds, periods.tolist(), velocity.tolist(), sigma))


def _positive(table: Table, index: int, column: Column) -> Array:
    values = table.column(index)
    if (values <= 0).any():
        row = (values <= 0).argmax()
        raise InputError(f"Line {table.lines[row]}: the {column.quantity} is {values[row]:g}, not positive.")
    return values * column.scale


def _sigma(errors: Array, column: Column, velocity: Array) -> Array:
    """Errors in km/s. To first order, an error in slowness s = 1/v is σ_v = σ_s v²."""
    if column.unit == "factor":
        return (errors - 1) * velocity
    power = {"%": 1, "s/km": 2, "s/m": 2}.get(str(column.unit), 0)
    return errors * column.scale * velocity**power


def _labels(table: Table, known: dict[str, str], default: str | None) -> list[str | None]:
    """Each row's wave or kind, where a column of words such as Love and Rayleigh gives it."""
    for words in table.words.values():
        labels = [known.get(word.lower()) for word in words]
        if all(labels):
            return labels
        if any(labels) and not is_number(words[0]):
            row = labels.index(None)
            choices = " or ".join(dict.fromkeys(known.values()))
            raise InputError(f"Line {table.lines[row]}: {shown(words[row])} is not {choices}.")
    return [default] * len(table.lines)


def _meaning(column: Column) -> str:
    if column.quantity == "mode":
        return "the mode"
    return f"the {column.quantity} ({column.unit or 'in the unit of its value'})"


def _rows(count: int) -> str:
    return f"{count} row{'s' * (count != 1)}"
