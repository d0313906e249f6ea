"""The server's settings."""

from dataclasses import dataclass

from bkcore.settings.fields import Settings, flag, integer, text


@dataclass(frozen=True)
class ServerSettings(Settings):
    port: int = integer(5006, 0, 65535, label="Port", help="The port to listen on; 0 picks a free one.")
    address: str = text(
        "127.0.0.1", label="Address", help="The address to listen on; 0.0.0.0 serves the network."
    )
    browser: bool = flag(True, label="Browser", help="Open the dashboard in a browser.")
    max_visitors: int = integer(150, 1, 10_000, label="Visitors", help="The most open pages at once.")
    prefix: str = text("", label="Prefix", help="Serve under this path, as behind a proxy.")

    @property
    def root(self) -> str:
        return f"/{self.prefix.strip('/')}".rstrip("/")
