"""How long to sample a curve."""


from ...files.curves import Curve
from ...sampling.run import Plan
from .earth import Earth


def plan_for(curve: Curve, earth: Earth) -> Plan:
    return Plan(warmup=300, budget=6000, first_check=1000)
