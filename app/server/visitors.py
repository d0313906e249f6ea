"""Who is inside, counted over all workers."""

import mmap
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from .session import Socket


class Visitors:
    """The open connections. A page that was only fetched, as by a crawler, takes no place.

    Each worker writes its own row of a table in shared memory. There is no lock for a killed one to hold.
    """

    def __init__(self, most: int, workers: int) -> None:
        self.most, self.worker = most, 0
        self.inside: set[Socket] = set()  # this worker's
        self._table = np.frombuffer(mmap.mmap(-1, 16 * workers), np.int64).reshape(workers, 2)

    @property
    def count(self) -> int:
        return int(self._table[:, 0].sum())

    @property
    def full(self) -> bool:
        return self.count >= self.most

    def admit(self, socket: "Socket") -> bool:
        # Taking the place before counting keeps two workers from both giving away the last one.
        self.inside.add(socket)
        self.publish()
        if self.count > self.most:
            self.release(socket)
        return socket in self.inside

    def release(self, socket: "Socket") -> None:
        self.inside.discard(socket)
        self.publish()

    def publish(self) -> None:
        running = sum(bool(each.visit and each.visit.streaming) for each in self.inside)
        self._table[self.worker] = len(self.inside), running

    def forget(self, worker: int) -> None:
        self._table[worker] = 0

    def load(self) -> dict[str, int]:
        self.publish()
        count, running = self._table.sum(axis=0).tolist()
        return {"visitors": count, "running": running, "max_visitors": self.most, "workers": len(self._table)}
