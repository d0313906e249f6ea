"""A visitor's Panel session: one synchronised object that carries requests in and frames out."""

from typing import Any

import param
from bokeh.document import Document
from bokeh.server.views.ws import WSHandler
from panel.io.datamodel import create_linked_datamodel
from tornado.web import HTTPError
from tornado.websocket import WebSocketHandler

from ..live.visit import Visit


class Link(param.Parameterized):
    request = param.String(doc="JSON from the browser")
    frame = param.String(doc="JSON for the browser")


class Visitors:
    """The open connections. A page that was only fetched, as by a crawler, takes no place."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.inside: dict[Socket, Visit | None] = {}

    @property
    def full(self) -> bool:
        return len(self.inside) >= self.most


def build_document(document: Document) -> None:
    document.link = link = Link()  # type: ignore[attr-defined]
    document.add_root(create_linked_datamodel(link))


class Socket(WSHandler):
    """Bokeh's websocket, with a limit on visitors, and a visit that ends the moment that it closes."""

    def initialize(self, visitors: Visitors, **context: Any) -> None:  # type: ignore[override]
        self.visitors = visitors

    def check_origin(self, origin: str) -> bool:
        """The page must come from the host and port that it connects to, whatever they are called."""
        return WebSocketHandler.check_origin(self, origin)

    async def prepare(self) -> None:
        if self.visitors.full:
            raise HTTPError(503)
        await super().prepare()

    def open(self) -> None:  # type: ignore[override]
        self.visitors.inside[self] = None
        super().open()

    async def _async_open(self, token: str) -> None:
        await super()._async_open(token)
        if self.connection is None or self not in self.visitors.inside:
            self.on_close()  # it closed while the session was being made
            return
        document = self.connection.session.document
        link = document.link  # type: ignore[attr-defined]

        def send(frame: str) -> None:
            document.add_next_tick_callback(lambda: setattr(link, "frame", frame))

        visit = self.visitors.inside[self] = Visit.for_slug(self.get_argument("page", ""), send)
        link.param.watch(lambda event: visit.receive(event.new), "request")

    def on_close(self) -> None:
        if visit := self.visitors.inside.pop(self, None):
            visit.close()
        super().on_close()
