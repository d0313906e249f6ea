"""One module a page. Pages never import one another."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .base import Page

# In the order of the menu. Each is a module here, with a `PAGE`.
SLUGS = ["explore", "design", "impedance", "surface-waves", "tomography", "debate", "check"]


@cache
def load(slug: str) -> "Page":
    return import_module(f".{slug.replace('-', '_')}", __name__).PAGE
