"""Frames for one browser: only what has changed, and never more than it can take."""

import asyncio
import json
import math
from collections.abc import Callable
from typing import Any

from markupsafe import escape

from bkcore.sampling.run import Run

from ..words.runs import badge
from .work import Drawing, Scene

MOST_UNSEEN = 3  # frames sent but not yet acknowledged


class Sender:
    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._sent: dict[tuple[str, str], Any] = {}
        self._pieces: set[str] = set()
        self._count = self._acknowledged = 0
        self.has_room = asyncio.Event()
        self.has_room.set()

    def acknowledge(self, count: int) -> None:
        self._acknowledged = max(self._acknowledged, min(count, self._count))
        if self._count - self._acknowledged < MOST_UNSEEN:
            self.has_room.set()

    def send(self, scene: Scene | None, drawing: Drawing | None, **extra: Any) -> None:
        """`extra` is sent as it is. A slot whose value is null is to be hidden."""
        self._count += 1
        frame: dict[str, Any] = {"count": self._count, **extra}
        new = {}
        if scene and drawing:
            slots: dict[tuple[str, str], Any] = {}
            slots |= {
                ("charts", name): [each.name for each in found] for name, found in drawing.charts.items()
            }
            slots |= {("texts", name): str(escape(text)) for name, text in drawing.view.texts.items()}
            for name, control in drawing.view.controls.items():
                options = None if control.options is None else list(control.options.items())
                slots["controls", name] = vars(control) | {"options": options}
            for key in slots | self._sent:
                if slots.get(key) != self._sent.get(key):
                    frame.setdefault(key[0], {})[key[1]] = slots.get(key)
            pieces = dict(piece for found in drawing.charts.values() for piece in found)
            new = {name: text for name, text in pieces.items() if name not in self._pieces}
            self._sent, self._pieces = slots, set(pieces)
        # The pieces are JSON already, encoded once for all visitors.
        listed = ",".join(f'"{name}":{text}' for name, text in new.items())
        self._send(f'{{"pieces":{{{listed}}},{json.dumps(frame, separators=(",", ":"), default=float)[1:]}')
        if self._count - self._acknowledged >= MOST_UNSEEN:
            self.has_room.clear()


def run_status(run: Run | None, playing: bool) -> dict[str, Any] | None:
    if run is None:
        return None
    state, words = badge(run, playing)
    acceptance = sum(chains.acceptance for chains in run.chains.values()) / len(run.chains)
    return {
        "state": state,
        "words": words,
        "playing": playing,
        "steps": f"{run.steps:,}",
        "acceptance": f"{acceptance:.0%}" if acceptance else "–",
        "ess": f"{run.ess:,.0f}" if run.summaries else "–",
        "rhat": "–" if not run.summaries else f"{run.rhat:.3f}" if math.isfinite(run.rhat) else "stuck",
    }
