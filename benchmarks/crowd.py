"""Crowds of websocket visitors, who keep a run streaming and move a slider every few seconds."""

import asyncio
import random
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field

import psutil
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import WebSocketClosedError

from .client import Client, Wire

SECONDS_BETWEEN_CHANGES = 8
SLIDERS = {
    "explore": ("epsilon", 0.02, 0.2),
    "design": ("epsilon", 0.02, 0.2),
    "impedance": ("sigma", 0.1, 0.2),
    "surface-waves": ("vp-vs", 1.7, 1.8),
    "tomography": ("sigma", 0.04, 0.06),
}
MIX = ["explore", "impedance", "explore", "tomography", "design"]
MIX += ["explore", "surface-waves", "explore", "impedance", "explore"]


class Usual(Wire):
    """A visitor of benchmarks/usual.py."""

    slug, playing = "explore", True

    @classmethod
    async def open(cls, server, _slug):
        self = cls()
        page = (await AsyncHTTPClient().fetch(f"{server}usual", request_timeout=120)).body.decode()
        document = await self.connect(f"{server}usual/ws", re.search(r'"token":"([^"]+)"', page)[1])
        (column,) = (root for root in document["roots"] if "children" in root.get("attributes", {}))
        self.epsilon, self.toggle = ({"id": each["id"]} for each in column["attributes"]["children"][:2])
        self.event("document_ready", {})
        self.times, self._shown = [], asyncio.Queue()
        self.listening = asyncio.create_task(self._listen())
        return self

    async def ask(self, action):
        self.set(self.toggle, active=action == "toggle")

    async def change(self, epsilon=0.11, seed=None):
        self.set(self.epsilon, value=epsilon)
        while await asyncio.wait_for(self._shown.get(), 60) != epsilon:
            pass

    async def _listen(self):
        with suppress(WebSocketClosedError):
            while True:
                for epsilon in re.findall(r"frame \d+ at ([\d.]+);", (await self.read())[1]):
                    self.times.append(time.monotonic())
                    self._shown.put_nowait(float(epsilon))


@dataclass
class Crowd:
    """With `alike`, a class that follows its lecturer; or else each has a seed and values of their own."""

    address: str
    slugs: list[str]
    alike: bool = False
    kind: type = Client
    clients: list = field(default_factory=list)
    joins: list[float] = field(default_factory=list)  # seconds to the first picture
    answers: list[tuple[str, float]] = field(default_factory=list)  # page, and seconds to answer a change
    asking: set = field(default_factory=set)  # changes not yet answered
    tasks: list = field(default_factory=list)

    async def grow(self, count, seconds):
        """Add visitors, evenly over `seconds`, until there are `count`."""
        new = range(len(self.clients), count)
        await asyncio.gather(
            *(self._join(number, seconds * place / len(new)) for place, number in enumerate(new))
        )

    async def watch(self, seconds):
        """Each visitor's page, frames a second and kB/s, over the next `seconds`."""
        self.answers.clear()
        before = [(len(client.times), client.received) for client in self.clients]
        began = time.monotonic()
        await asyncio.sleep(seconds)
        seconds = time.monotonic() - began
        rates = [
            (client.slug, (len(client.times) - frames) / seconds, (client.received - size) / seconds / 1e3)
            for client, (frames, size) in zip(self.clients, before, strict=True)
        ]
        await asyncio.gather(*self.asking)  # or the slowest answers would be the ones left out
        for task in self.tasks:
            if task.done():
                task.result()  # a visitor that failed must not pass for a slow one
        return rates

    def leave(self):
        for task in self.tasks:
            task.cancel()
        for client in self.clients:
            client.close()

    async def _join(self, number, delay):
        await asyncio.sleep(delay)
        began, slug = time.monotonic(), self.slugs[number % len(self.slugs)]
        client = await self.kind.open(self.address, slug)
        await client.change(**({} if self.alike else {"seed": 100 + number}))
        self.joins.append(time.monotonic() - began)
        self.clients.append(client)
        self.tasks.append(asyncio.create_task(self._behave(client, random.Random(number))))

    async def _change(self, client, name, value):
        began = time.monotonic()
        await client.change(**{name: round(value, 6)})
        self.answers.append((client.slug, time.monotonic() - began))

    async def _behave(self, client, own):
        name, lower, upper = SLIDERS[client.slug]
        due = time.monotonic() + own.uniform(0, SECONDS_BETWEEN_CHANGES - 1)
        if self.kind is Usual:
            await client.ask("toggle")
        while True:
            if (now := time.monotonic()) > due:
                due = now + SECONDS_BETWEEN_CHANGES
                source = random.Random(now // SECONDS_BETWEEN_CHANGES) if self.alike else own
                change = asyncio.create_task(self._change(client, name, source.uniform(lower, upper)))
                self.asking.add(change)
                await change
                self.asking.remove(change)
            elif not client.playing:
                await client.ask("reset")
                await client.ask("toggle")
            await asyncio.sleep(0.05)


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children()]


def megabytes(process):
    """Where the system can tell, memory that workers share is counted once."""
    found = [each.memory_full_info() for each in family(process)]
    return sum(getattr(each, "pss", each.uss) for each in found) / 1e6


def cpu_seconds(process):
    return sum(sum(each.cpu_times()[:2]) for each in family(process))
