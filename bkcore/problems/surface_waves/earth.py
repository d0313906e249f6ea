"""The layers and their prior bounds, and the synthetic example."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...files.curves import Curve
from ...forward.dispersion import dispersion
from ...forward.layers import gardner
from ...parametrisations import VP_OVER_VS

VP_BOUNDS_FACTOR = 1.7  # The paper's vp bounds are this times its vs bounds, where vp = 1.73 vs.
DENSITY_BOUNDS = (1.0, 4.0)  # g/cm³

SYNTHETIC_VS = np.array([2.6, 2.9, 3.1, 3.2, 3.3, 3.35, 3.4, 3.45, 3.5, 3.55, 3.6, 3.65, 3.7, 3.75, 3.9])
SYNTHETIC_PERIODS = np.array([4.0, 6, 8, 9, 10, 11, 12, 15])
SYNTHETIC_ERROR = 4.0  # per cent


@dataclass(frozen=True)
class Earth:
    """Layers that thicken steadily with depth, and uniform bounds on vs that run straight down them."""

    layers: int = 15  # with the half-space
    depth: float = 14.0  # km, to the half-space
    thickening: float = 1.0  # the deepest layer's thickness over the top one's
    lower_top: float = 1.5  # km/s
    lower_bottom: float = 2.2
    upper_top: float = 4.3
    upper_bottom: float = 5.0
    vp_vs: float = VP_OVER_VS

    def __post_init__(self) -> None:
        for end in ("top", "bottom"):
            lower, upper = getattr(self, f"lower_{end}"), getattr(self, f"upper_{end}")
            if upper < 1.05 * lower:
                raise InputError(
                    f"upper-{end} ({upper:g} km/s) must be at least 5 % above lower-{end} ({lower:g} km/s)."
                )

    @property
    def thickness(self) -> Array:
        growth = np.geomspace(1, self.thickening, self.layers - 1)
        return growth * (self.depth / growth.sum())

    @property
    def edges(self) -> Array:
        """Depths of the layers' tops, and a foot at which to stop drawing the half-space."""
        drawn = max(self.thickness[-1], self.depth / 14)
        return np.cumsum([0, *self.thickness, drawn])

    @property
    def vs_bounds(self) -> Array:
        """(layers, 2)."""
        return np.linspace(
            (self.lower_top, self.upper_top), (self.lower_bottom, self.upper_bottom), self.layers
        )

    @property
    def vp_bounds(self) -> Array:
        return self.vs_bounds * (self.vp_vs * VP_BOUNDS_FACTOR / VP_OVER_VS)

    @property
    def tied_bounds(self) -> Array:
        """The vs bounds, trimmed to where vp = (vp/vs) × vs keeps within its own."""
        vs, allowed = self.vs_bounds, self.vp_bounds / self.vp_vs
        return np.column_stack([np.maximum(vs[:, 0], allowed[:, 0]), np.minimum(vs[:, 1], allowed[:, 1])])

    @property
    def density_bounds(self) -> tuple[float, float]:
        """The paper's, widened if need be to hold Gardner's density for every vp."""
        reached = gardner.py_func(self.vp_bounds)
        return min(DENSITY_BOUNDS[0], 0.9 * reached.min()), max(DENSITY_BOUNDS[1], 1.1 * reached.max())

    @property
    def limits(self) -> Array:
        """The bounds of vs, vp and density, (3, 2, layers)."""
        return np.array(
            [self.vs_bounds.T, self.vp_bounds.T, np.tile(self.density_bounds, (self.layers, 1)).T]
        )

    def layer_at(self, depth: float) -> int:
        return int(np.searchsorted(self.edges[1:-1], depth * (1 + 1e-9)))

    def predict(self, curve: Curve, vs: Array, periods: Array | None = None) -> Array:
        """The curves of models that keep to the constraint, at the data's periods unless told otherwise."""
        at = curve.periods if periods is None else periods
        return dispersion(
            self.thickness, vs, at, vp=self.vp_vs * vs, wave=str(curve.wave), kind=str(curve.kind)
        )


@dataclass(frozen=True)
class FollowingEarth(Earth):
    """Its bounds rise from top to bottom as a curve's velocity rises with wavelength.

    The lower one follows the waves that barely reach a layer, and the upper one those that pass well below.
    """

    wavelengths: tuple[float, ...] = ()  # km, rising
    shares: tuple[float, ...] = ()  # the velocity at each, from 0 for the slowest to 1 for the fastest

    @property
    def vs_bounds(self) -> Array:
        felt = np.column_stack([2.0 * self.edges[:-1], 6.0 * self.edges[1:]])
        shares = np.interp(felt, self.wavelengths, self.shares)
        shares[0], shares[-1] = 0.0, 1.0
        top, bottom = super().vs_bounds[[0, -1]]
        return top + shares * (bottom - top)


def synthetic_curve(wave: str = "love", kind: str = "group", error: float = SYNTHETIC_ERROR) -> Curve:
    """A smooth crust's curve at the paper's eight periods, to the nearest m/s, with no noise added."""
    velocity = dispersion(Earth().thickness, SYNTHETIC_VS, SYNTHETIC_PERIODS, wave=wave, kind=kind).round(3)
    note = f"Synthetic: computed from a known crust, with errors of {error:g} % and no noise added."
    return Curve(SYNTHETIC_PERIODS, velocity, velocity * error / 100, wave, kind, (note,))
