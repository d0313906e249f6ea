"""A curve's columns, converted to periods in s and to velocities and errors in km/s."""

import numpy as np

from ..arrays import Array
from ..errors import InputError
from . import geopsy
from .columns import SCALES, Column, ColumnsNeeded, Roles
from .table import Table


def measurements(table: Table, rows: Array, columns: list[Column], roles: Roles) -> Array:
    """Period (s), velocity and error (km/s) of each row."""
    axis, value = columns[roles["axis"]], columns[roles["value"]]
    abscissa, measured = (
        _positive(table, rows, roles[name], columns[roles[name]]) for name in ("axis", "value")
    )
    velocity = measured if value.quantity == "velocity" else 1 / measured
    periods = {"period": abscissa, "frequency": 1 / abscissa, "wavelength": abscissa / velocity}
    sigma = np.zeros(len(rows))
    if "error" in roles:
        unit = columns[roles["error"]].unit or value.unit
        sigma = _sigma(_cells(table, rows, roles["error"]), str(unit), velocity)
    elif "low" in roles:
        ends = [
            _bound(table, rows, roles[name], columns[roles[name]].unit or value.unit)
            for name in ("low", "high")
        ]
        low, high = np.sort(ends, axis=0)
        # The margin is for a bound that equals its value, in another unit.
        if (outside := (velocity < low * (1 - 1e-9)) | (velocity > high * (1 + 1e-9))).any():
            raise InputError(
                f"Line {table.lines[rows[outside.argmax()]]}: the {value.quantity} is outside its bounds. "
                "If those columns hold errors, state the columns."
            )
        sigma = (high - low) / 2
    return np.column_stack([periods[str(axis.quantity)], velocity, sigma])


def _cells(table: Table, rows: Array, index: int) -> Array:
    values = table.values[rows, index]
    return values if np.isfinite(values).all() else table.column(index)[rows]


def _positive(table: Table, rows: Array, index: int, column: Column) -> Array:
    values = _cells(table, rows, index)
    if (values <= 0).any():
        row = (values <= 0).argmax()
        raise InputError(
            f"Line {table.lines[rows[row]]}: the {column.quantity} is {values[row]:g}, not positive."
        )
    return values * SCALES[str(column.quantity)][str(column.unit)]


def _bound(table: Table, rows: Array, index: int, unit: str | None) -> Array:
    """A bound on a velocity or a slowness, as a velocity in km/s."""
    for quantity, power in (("velocity", 1), ("slowness", -1)):
        if unit in SCALES[quantity]:
            return _positive(table, rows, index, Column(quantity, unit)) ** power
    raise ColumnsNeeded(
        f"Column {index + 1} is a bound in no unit of velocity or slowness. State the columns."
    )


def _sigma(errors: Array, unit: str, velocity: Array) -> Array:
    """Errors in km/s. To first order, an error in slowness s = 1/v is σ_v = σ_s v²."""
    if unit in ("factor", "dinver"):
        return (errors - 1 if unit == "factor" else geopsy.relative_error(errors)) * velocity
    power = {"%": 1, "s/km": 2, "s/m": 2}.get(unit, 0)
    return errors * SCALES["error"][unit] * velocity**power
