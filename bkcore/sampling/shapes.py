"""Shapes fitted to a cloud of points, for proposals to follow."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from math import comb
from typing import Self

import numpy as np

from ..arrays import Array

MOST_TERMS = 300  # of a bend: a cubic in 10 axes
POINTS_A_TERM = 6
WORTH_BENDING, WORTH_A_CUBIC = 0.2, 3.0  # gains, in the log of the squared volume


@dataclass(frozen=True, eq=False)
class Gaussian:
    """x = centre + w @ factor, for a standard normal w."""

    centre: Array
    factor: Array
    inverse: Array

    @classmethod
    def fit(cls, points: Array, shrinkage: float = 0.0) -> Self:
        """Correlations are scaled by 1 − `shrinkage`. The principal axes come longest first."""
        centre = points.mean(axis=0)
        offsets = points - centre
        covariance = offsets.T @ offsets / len(points)
        scale = np.sqrt(np.diag(covariance)).clip(1e-14)
        covariance = (1.0 - shrinkage) * covariance + shrinkage * np.diag(scale**2)
        variances, axes = np.linalg.eigh(covariance)
        lengths = np.sqrt(variances[::-1].clip(max(1e-15 * variances[-1], 1e-28)))
        return cls(centre, (axes[:, ::-1] * lengths).T.copy(), axes[:, ::-1] / lengths)

    def to_normal(self, points: Array) -> Array:
        return (points - self.centre) @ self.inverse

    def from_normal(self, normal: Array) -> Array:
        return normal @ self.factor + self.centre


@dataclass(frozen=True, eq=False)
class BentGaussian:
    """A Gaussian whose short axes are offset by a polynomial in its `long` ones.

    Precise data confine a posterior to a thin, curved sheet, which no Gaussian follows far. The offset
    is a shear, so it changes no volume.
    """

    straight: Gaussian
    long: int
    degree: int
    bend: Array  # (terms, short axes)
    thickness: Gaussian  # of what the polynomial leaves

    def to_normal(self, points: Array) -> Array:
        normal = self.straight.to_normal(points)
        offset = _terms(normal[:, : self.long], self.degree) @ self.bend
        normal[:, self.long :] = self.thickness.to_normal(normal[:, self.long :] - offset)
        return normal

    def from_normal(self, normal: Array) -> Array:
        long, short = normal[:, : self.long], normal[:, self.long :]
        short = self.thickness.from_normal(short) + _terms(long, self.degree) @ self.bend
        return self.straight.from_normal(np.hstack([long, short]))


def fit_bent(points: Array) -> Gaussian | BentGaussian:
    """The bend that thins the cloud most, allowing for what chance would give; or no bend."""
    count, size = points.shape
    straight = Gaussian.fit(points, shrinkage=0.0 if count > 8 * size else size / (size + count))
    normal = straight.to_normal(points)
    gain, best = _best_bend(straight, normal, 2)
    if gain > WORTH_A_CUBIC or size <= 4:
        gain, best = max((gain, best), _best_bend(straight, normal, 3), key=lambda found: found[0])
    return best if gain > WORTH_BENDING else straight


def _best_bend(straight: Gaussian, normal: Array, degree: int) -> tuple[float, Gaussian | BentGaussian]:
    count, size = normal.shape
    used = {long: comb(long + degree, degree) for long in range(1, min(size, 15))}
    used = {long: terms for long, terms in used.items() if terms <= min(MOST_TERMS, count / POINTS_A_TERM)}
    if not used:
        return 0.0, straight
    terms = _terms(normal[:, : max(used)], degree)
    # Terms are ordered by their last axis, so one factorisation serves every number of long axes.
    factor = np.linalg.cholesky(terms.T @ terms + 1e-6 * count * np.eye(terms.shape[1]))
    explained, total = np.linalg.solve(factor, terms.T @ normal), normal.T @ normal

    def overfit(long: int) -> float:
        """How much larger the residual variance is on new points. Resampling leaves about half distinct."""
        return (count + 2.0 * used[long]) / (count - 2.0 * used[long])

    def gain(long: int) -> float:
        whole, part = total[long:, long:] + 1e-9 * np.eye(size - long), explained[: used[long], long:]
        before, after = np.linalg.slogdet(np.stack([whole, whole - part.T @ part]))[1]
        return float(before - after - (size - long) * np.log(overfit(long)))

    gained, long = max((gain(long), long) for long in used)
    bend = np.linalg.solve(factor[: used[long], : used[long]].T, explained[: used[long], long:])
    left = (normal[:, long:] - terms[:, : used[long]] @ bend) * np.sqrt(overfit(long))
    return gained, BentGaussian(straight, long, degree, bend, Gaussian.fit(left))


def _terms(axes: Array, degree: int) -> Array:
    """Every product of up to `degree` axes: 1, a, a², b, ab, b², …"""
    padded = np.vstack([np.ones(len(axes)), axes.T])
    first, *others = _factors(len(padded), degree)
    products = padded[first]
    for each in others:
        products *= padded[each]
    return products.T


@cache
def _factors(count: int, degree: int) -> Array:
    return np.transpose(sorted(combinations_with_replacement(range(count), degree), key=max))
