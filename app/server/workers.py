"""Several processes on one listening socket."""

import logging
import os
import signal
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

GRACE_SECONDS = 3.0


def supervise(count: int, work: Callable[[int], None], on_death: Callable[[int], None]) -> None:
    """Run `work(number)` in `count` forked processes, and replace any that ends, until SIGTERM or Ctrl-C."""
    children: dict[int, int] = {}  # worker's number -> process id
    signals: list[int] = []
    for kind in (signal.SIGTERM, signal.SIGINT):
        signal.signal(kind, lambda received, _: signals.append(received))
    while not signals:
        for number in set(range(count)) - set(children):
            children[number] = _fork(work, number)
        time.sleep(0.25)  # which also keeps a worker that cannot start from being forked flat out
        for number in _reap(children):
            on_death(number)
            if not signals:
                log.error("worker %d ended; starting another", number)
    for kind in (signal.SIGTERM, signal.SIGKILL):
        for process in children.values():
            os.kill(process, kind)
        deadline = time.monotonic() + GRACE_SECONDS
        while children and time.monotonic() < deadline:
            time.sleep(0.02)
            _reap(children)


def _fork(work: Callable[[int], None], number: int) -> int:
    if process := os.fork():
        return process
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        work(number)
    except Exception:
        log.exception("worker %d failed", number)
    finally:
        os._exit(1)


def _reap(children: dict[int, int]) -> list[int]:
    ended = [number for number, process in children.items() if os.waitpid(process, os.WNOHANG)[0]]
    for number in ended:
        del children[number]
    return ended
