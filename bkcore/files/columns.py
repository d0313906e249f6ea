"""What each column of a dispersion table means, from its header or from the user."""

import re
import unicodedata
from dataclasses import dataclass

from ..errors import InputError
from .dialect import shown

# Each quantity's units, as multiples of s, km and km/s.
SCALES = {
    "period": {"s": 1.0, "ms": 1e-3},
    "frequency": {"Hz": 1.0},
    "wavelength": {"km": 1.0, "m": 1e-3},
    "velocity": {"km/s": 1.0, "m/s": 1e-3},
    "slowness": {"s/km": 1.0, "s/m": 1e3},
    "error": {"km/s": 1.0, "m/s": 1e-3, "s/km": 1.0, "s/m": 1e3, "%": 0.01, "factor": 1.0},
}
ROLES = {
    "axis": ("period", "frequency", "wavelength"),
    "value": ("velocity", "slowness"),
    "error": ("error",),
}
CHOICES = {
    role: tuple(f"{quantity}:{unit}" for quantity in quantities for unit in SCALES[quantity])
    for role, quantities in ROLES.items()
}
EXAMPLE = "'period:s,velocity:km/s' or 'frequency:Hz,slowness:s/m,error:factor'"

# The first match wins, so "velocity error" is an error and "phase velocity, mode 0" a velocity.
_QUANTITIES = {
    "error": r"err(ors?)?|sigma|σ|std(ev|dev|err)?|sd|unc(ert\w*)?|deviation|d[uvc]",
    "velocity": r"\w*velocit(y|ies)|vel|speed",
    "slowness": r"slow(ness)?",
    "period": r"per(iods?)?",
    "frequency": r"freq(uency|uencies)?",
    "wavelength": r"wavelengths?|wave length|lambda|λ",
    "mode": r"mode",
}
_SYMBOLS = {"period": "t", "frequency": "f", "velocity": r"[cu]|v(r|l|g|gr|ph)?|group|phase|love|rayleigh"}
_UNITS = {
    "km/s": r"km (per )?s(ec)?( 1)?|kmps|kms",
    "m/s": r"m (per )?s(ec)?( 1)?|mps|ms 1",
    "s/km": r"s(ec)? (per )?km( 1)?",
    "s/m": r"s(ec)? (per )?m( 1)?",
    "%": r"percent|pct",
    "factor": r"factor",
    "Hz": r"hz|hertz|1 s",
    "ms": r"ms",
    "s": r"s|secs?|seconds?",
    "km": r"km",
    "m": r"m|metres|meters",
}
_WAVES = {"love": "love", "rayleigh": "rayleigh"}
_KINDS = {"phase": "phase", "group": "group"}


class ColumnsNeeded(InputError):
    """The file does not say what its columns are, so the user has to."""


@dataclass(frozen=True)
class Column:
    quantity: str | None  # A key of SCALES, "mode", or None for a column that is not used.
    unit: str | None = None
    wave: str | None = None
    kind: str | None = None

    @property
    def scale(self) -> float:
        return SCALES[str(self.quantity)][str(self.unit)]


def header_columns(names: tuple[str, ...]) -> list[Column]:
    if not names:
        raise ColumnsNeeded(
            "The file has no header, and bare columns are never guessed: seconds and hertz look alike. "
            f"State the columns, such as {EXAMPLE}."
        )
    columns = [_column(name) for name in names]
    _check(columns, names, "The header")
    return columns


def stated_columns(text: str, width: int) -> list[Column]:
    """Columns as the user lists them. Those past the end of the list are not used."""
    entries = tuple(entry.strip() for entry in text.split(","))
    if len(entries) > width:
        raise ColumnsNeeded(f"{len(entries)} columns are stated, but the file has {width}.")
    columns = [_column(entry) for entry in entries]
    for entry, column in zip(entries, columns, strict=True):
        if column.quantity is None and entry.lower() not in ("skip", "-", ""):
            raise ColumnsNeeded(f"{shown(entry)} is not a column. Use {', '.join(SCALES)}, mode or skip.")
    _check(columns, entries, "The list of columns")
    return columns + [Column(None)] * (width - len(columns))


def _column(name: str) -> Column:
    plain = unicodedata.normalize("NFKC", name[:200]).replace("%", " percent ")
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", plain)  # PhaseVelocity
    words = " ".join(re.findall(r"[^\W_]+", spaced.lower()))
    quantity = _first(_QUANTITIES, words) or _first(_SYMBOLS, words)
    # A unit ends the name, so that "km/s" is never read as "s", nor "m/s²" as "m/s".
    unit = _first(_UNITS, words, end=r"( mode \d+)?$")
    if "mhz" in words or (
        quantity == "error" and unit is None and _first({"": r"rel\w*|k?m|cm|ft"}, words) == ""
    ):
        unit = "unknown"
    return Column(quantity, unit, _first(_WAVES, words), _first(_KINDS, words))


def _first(patterns: dict[str, str], words: str, end: str = r"\b") -> str | None:
    return next((key for key, pattern in patterns.items() if re.search(rf"\b({pattern}){end}", words)), None)


def _check(columns: list[Column], names: tuple[str, ...], source: str) -> None:
    advice = f"State the columns, such as {EXAMPLE}."
    for role in ("axis", "value"):
        if not any(column.quantity in ROLES[role] for column in columns):
            listed = ", ".join(map(shown, names[:8]))
            raise ColumnsNeeded(f"{source} ({listed}) names no {' or '.join(ROLES[role])}. {advice}")
    for name, column in zip(names, columns, strict=True):
        units = SCALES.get(column.quantity or "")
        # An error with no unit of its own is in the unit of its value.
        if units and column.unit not in units and (column.quantity, column.unit) != ("error", None):
            raise ColumnsNeeded(
                f"{source} gives no known unit for {shown(name)} ({' or '.join(units)}). {advice}"
            )
