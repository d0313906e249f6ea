"""Pages and files as they are sent: read and compressed once."""

import gzip
import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import panel
from bokeh.settings import settings as bokeh_settings

from ..templates import STATIC

LIBRARIES = ("js/bokeh.min.js", "js/bokeh-widgets.min.js", "js/bokeh-tables.min.js")  # Panel 1.9 needs all
_PANEL = Path(panel.__file__).parent / "dist"
_STYLES = [*_PANEL.glob("css/*.css"), *_PANEL.glob("bundled/theme/*.css")]
_KINDS = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

# An address is looked up here, and never made into a path.
FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in _KINDS}
FILES |= {name: Path(bokeh_settings.bokehjs_path()) / name for name in LIBRARIES}
FILES |= {f"extensions/panel/{path.relative_to(_PANEL).as_posix()}": path for path in _STYLES}
FILES["extensions/panel/panel.min.js"] = _PANEL / "panel.min.js"


class Packed(NamedTuple):
    kind: str
    plain: bytes
    gzipped: bytes
    tag: str


@cache
def packed_page(html: str) -> Packed:
    return _pack("text/html", html.encode())


@cache
def packed_file(name: str) -> Packed:
    return _pack(_KINDS[FILES[name].suffix], FILES[name].read_bytes())


def _pack(kind: str, content: bytes) -> Packed:
    tag = f'W/"{hashlib.sha256(content).hexdigest()[:20]}"'
    return Packed(f"{kind}; charset=utf-8", content, gzip.compress(content, 6), tag)
