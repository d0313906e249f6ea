"""A difference with its Monte Carlo error, and when it is real."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..arrays import Array

RESOLVED = 4.0  # standard errors. Dozens of differences are looked at together, so chance often passes three.
DECISIVE = 3.0  # standard errors, for one claim that was stated beforehand


@dataclass(frozen=True, eq=False)
class Difference:
    """One result less another, and the Monte Carlo standard error of that; arrays or plain numbers."""

    value: Any
    error: Any

    @classmethod
    def between(cls, first: tuple[Any, Any], second: tuple[Any, Any]) -> Self:
        """Of two independent results, each a value and its error."""
        return cls(np.subtract(first[0], second[0]), np.hypot(first[1], second[1]))

    @classmethod
    def average(cls, repeats: "list[Difference]") -> Self:
        """Of independent repeats."""
        values, errors = np.transpose([(each.value, each.error) for each in repeats])
        return cls(values.mean(), np.linalg.norm(errors) / len(repeats))

    def __sub__(self, other: "Difference") -> "Difference":
        return Difference.between((self.value, self.error), (other.value, other.error))

    @property
    def scores(self) -> Array:
        """Its size in standard errors."""
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.nan_to_num(np.abs(self.value) / self.error)

    @property
    def resolved(self) -> Array:
        """Where it is real: beyond Monte Carlo noise."""
        return self.scores > RESOLVED

    def has_sign(self, sign: int = 1) -> bool | None:
        """The verdict on a claim that this one number has that sign; None if its error allows either."""
        return bool(sign * self.value > 0) if self.scores > DECISIVE else None
