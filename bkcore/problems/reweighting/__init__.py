"""What a finished inversion would have given under another prior, with no new forward runs.

Multiplying the prior by a factor multiplies the posterior by the same factor, so each draw is weighted by it.
"""

from .api import assess, check
from .result import Check, Probabilities

__all__ = ["Check", "Probabilities", "assess", "check"]
