"""Who is inside, counted over all workers."""

import math
import mmap
import re
import time
from typing import Any

import numpy as np

COOKIE = "bk_place"
KEPT_SECONDS = 10.0  # for a visitor who reloads, or goes to another page


def guest_of(handler: Any) -> int:
    """The random number by which a browser claims its place; 0 if it has none."""
    cookie = handler.get_cookie(COOKIE, "")
    return int(cookie, 16) if re.fullmatch("[0-9a-f]{12}", cookie) else 0


class Visitors:
    """The open connections. A page that was only fetched, as by a crawler, takes no place.

    Each worker has a row of places in shared memory. There is no lock for a killed one to hold.
    """

    def __init__(self, most: int, workers: int) -> None:
        self.most, self.worker = most, 0
        self.inside: dict[Any, int] = {}  # this worker's sockets, and their places
        shared = np.frombuffer(mmap.mmap(-1, 24 * workers * most)).reshape(3, workers, most)
        self._guests, self._until, self._running = shared  # an open connection's place is taken for ever

    @property
    def count(self) -> int:
        return int(np.isinf(self._until).sum())

    @property
    def spare(self) -> int:
        return self.most - int((self._until > time.monotonic()).sum())

    def places_of(self, guest: int, in_use: bool) -> Any:
        """Those that are kept for a browser and, with `in_use`, those that it has open."""
        own = (self._guests == (guest or -1)) & (self._until > time.monotonic())
        return np.argwhere(own & (in_use | np.isfinite(self._until)))

    def admit(self, socket: Any) -> bool:
        for kept in self.places_of(socket.guest, in_use=False)[:1]:
            self._until[tuple(kept)] = 0
        # Taking the place before counting keeps two workers from both giving away the last one.
        for place in np.flatnonzero(self._until[self.worker] <= time.monotonic())[:1]:
            self.inside[socket] = place
            self._guests[self.worker, place], self._until[self.worker, place] = socket.guest, math.inf
        if self.spare < 0:
            self.release(socket, keep=False)
        return socket in self.inside

    def release(self, socket: Any, keep: bool) -> None:
        if socket in self.inside:
            until = time.monotonic() + KEPT_SECONDS if keep and socket.guest else 0
            self._until[self.worker, self.inside.pop(socket)] = until

    def publish(self) -> None:
        self._running[self.worker, 0] = sum(each.visit.streaming for each in self.inside)

    def forget(self, worker: int) -> None:
        self._until[worker] = self._running[worker] = 0

    def load(self) -> dict[str, int]:
        self.publish()
        counts = {"visitors": self.count, "running": int(self._running.sum())}
        return counts | {"max_visitors": self.most, "workers": len(self._until)}
