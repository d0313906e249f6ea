"""How long to sample a curve."""

import numpy as np

from ...files.curves import Curve
from ...sampling.run import Plan
from .earth import Earth
from .likelihood import observations

# A step's work is counted in passes of eight Love frequencies through one layer; the default problem's is 15.
WORK_ALLOWED = 1_500_000
FIRST_LOOK = 20_000
RAYLEIGH_WORK = 3


def step_work(curve: Curve, earth: Earth) -> int:
    data = observations(curve)
    return len(data.omega) * earth.layers * (RAYLEIGH_WORK if data.rayleigh else 1)


def plan_for(curve: Curve, earth: Earth) -> Plan:
    """Fewer steps for a costlier curve, so that a run which cannot converge still ends in a minute or so."""
    work = step_work(curve, earth)
    return Plan(
        warmup=300,
        budget=int(np.clip(WORK_ALLOWED / work, 1000, 20_000)),
        first_check=int(np.clip(FIRST_LOOK / work, 200, 1200)),
    )
