"""The curve that the settings ask for: the synthetic one, or one from the user's file."""

from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...files.columns import ColumnsNeeded
from ...files.curves import Curve, find_curves, parse_dispersion
from ...settings.surface_waves import SurfaceWaveSettings
from .earth import SYNTHETIC_ERROR, synthetic_curve
from .likelihood import MOST_SOLVED

MOST_PERIODS = 1000  # distinct ones


class Undecided(InputError):
    """The file can be read once the user says what its columns are, or which curve is meant."""


def read_curve(settings: SurfaceWaveSettings, content: bytes | None) -> Curve:
    """A curve with its wave and kind settled, and notes on all that was assumed."""
    if content is None:
        return synthetic_curve(
            settings.wave or "love", settings.kind or "group", settings.error or SYNTHETIC_ERROR
        )
    try:
        curve = _chosen(settings, content, settings.columns)
    except ColumnsNeeded as need:
        if not (settings.first_column and settings.second_column):
            raise Undecided(str(need)) from None
        picks = settings.first_column, settings.second_column, settings.third_column
        try:
            curve = _chosen(settings, content, ",".join(filter(None, picks)))
        except InputError as error:
            raise Undecided(str(error)) from None

    notes = list(curve.notes)
    if curve.wave is None:
        notes.append(
            "The file does not name the wave, so it is taken as Love. Set the wave if it is Rayleigh."
        )
    if curve.kind is None:
        notes.append("The file does not say phase or group velocity, so it is taken as group.")
    distinct = len(np.unique(curve.periods))
    if distinct > MOST_PERIODS:
        raise InputError(
            f"The curve has {distinct:,} distinct periods; the limit is {MOST_PERIODS:,}. Thin it."
        )
    if distinct > MOST_SOLVED:
        notes.append(
            f"The chains solve {MOST_SOLVED} periods and interpolate the rest; the misfits shown solve all."
        )
    return replace(curve, wave=curve.wave or "love", kind=curve.kind or "group", notes=tuple(notes))


def _chosen(settings: SurfaceWaveSettings, content: bytes, columns: str) -> Curve:
    wave, kind = settings.wave, settings.kind
    try:
        return parse_dispersion(content, columns=columns, wave=wave, kind=kind, error=settings.error)
    except InputError as error:
        matching = [
            curve
            for curve in find_curves(content, columns)  # raises again if the file itself is at fault
            if len({wave, curve.wave} - {None}) < 2 and len({kind, curve.kind} - {None}) < 2
        ]
        if len(matching) == 1:
            raise
        raise Undecided(str(error)) from None
