"""A visitor without a browser: the websocket messages that a page sends."""

import asyncio
import base64
import json
import re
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

    def event(self, name, values):
        data = {"type": "event", "name": name, "values": as_bokeh(values)}
        self.write(
            "PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}]}
        )

    def set(self, model, **values):
        changed = {"kind": "ModelChanged", "model": {"id": model["id"]}}
        self.write(
            "PATCH-DOC", {"events": [changed | {"attr": name, "new": new} for name, new in values.items()]}
        )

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


def as_bokeh(value):
    return (
        {"type": "map", "entries": [[key, as_bokeh(each)] for key, each in value.items()]}
        if isinstance(value, dict) and set(value) != {"id"}
        else value
    )


class Client(Wire):
    """`await Client.open(...)`, then `await client.ask(...)` for the answer to a request."""

    @classmethod
    async def open(cls, server, slug, headers=None, token=None):
        self = cls()
        self.token = token or json.loads((await AsyncHTTPClient().fetch(f"{server}ticket")).body)["token"]
        self.roots = (await self.connect(f"{server}socket?page={slug}", self.token, headers))["roots"]
        self.model = {"id": self.roots[-1]["id"]}
        self.slug, self.playing, self.seen, self.acknowledging = slug, False, 0, True
        self.times = []  # at which frames came
        self.last = ""  # the patch that held the last answer
        self._answers = asyncio.Queue()
        self.listening = asyncio.create_task(self._listen())
        self.event("document_ready", {})
        return self

    def send(self, request):
        self.event("data_event", {"model": self.model, "data": request})

    async def answer(self):
        if (answer := await asyncio.wait_for(self._answers.get(), 60)) is None:
            raise WebSocketClosedError
        return answer

    async def ask(self, action, **parts):
        self.send({"action": action, "seen": self.seen, **parts})
        return await self.answer()

    async def change(self, **changes):
        return await self.ask("change", changes=changes)

    async def upload(self, name, content):
        (widget,) = (root for root in self.roots if root["name"].endswith("FileInput"))
        self.set(widget, value=base64.b64encode(content).decode(), filename=name)
        return await self.answer()

    async def _listen(self):
        try:
            while True:
                self._take((await self.read())[1])
        except WebSocketClosedError:
            self._answers.put_nowait(None)

    def _take(self, patch):
        if label := re.findall(r'"attr":"label","new":"(Run|Pause)"', patch):
            self.playing = label[-1] == "Pause"
        for count in map(int, re.findall(r'"attr":"count","new":(\d+)', patch)):
            self.times.append(time.monotonic())
            if self.acknowledging and count > self.seen + 1:
                self.seen = count
                self.send({"seen": count})
        if '"attr":"answer"' in patch:
            self.last = patch
            for event in json.loads(patch)["events"]:
                if event.get("attr") == "answer":
                    self._answers.put_nowait(json.loads(event["new"]))
