"""The inversion under the constraint: vp and density follow vs, whose prior comes from the rule."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...files.curves import Curve
from ...forward.layers import gardner
from ...jit import kernel
from ...sampling.target import Moves, Target
from ...sampling.warp import NODES, REACH, warp, warp_all, warp_table
from .earth import Earth
from .likelihood import (
    DENSITY,
    VP,
    VS,
    Observations,
    Workspace,
    fill_response,
    log_likelihood,
    observations,
    workspace,
)
from .starts import fitted_start


class Tied(NamedTuple):
    data: Observations
    thickness: Array
    tables: Array  # each layer's prior, as a warp
    vp_vs: float
    directions: Array


@kernel(_nrt=False)
def _log_density(
    model: Tied, scratch: tuple[Workspace, Array], position: Array, gradient: Array
) -> tuple[float, float]:
    space, slopes = scratch
    material = space.material
    log_prior = warp(model.tables, position, material[VS], slopes, gradient)
    for row in range(position.size):
        material[VP, row] = model.vp_vs * material[VS, row]
        material[DENSITY, row] = gardner(material[VP, row])
    fit = log_likelihood(model.data, model.thickness, space)
    if fit > -math.inf:
        fill_response(model.data, model.thickness, model.directions, space)
        for row in range(position.size):
            gradient[1, row] = space.response[0, row] * slopes[row] / material[VS, row]
    return log_prior, fit


def tied_target(curve: Curve, earth: Earth, prior: Callable[[Array], Array]) -> Target:
    """The posterior of vs in each layer, given its prior density along the constraint."""
    # The rule is asked once for all layers: between these nodes, log–log interpolation is exact for a power.
    nodes = np.geomspace(earth.tied_bounds.min(), earth.tied_bounds.max(), 257)
    known = np.log(nodes), np.log(prior(nodes))
    tables = np.stack(
        [warp_table(lambda vs: np.exp(np.interp(np.log(vs), *known)), *each) for each in earth.tied_bounds]
    )
    # Along the constraint vp grows as vs, and density as Gardner's power of it.
    directions = np.array([[1.0, 1.0, math.log2(gardner.py_func(2.0) / gardner.py_func(1.0))]])
    data = observations(curve)

    def start(generator: np.random.Generator) -> Array:
        vs, normal = fitted_start(curve, earth, generator), np.linspace(-REACH, REACH, NODES)
        return np.clip(
            [np.interp(value, table, normal) for value, table in zip(vs, tables, strict=True)], -5, 5
        )

    return Target(
        _log_density,
        Tied(data, np.append(earth.thickness, math.inf), tables, float(earth.vp_vs), directions),
        (workspace(data, earth.layers, len(directions)), np.empty(earth.layers)),
        start,
        partial(warp_all, tables),
        earth.names,
        Moves(hamiltonian=1.0),
        most_leapfrogs=14,
    )
