"""A visitor without a browser: the same websocket messages as static/scripts/connection.js."""

import asyncio
import json
import time

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import WebSocketClosedError, websocket_connect


class Wire:
    """Bokeh's protocol: each message is a header, metadata and content, and then any buffers."""

    received = 0  # bytes

    async def connect(self, address, token, headers=None):
        request = HTTPRequest(address.replace("http", "ws", 1), headers=headers, request_timeout=60)
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=10**8)
        self.socket.protocol.set_nodelay(True)
        await self.read()
        self.write("PULL-DOC-REQ", {})
        while (message := await self.read())[0] != "PULL-DOC-REPLY":
            pass
        return json.loads(message[1])["doc"]

    def write(self, kind, content):
        for fragment in ({"msgid": "1", "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(fragment)).add_done_callback(lambda done: done.exception())

    async def read(self):
        header = json.loads(await self._fragment())
        parts = [await self._fragment() for _ in range(2 + 2 * header.get("num_buffers", 0))]
        return header["msgtype"], parts[1]

    async def _fragment(self):
        if (fragment := await self.socket.read_message()) is None:
            raise WebSocketClosedError
        self.received += len(fragment) + 4
        return fragment

    def close(self):
        self.socket.close()


class Client(Wire):
    """`await Client.open(...)`, then `await client.ask(...)` for the frame that answers a request."""

    @classmethod
    async def open(cls, server, slug, headers=None, token=None):
        self = cls()
        self.token = token or json.loads((await AsyncHTTPClient().fetch(f"{server}ticket")).body)["token"]
        document = await self.connect(f"{server}socket?page={slug}", self.token, headers)
        self.model = {"id": document["roots"][0]["id"]}
        self.slug, self.status, self.seen, self.acknowledging = slug, None, 0, True
        self.times = []  # at which frames came
        self._answers = asyncio.Queue()
        self.listening = asyncio.create_task(self._listen())
        return self

    def send(self, request):
        event = {"kind": "ModelChanged", "model": self.model, "attr": "request", "new": json.dumps(request)}
        self.write("PATCH-DOC", {"events": [event]})

    async def ask(self, action, **parts):
        self.send({"action": action, "id": 1, "seen": self.seen, **parts})
        if (frame := await asyncio.wait_for(self._answers.get(), 120)) is None:
            raise WebSocketClosedError
        return frame

    async def change(self, **changes):
        return await self.ask("change", changes=changes)

    async def _listen(self):
        try:
            while True:
                self._take(json.loads(json.loads((await self.read())[1])["events"][0]["new"]))
        except WebSocketClosedError:
            self._answers.put_nowait(None)

    def _take(self, frame):
        self.times.append(time.monotonic())
        self.status = frame.get("status", self.status)
        if "answers" in frame:
            self._answers.put_nowait(frame)
        if self.acknowledging and (frame["count"] > self.seen + 1 or "answers" in frame):
            self.seen = frame["count"]
            self.send({"seen": self.seen})
