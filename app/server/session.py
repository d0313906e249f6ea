"""A visitor's Panel session: one model, whose two properties carry requests in and frames out.

Bokeh opens the session and sends its document. The patches after that are read and written here, on
the event loop: Bokeh would apply whatever a client sent, and takes several turns of threads for each.
"""

import asyncio
import json
import logging
import time
from contextlib import suppress
from typing import Any

import param
from bokeh.document import Document
from bokeh.server.views.ws import WSHandler
from bokeh.util.token import generate_jwt_token, generate_session_id
from panel.io.datamodel import create_linked_datamodel
from tornado.iostream import StreamBufferFullError
from tornado.web import HTTPError
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from bkcore.files.limits import MEGABYTE, UPLOAD

from ..live.requests import MALFORMED, read_json
from ..live.visit import Visit
from .visitors import Visitors

log = logging.getLogger(__name__)

LONGEST_MESSAGE = UPLOAD.bytes * 4 // 3 + 100_000  # an upload travels as base64
MOST_UNSENT = 64 * MEGABYTE  # room for the largest download
MESSAGES_A_SECOND = 200
ABANDONED_SECONDS = 300.0


class Link(param.Parameterized):
    request = param.String(doc="JSON from the browser")
    frame = param.String(doc="JSON for the browser")


def build_document(document: Document) -> None:
    document.add_root(create_linked_datamodel(Link()))


def new_token() -> str:
    return generate_jwt_token(generate_session_id())


class Socket(WSHandler):
    """Bokeh's websocket, with a limit on visitors, and a visit that ends the moment that it closes."""

    def initialize(self, visitors: Visitors, **context: Any) -> None:  # type: ignore[override]
        self.visitors = visitors
        self.visit: Visit | None = None
        self._fragments: list[str] = []
        self._heard = self._rested = time.monotonic()

    @property
    def abandoned(self) -> bool:
        """Long hidden, or never used. Such a page reconnects when it is next looked at."""
        watched = self.visit and self.visit.scene and self.visit.visible
        return not watched and time.monotonic() - self._heard > ABANDONED_SECONDS

    def check_origin(self, origin: str) -> bool:
        """The page must come from the host and port that it connects to, whatever they are called."""
        return WebSocketHandler.check_origin(self, origin)

    def select_subprotocol(self, subprotocols: list[str]) -> str | None:
        """The server names the session, whatever the client's token says, so none can be shared."""
        return super().select_subprotocol(["bokeh", new_token()])

    async def get(self, *args: Any, **kwargs: Any) -> None:
        """Lasts as long as the connection, so that the place is given back however that ends."""
        if not self.visitors.admit(self):
            raise HTTPError(503)
        try:
            await super().get(*args, **kwargs)
        finally:
            self.visitors.release(self)
            if self.ws_connection and self.ws_connection.stream:
                self.ws_connection.stream.close()
            self.on_close()

    async def _async_open(self, token: str) -> None:
        if self.ws_connection and self.ws_connection.stream:
            self.ws_connection.stream.max_write_buffer_size = MOST_UNSENT
            self.set_nodelay(True)
            await super()._async_open(token)
        if self not in self.visitors.inside:
            self.on_close()  # it closed while the session was being made

    async def on_message(self, message: str | bytes) -> None:
        """A Bokeh message is three fragments: header, metadata and content."""
        try:
            if not isinstance(message, str) or (len(self._fragments) < 2 and len(message) > 1000):
                raise ValueError
            self._fragments.append(message)
            if len(self._fragments) == 3:
                fragments, self._fragments = self._fragments, []
                await self._take(fragments)
                await self._rest(1 + len(message) // 100_000)
        except MALFORMED:
            self._fragments = []
            self.close(1008, "not a message of this application")

    async def _take(self, fragments: list[str]) -> None:
        kind, content = read_json(fragments[0])["msgtype"], read_json(fragments[2])
        if kind == "PATCH-DOC" and self.visit:
            for event in content["events"]:
                if event.get("attr") == "request":
                    self.visit.receive(event["new"])
        elif kind == "PULL-DOC-REQ" and self.connection and not self.visit:
            self._model = {"id": self.connection.session.document.roots[0].id}
            self.visit = Visit.for_slug(self.get_argument("page", ""), self._send)
            log.info("opened /%s; %d inside", self.visit.page.slug, self.visitors.count)
            for fragment in (fragments[0], "{}", "{}"):
                await super().on_message(fragment)
        else:
            raise ValueError

    async def _rest(self, messages: int) -> None:
        """Stop reading from a client that is over a second ahead of its allowance."""
        self._heard = now = time.monotonic()
        self._rested = max(self._rested, now - 1.0) + messages / MESSAGES_A_SECOND
        if self._rested > now:
            await asyncio.sleep(self._rested - now)

    def _send(self, frame: str) -> None:
        event = {"kind": "ModelChanged", "model": self._model, "attr": "frame", "new": frame}
        fragments = '{"msgid":"frame","msgtype":"PATCH-DOC"}', "{}", json.dumps({"events": [event]})
        try:
            for fragment in fragments:
                WebSocketHandler.write_message(self, fragment).add_done_callback(_ignore_closure)
        except (WebSocketClosedError, StreamBufferFullError):
            if self.ws_connection and self.ws_connection.stream:
                self.ws_connection.stream.close()

    def on_close(self) -> None:
        self.visitors.release(self)
        if self.visit:
            log.info("closed /%s; %d inside", self.visit.page.slug, self.visitors.count)
            self.visit.close()
            self.visit = None
        if self.connection:
            self.application.client_lost(self.connection)
            self.connection = None


def _ignore_closure(written: "asyncio.Future[None]") -> None:
    with suppress(WebSocketClosedError, asyncio.CancelledError):
        written.result()
