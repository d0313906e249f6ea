"""The ground and the stations. Lengths are in km; row 0 of a map is at y = 0."""

import numpy as np

from bkcore.arrays import Array
from bkcore.errors import InputError
from bkcore.settings.tomography import MOST_STATIONS, TomographySettings

CELLS = 16
CELL_SIZE = 0.5
SIDE = CELLS * CELL_SIZE
SLOW, FAST = 1.0, 2.0  # km/s
_SQUARE = 4  # cells along a square of the chequerboard
_RADIUS = 3.6

# Both cover the lower right densely and leave the upper left to a few rays, as in Fig. 16 of the paper.
UNEVEN = {
    "corner": [
        (0.6, 7.3), (0.5, 2.7), (5.3, 7.5), (2.6, 0.4), (3.7, 0.4), (4.8, 0.4), (5.9, 0.4), (7.0, 0.4),
        (7.6, 1.0), (7.6, 2.1), (7.6, 3.2), (7.6, 4.3), (7.6, 5.4), (4.6, 3.4),
    ],
    "cluster": [
        (0.7, 5.2), (2.9, 7.4), (3.4, 0.6), (3.6, 2.5), (4.7, 1.4), (4.9, 3.5), (5.5, 4.6), (5.6, 0.5),
        (6.3, 2.6), (7.3, 0.8), (7.5, 3.3), (7.3, 4.8),
    ],
}  # fmt: skip


def chequerboard(block: int = 1) -> Array:
    """The true velocity of each block of `block` × `block` cells."""
    row, column = np.indices((CELLS // block, CELLS // block)) * block // _SQUARE
    return np.where((row + column) % 2, FAST, SLOW)


def ring(count: int) -> Array:
    """Stations evenly spaced on a circle, to the nearest 10 m, so that a link holds them exactly."""
    angles = 2 * np.pi * (np.arange(count) + 0.5) / max(count, 1)
    return np.round(SIDE / 2 + _RADIUS * np.c_[np.cos(angles), np.sin(angles)], 2)


def block_at(x: float, y: float, block: int) -> int:
    """The number of the block that holds a point, counted along rows."""
    across = CELLS // block
    column, row = np.clip(np.array([x, y]) // (block * CELL_SIZE), 0, across - 1)
    return int(row * across + column)


def block_centres(block: int) -> Array:
    """x and y of each block, (2, blocks)."""
    row, column = np.divmod(np.arange((CELLS // block) ** 2), CELLS // block)
    return (np.array([column, row]) + 0.5) * block * CELL_SIZE


def read_points(name: str, text: str) -> Array:
    """The points of a setting written as "x,y;x,y;…", (n, 2)."""
    points = []
    for entry in filter(str.strip, text.split(";")):
        try:
            x, y = map(float, entry.split(","))
        except ValueError:
            raise InputError(f"{name} takes points as x,y in km, not {entry[:40]!r}.") from None
        if not (0 <= x <= SIDE and 0 <= y <= SIDE):
            raise InputError(f"{name}: ({x:g}, {y:g}) is outside the map, which spans 0 to {SIDE:g} km.")
        points.append((x, y))
    return np.reshape(points, (-1, 2))


def stations_of(settings: TomographySettings) -> Array:
    """Where the settings put the stations, (n, 2)."""
    if not settings.positions:
        return ring(settings.stations) if settings.layout == "ring" else np.array(UNEVEN[settings.layout])
    stations = read_points("positions", settings.positions)
    if len(stations) > MOST_STATIONS:
        raise InputError(f"There are {len(stations)} stations; the limit is {MOST_STATIONS}.")
    return stations


def chosen_point(settings: TomographySettings) -> tuple[float, float]:
    points = read_points("cell", settings.cell)
    if len(points) != 1:
        raise InputError("cell takes one point, as x,y in km.")
    return points[0, 0], points[0, 1]
