"""Starting and stopping the server."""

import asyncio
import signal
import socket
import sys

from bokeh.application.handlers import FunctionHandler
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from panel.io.application import Application
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop

from bkcore.files.limits import UPLOAD

from ..settings import ServerSettings
from .routes import routes
from .session import Visitors, build_document


async def serve(settings: ServerSettings, sockets: list[socket.socket]) -> None:
    """Answer on sockets that are already bound, until SIGTERM or Ctrl-C."""
    application = BokehTornado(
        {"/session": Application(FunctionHandler(build_document))},
        websocket_max_message_size_bytes=UPLOAD.bytes * 4 // 3 + 100_000,  # an upload travels as base64
        check_unused_sessions_milliseconds=2000,
        unused_session_lifetime_milliseconds=2000,
    )
    visitors = Visitors(settings.max_visitors)
    application.add_handlers(".*", routes(settings.root, visitors, application._applications["/session"]))
    http = HTTPServer(application, max_body_size=1024)
    http.add_sockets(sockets)
    server = BaseServer(IOLoop.current(), application, http)
    server.start()

    # A thread that is drawing must hand the interpreter back to the event loop quickly.
    sys.setswitchinterval(0.001)
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    await stop.wait()
    http.stop()
    for connection in list(visitors.inside):
        connection.close(1001, "the server is stopping")
        connection.on_close()
