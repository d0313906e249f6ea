"""The command line and the web dashboard of BK Explorer."""

from importlib import import_module
from typing import Any

__all__ = ["plot", "view"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `--help` does not wait for Panel."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".notebook", __name__), name)
