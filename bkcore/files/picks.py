"""The measurements of a dispersion file, in s and km/s, as each format's reader collects them."""

from collections import Counter
from typing import NamedTuple

from .labels import Label


class Pick(NamedTuple):
    place: str  # Such as "Line 12".
    wave: str | None
    kind: str | None
    period: float
    velocity: float
    sigma: float  # 0 where the file gives none.


class Picks:
    """Keeps the fundamental mode, and counts all that is left out."""

    def __init__(self) -> None:
        self.kept: list[Pick] = []
        self.overtones: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        self._notes: list[str] = []

    def add(self, place: str, label: Label, period: float, velocity: float, sigma: float) -> None:
        if label.mode:
            self.overtones[str(label)] += 1
            self.leave_out("of higher modes")
        elif velocity == 0:
            self.leave_out("of zeros, which mean that nothing was picked")
        else:
            self.kept.append(Pick(place, label.wave, label.kind, period, velocity, sigma))

    def leave_out(self, what: str, count: int = 1) -> None:
        self._left_out[what] += count

    def note(self, sentence: str) -> None:
        if sentence not in self._notes:
            self._notes.append(sentence)

    @property
    def omissions(self) -> list[str]:
        return [f"Left out {count} row{'s' * (count != 1)} {what}." for what, count in self._left_out.items()]

    @property
    def notes(self) -> list[str]:
        return [*self._notes, *self.omissions]
