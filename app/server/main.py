"""Starting and stopping the server."""

import asyncio
import logging
import os
import signal
import socket
import sys
from contextlib import suppress

import holoviews as hv
import panel as pn
from bokeh.application.handlers import FunctionHandler
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from panel.io.application import Application
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop

from .. import pages
from ..live import work
from ..settings import ServerSettings
from .routes import routes
from .session import LONGEST_MESSAGE, build_document
from .visitors import Visitors
from .workers import supervise

log = logging.getLogger(__name__)
hv.renderer("bokeh")  # loaded now, before threads need it and workers are forked


def serve(settings: ServerSettings, sockets: list[socket.socket]) -> None:
    """Answer on sockets that are already bound, until SIGTERM or Ctrl-C."""
    visitors, supervisor = Visitors(settings.max_visitors, settings.workers), os.getpid()

    def worker(number: int) -> None:
        visitors.worker = number
        asyncio.run(_answer(settings, sockets, visitors, supervisor))

    if settings.workers == 1:
        worker(0)
    else:
        supervise(settings.workers, worker, visitors.forget)


async def _answer(
    settings: ServerSettings, sockets: list[socket.socket], visitors: Visitors, supervisor: int
) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    # A thread that is drawing must hand the interpreter back to the event loop quickly.
    sys.setswitchinterval(0.001)
    http = _start(settings, sockets, visitors)
    warming = asyncio.create_task(_warm_scenes(pages.SLUGS if settings.warm else []))
    while not stop.is_set() and supervisor in (os.getpid(), os.getppid()):
        visitors.publish()
        if visitors.spare <= 0:
            for connection in [each for each in visitors.inside if each.abandoned]:
                connection.close(1001, "the place is needed")
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), 0.5)
    warming.cancel()
    http.stop()
    for connection in list(visitors.inside):
        connection.close(1001, "the server is stopping")
    await asyncio.sleep(0.1)
    log.info("stopped")
    os._exit(0)  # nothing is left to save, and a thread in the middle of a kernel cannot be interrupted


def _start(settings: ServerSettings, sockets: list[socket.socket], visitors: Visitors) -> HTTPServer:
    pn.config.browser_info = False  # it would be one more root
    application = BokehTornado(
        {"/session": Application(FunctionHandler(build_document))},
        websocket_max_message_size_bytes=LONGEST_MESSAGE,
        check_unused_sessions_milliseconds=2000,
        unused_session_lifetime_milliseconds=1000,
        keep_alive_milliseconds=0,
    )
    # Pings free the place of a laptop that was shut. An answer may have to wait behind a slow upload.
    application.settings.update(websocket_ping_interval=120, websocket_ping_timeout=120)
    application.transforms = []
    application.add_handlers(".*", routes(settings.root, visitors, application.applications["/session"]))
    http = HTTPServer(application, max_body_size=1024, idle_connection_timeout=75, body_timeout=10)
    http.add_sockets(sockets)
    BaseServer(IOLoop.current(), application, http).start()
    return http


async def _warm_scenes(slugs: list[str]) -> None:
    for page in map(pages.load, slugs):
        scene = await work.set_scene(page, page.settings(), None, None)
        await work.draw(scene, scene.first, work.frames)
