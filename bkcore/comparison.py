"""The only place where two results are compared, and a difference is called real."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array

RESOLVED = 4.0  # standard errors. Dozens of differences are looked at together, so chance often passes three.


@dataclass(frozen=True, eq=False)
class Difference:
    """One result less another, and the Monte Carlo standard error of that; arrays or plain numbers."""

    value: Array
    error: Array

    @property
    def scores(self) -> Array:
        """Its size in standard errors."""
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.nan_to_num(np.abs(self.value) / self.error)

    @property
    def resolved(self) -> Array:
        """Where it is real: beyond Monte Carlo noise."""
        return self.scores > RESOLVED
