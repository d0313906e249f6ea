"""The only place where two results are compared, and a difference is called real."""

from .difference import RESOLVED, Difference
from .runs import comparable, contrast, divergences, evidence_table, joint_divergence, shift_table, shifts

__all__ = [
    "RESOLVED",
    "Difference",
    "comparable",
    "contrast",
    "divergences",
    "evidence_table",
    "joint_divergence",
    "shift_table",
    "shifts",
]
