"""Serve the dashboard. This is the default command."""

import errno
import webbrowser
from argparse import ArgumentParser, Namespace

from bkcore.errors import InputError

from ..settings import ServerSettings
from .common import add_option, read_settings


def configure(parser: ArgumentParser) -> None:
    for name, field in ServerSettings.fields().items():
        add_option(parser, name, field)


def run(arguments: Namespace) -> None:
    import asyncio

    from tornado.netutil import bind_sockets

    settings = read_settings(arguments, ServerSettings)
    try:
        sockets = bind_sockets(settings.port, settings.address)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {settings.port} is in use. Choose another with --port.") from None
        raise InputError(
            f"Cannot listen on {settings.address}, port {settings.port}: {error.strerror}."
        ) from None

    from ..server.main import serve

    host = "localhost" if settings.address in ("127.0.0.1", "0.0.0.0", "::") else settings.address
    link = f"http://{host}:{sockets[0].getsockname()[1]}{settings.root}/"
    print(f"BK Explorer is ready at {link}", flush=True)
    if settings.browser:
        webbrowser.open(link)
    asyncio.run(serve(settings, sockets))
