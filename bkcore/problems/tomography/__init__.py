"""Travel-time tomography of a synthetic chequerboard (Zhao, Curtis & Mosegaard, section 3.3)."""

from .problem import Problem, prepare, start
from .results import findings

__all__ = ["Problem", "findings", "prepare", "start"]
