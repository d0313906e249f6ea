"""Columns picked by name, by pattern or by number."""

import re
from collections.abc import Sequence

from ...errors import InputError
from ..dialect import shown
from .names import kind_of, listed

_COMMA = re.compile(r",(?![\d, ]*\])")  # but not the one in vs[1,2]


def pick_columns(names: Sequence[str], wanted: str | Sequence[str | int] | None) -> tuple[str, ...]:
    """The names that a list such as ``"vs1,vs2"``, ``"vs*"``, ``"vs"`` or ``"1-15"`` picks; all by default.

    Numbers count the parameters from 1. ``vs`` picks ``vs[0]``, ``vs.1``, ``vs2`` and so on.
    """
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in names else [each for each in _COMMA.split(wanted) if each.strip()]
    if not wanted:
        return tuple(names)
    picked = {name for entry in wanted for name in _matches(names, str(entry).strip())}
    return tuple(name for name in names if name in picked)


def _matches(names: Sequence[str], entry: str) -> Sequence[str]:
    if entry in names:
        return [entry]
    if span := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", entry):
        first, last = int(span[1]), int(span[2] or span[1])
        if not 1 <= first <= last <= len(names):
            raise InputError(f"{shown(entry)} is outside the parameters, which count from 1 to {len(names)}.")
        return names[first - 1 : last]
    start, star, end = entry.lower().partition("*")
    matches = [
        name
        for name in names
        if (name.lower().startswith(start) and name.lower().endswith(end) if star else start in _stems(name))
    ]
    if not matches:
        raise InputError(f"No column matches {shown(entry)}. The parameters are {listed(names, 12)}.")
    return matches


def _stems(name: str) -> tuple[str, ...]:
    return name.lower(), name.lower().partition("[")[0], kind_of(name)
