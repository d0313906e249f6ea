"""The pages' HTML. It is the same for every visitor, so each page is rendered once."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import bokeh
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bkcore import __version__
from bkcore.files.limits import MEGABYTE
from bkcore.settings.fields import kind_of, options_of

from .. import pages
from ..charts.palette import COLOURS, MAPS, colour_map
from ..charts.plot import plot_item
from ..pages.overview import overview_panels

STATIC = Path(str(files("bkapp.static")))
TITLES = {"surface-waves": "Surface waves", "check": "Am I affected?"}


@cache
def lesson() -> list[dict[str, Any]]:
    return tomllib.loads((STATIC / "lesson.toml").read_text(encoding="utf-8"))["step"]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(STATIC), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {
        "sort_keys": False
    }  # Bokeh defines a model before it refers to it
    environment.globals |= {
        "menu": {slug: TITLES.get(slug, slug.capitalize()) for slug in pages.SLUGS},
        "colours": COLOURS,
        "version": __version__,
        "bokeh_version": bokeh.__version__,
        "megabyte": MEGABYTE,
        "kind_of": kind_of,
        "options_of": options_of,
    }
    return environment


@cache
def render_page(slug: str) -> str:
    page = pages.load(slug)
    environment = _environment()
    context = {"page": page, "fields": page.settings.fields(), "slug": slug, "title": page.title}
    macros = environment.get_template("macros.html").make_module(context)
    data = {
        "slug": slug,
        "plot": plot_item(),
        "maps": {name: colour_map(name) for name in MAPS},
        "lesson": lesson(),
    }
    exported = {name: value for name, value in vars(macros).items() if not name.startswith("_")}
    return environment.get_template(f"pages/{slug}.html").render(context | exported, data=data)


@cache
def render_overview() -> str:
    return _environment().get_template("overview.html").render(slug="", title="", panels=overview_panels())


@cache
def render_notice(title: str, text: str, root: str, retry_seconds: int = 0) -> str:
    return (
        _environment()
        .get_template("notice.html")
        .render(title=title, text=text, root=root, retry=retry_seconds)
    )
