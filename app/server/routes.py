"""Everything that the server answers. None of Panel's or Bokeh's own pages is exposed."""

import random
import re
from typing import Any
from urllib.parse import urlencode

from tornado.web import HTTPError, RequestHandler

from bkcore import __version__
from bkcore.settings.fields import as_text

from .. import pages
from . import assets, templates
from .session import Socket, new_token
from .visitors import Visitors

# BokehJS needs inline styles. Nothing may be fetched from, or sent to, another origin.
_POLICY = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; base-uri 'none'"


class Route(RequestHandler):
    """Answers 404; the other routes are built on it."""

    def initialize(self, visitors: Visitors, root: str) -> None:
        self.visitors, self.root = visitors, root

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", _POLICY)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cache-Control", "no-cache")
        self.clear_header("Server")

    def get(self, *_: str) -> None:
        raise HTTPError(404)

    def head(self, *parts: str) -> None:
        self.get(*parts)

    def send(self, packed: assets.Packed) -> None:
        self.set_header("Content-Type", packed.kind)
        self.set_header("Vary", "Accept-Encoding")
        self.set_header("Etag", packed.tag)
        if self.check_etag_header():
            self.set_status(304)
        elif "gzip" in self.request.headers.get("Accept-Encoding", ""):
            self.set_header("Content-Encoding", "gzip")
            self.write(packed.gzipped)
        else:
            self.write(packed.plain)

    def refuse_if_full(self) -> None:
        if self.visitors.full:
            raise HTTPError(503)

    def write_error(self, status_code: int, **_: Any) -> None:
        if status_code == 503:
            seconds = random.randint(4, 8)  # so that a waiting class does not all knock at once
            self.set_header("Retry-After", seconds)
            text = "Every place is taken just now. This page tries again by itself, and keeps your settings."
            self.write(templates.render_notice("The room is full", text, self.root, seconds))
        elif status_code >= 500:
            self.write(
                templates.render_notice("Something failed", "The fault is in the server’s log.", self.root)
            )
        else:
            self.write(
                templates.render_notice("No such page", "There is nothing at this address.", self.root)
            )


class Overview(Route):
    def get(self, *_: str) -> None:
        if self.request.path.endswith("/"):
            self.send(assets.packed_page(templates.render_overview()))
        else:
            self.redirect(self.root)


class PageRoute(Route):
    def get(self, *parts: str) -> None:
        slug, slash = parts
        if slash:  # a page's links are relative to the folder that it is in
            self.redirect(f"{self.root}{slug}?{self.request.query}")
            return
        self.refuse_if_full()
        self.send(assets.packed_page(templates.render_page(slug)))


class LessonStep(Route):
    def get(self, *parts: str) -> None:
        number = int(parts[0] or 1)
        if not 1 <= number <= len(templates.lesson()):
            raise HTTPError(404)
        step = templates.lesson()[number - 1]
        query = {name: as_text(value) for name, value in step.get("settings", {}).items()} | {
            "lesson": number
        }
        query |= {"present": 1} if "present" in self.request.query_arguments else {}
        self.redirect(f"{self.root}{step['page']}?{urlencode(query)}")


class Ticket(Route):
    """The token that opens a session. It reserves nothing."""

    def get(self, *_: str) -> None:
        self.refuse_if_full()
        self.set_header("Cache-Control", "no-store")
        self.write({"token": new_token()})


class Health(Route):
    def get(self, *_: str) -> None:
        self.write({"status": "ok", "version": __version__, **self.visitors.load()})


class Asset(Route):
    def get(self, *parts: str) -> None:
        if parts[0] not in assets.FILES:
            raise HTTPError(404)
        if "v" in self.request.query_arguments:
            self.set_header("Cache-Control", "max-age=31536000, immutable")
        self.send(assets.packed_file(parts[0]))


def routes(prefix: str, visitors: Visitors, session_context: Any) -> list[Any]:
    shared = {"visitors": visitors, "root": f"{prefix}/"}
    socket = {"visitors": visitors, "application_context": session_context, "bokeh_websocket_path": ""}
    prefix = re.escape(prefix)
    return [
        (f"{prefix}/?", Overview, shared),
        (f"{prefix}/({'|'.join(pages.SLUGS)})(/?)", PageRoute, shared),
        (f"{prefix}/lesson/?([0-9]{{0,3}})", LessonStep, shared),
        (f"{prefix}/ticket", Ticket, shared),
        (f"{prefix}/socket", Socket, socket),
        (f"(?:{prefix})?/health", Health, shared),
        (f"{prefix}/static/([a-zA-Z0-9_./-]+)", Asset, shared),
        (".*", Route, shared),
    ]
