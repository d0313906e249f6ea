"""A user's posterior samples, from the files and objects that samplers leave."""

from .draws import Samples
from .read import as_samples, parse_samples, read_samples

__all__ = ["Samples", "as_samples", "parse_samples", "read_samples"]
