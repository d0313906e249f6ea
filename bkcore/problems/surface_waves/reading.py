"""The curve that the settings ask for: the synthetic one, or one from the user's file."""

from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...files.columns import ColumnsNeeded
from ...files.curves import ChoiceNeeded, Curve, parse_dispersion
from ...settings.surface_waves import SurfaceWaveSettings
from .earth import SYNTHETIC_ERROR, synthetic_curve
from .likelihood import MOST_SOLVED

MOST_PERIODS = 1000  # distinct ones


class Undecided(InputError):
    """The file can be read once the user says what its columns are, or which wave and kind are meant."""


def read_curve(settings: SurfaceWaveSettings, content: bytes | None) -> Curve:
    """A curve with its wave and kind settled, by the file or by the user, and notes on how it was read."""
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

    _require_wave_and_kind(curve)
    notes = list(curve.notes)
    distinct = len(np.unique(curve.periods))
    if distinct > MOST_PERIODS:
        raise InputError(
            f"The curve has {distinct:,} distinct periods; the limit is {MOST_PERIODS:,}. Thin it."
        )
    if distinct > MOST_SOLVED:
        notes.append(
            f"The chains solve {MOST_SOLVED} periods and interpolate the rest; the misfits shown solve all."
        )
    return replace(curve, notes=tuple(notes))


def _chosen(settings: SurfaceWaveSettings, content: bytes, columns: str) -> Curve:
    try:
        return parse_dispersion(
            content, columns=columns, wave=settings.wave, kind=settings.kind, error=settings.error
        )
    except ChoiceNeeded as need:
        raise Undecided(str(need)) from None


def _require_wave_and_kind(curve: Curve) -> None:
    """The numbers cannot tell, and a wrong guess fits them just as well with a wrong Earth."""
    unknown = {}
    if curve.wave is None:
        unknown["a Love or a Rayleigh wave"] = "the wave (--wave love or --wave rayleigh)"
    if curve.kind is None:
        unknown["phase or group velocity"] = "the kind of velocity (--kind phase or --kind group)"
    if unknown:
        raise Undecided(
            f"The file does not say whether this is {', nor whether it is '.join(unknown)}. "
            f"State {' and '.join(unknown.values())}."
        )
