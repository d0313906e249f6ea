"""The overview's picture: one line, three bands, three answers, as outlines for inline SVG."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bkcore.bands.conditional import conditional

from ..plots.bands import Outline
from ..plots.densities import trace

# An ε for each parametrisation that makes the three bands about as wide as one another.
_BANDS = {"velocity": 0.14, "slowness": 0.11, "w": 0.25}


def overview_panels() -> list[dict[str, Any]]:
    """Points are in the units of the axes; the template places them."""
    panels = []
    for name, epsilon in _BANDS.items():
        limit = conditional("v1=2v2", name)
        assert limit.density is not None
        panels.append(
            {
                "colour": name,
                "label": limit.space.parametrisation.label,
                "band": _points(*Outline.of(conditional("v1=2v2", name, epsilon=epsilon)).polygons()[0]),
                "density": _points(*trace(limit.density)),
                "mean": limit.mean,
            }
        )
    return panels


def _points(x: ArrayLike, y: ArrayLike) -> str:
    pairs = np.column_stack([x, y])
    return " ".join(f"{x:.3f},{y:.3f}" for x, y in pairs[np.isfinite(pairs).all(axis=1)])
