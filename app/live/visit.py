"""The one live runner: a visitor's requests in, frames out. It knows nothing of the transport."""

import asyncio
import base64
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import segno

from bkcore.errors import InputError
from bkcore.files.limits import MEGABYTE
from bkcore.sampling.run import Run
from bkcore.settings.fields import as_text

from .. import exports, pages
from ..pages.base import Page, Upload
from . import work
from .frames import Sender, run_status
from .requests import MALFORMED, read_json, read_text, read_upload
from .work import Progress, Scene

log = logging.getLogger(__name__)

FRAME_SECONDS = 0.09
SPEEDS = {"slow": 0.2, "normal": 1.0, "fast": 20.0}
MOST_WAITING = 2  # requests; the page itself sends the next only when the last is answered
MOST_CHANGES = 40
MOST_UPLOADED = 300 * MEGABYTE  # held for all visitors together
Request = dict[str, Any]

_visits: "WeakSet[Visit]" = WeakSet()


class Visit:
    """`settings` and `upload` are what the visitor wants; `scene` is the last that worked."""

    def __init__(self, page: Page, send: Callable[[str], None]) -> None:
        self.page, self.settings = page, page.settings()
        self.upload: Upload | None = None
        self.scene: Scene | None = None
        self.run: Run | None = None
        self.progress: Progress | None = None
        self.playing, self.visible, self.speed = False, True, 1.0
        self._sender = Sender(send)
        self._requests: asyncio.Queue[Request] = asyncio.Queue(MOST_WAITING)
        self._stream: asyncio.Task[None] | None = None
        self._answering = asyncio.create_task(self._answer_all())
        _visits.add(self)

    @classmethod
    def for_slug(cls, slug: object, send: Callable[[str], None]) -> "Visit":
        return cls(pages.load(slug if slug in pages.SLUGS else pages.SLUGS[0]), send)

    @property
    def streaming(self) -> bool:
        return self.playing and self.visible and self._sender.has_room.is_set()

    def receive(self, text: str) -> None:
        with suppress(*MALFORMED, asyncio.QueueFull):
            request = read_json(text)
            self._sender.acknowledge(int(request.get("seen", 0)))
            if "action" in request:
                self._requests.put_nowait(request)

    def close(self) -> None:
        self._answering.cancel()
        self._stop_stream()
        # Cycles keep a visit until the collector comes, so its large parts are let go now.
        self.upload = self.scene = self.run = self.progress = None

    async def _answer_all(self) -> None:
        while True:
            request = await self._requests.get()
            # With the stream stopped first, no frame of an old run can follow the answer.
            self._stop_stream()
            await self._sender.has_room.wait()
            answer: dict[str, Any] = {"answers": str(request.get("id"))[:20], "notices": []}
            answer["notices"] += await self._guarded(self._act(request, answer))
            answer["settings"] = {name: as_text(value) for name, value in self.settings.values().items()}
            answer["upload"] = self.upload and self.upload.name
            if failure := await self._guarded(self._send_frame(work.answers[self.page.slug], **answer)):
                self.playing = False
                self._sender.send(None, None, **answer | {"notices": failure})
            if self.playing and self.visible:
                self._stream = asyncio.create_task(self._stream_guarded())

    async def _guarded(self, action: Awaitable[None]) -> list[str]:
        """Notices for whatever goes wrong; it harms this visitor's request and nothing else."""
        try:
            await action
        except InputError as error:
            return [str(error)]
        except Exception:
            log.exception("failure on /%s", self.page.slug)
            return ["Something failed on the server, so the last good result stays. Try other settings."]
        return []

    async def _act(self, request: Request, answer: dict[str, Any]) -> None:
        match request:
            case {"action": "change", "changes": dict(changes)}:
                await self._change(changes, answer)
            case {"action": "upload", "name": str(name), "content": str(content)}:
                self._hold(read_upload(name, content, self.page.upload_limits))
                with_it = request.get("changes")
                await self._change(with_it if isinstance(with_it, dict) else {}, answer)
            case {"action": "run" | "pause" | "step" | "reset" as action}:
                await self._control(action, answer)
            case {"action": "watch", "visible": bool(visible), "speed": str(speed)}:
                self.visible, self.speed = visible, SPEEDS.get(speed, 1.0)
            case {"action": "export", "kind": str(kind), "chart": str(chart)} if self.scene:
                answer["file"] = await self._export(self.scene, kind, chart)
            case {"action": "recipe"} if self.scene:
                answer["recipe"] = self._recipe(self.scene)
            case {"action": "code", "link": str(link)}:
                if len((link := read_text(link)).encode()) > 1200:
                    raise InputError("This link is too long for a QR code.")
                code = await asyncio.wrap_future(work.downloads.submit(segno.make_qr, link))
                answer["code"] = code.svg_data_uri(light="#fff", scale=8)

    def _hold(self, upload: Upload) -> None:
        held = sum(len(each.upload.content) for each in _visits if each.upload and each is not self)
        if held + len(upload.content) > MOST_UPLOADED:
            raise InputError(
                "The server holds too many visitors’ files just now. Try again in a few minutes."
            )
        self.upload = upload

    async def _change(self, changes: dict[str, Any], answer: dict[str, Any]) -> None:
        if len(changes) > MOST_CHANGES:
            answer["notices"].append(f"Only the first {MOST_CHANGES} settings were read.")
        written = {read_text(name): read_text(value) for name, value in list(changes.items())[:MOST_CHANGES]}
        if written.pop("upload", None) is not None:
            self.upload = None
        try:
            self.settings, refused = self.page.settle(self.settings, written)
            answer["notices"] += refused
            self._show(await work.set_scene(self.page, self.settings, self.upload, self.scene), answer)
        except Exception:
            if self.scene is None:  # a link that cannot be computed still gets a page
                answer["notices"].append(
                    "This link cannot be computed, so the plots show the default problem."
                )
                self._show(await work.set_scene(self.page, self.page.settings(), None, None), answer)
            raise

    def _show(self, scene: Scene, answer: dict[str, Any]) -> None:
        last, self.scene = self.scene, scene
        answer["query"] = exports.query_string(scene.settings)
        if last is None or last.run_key != scene.run_key:
            self._restart(scene, answer, from_start=False)
            self.playing = self.run is not None and not self.run.finished

    def _restart(self, scene: Scene, answer: dict[str, Any], from_start: bool) -> None:
        self.progress = Progress.join(scene, scene.first, from_start) if scene.first else None
        self.run = scene.first if from_start or not self.progress else self.progress.run
        answer["restarted"] = True

    async def _control(self, action: str, answer: dict[str, Any]) -> None:
        if not (self.scene and self.run and self.progress):
            return
        if action == "reset" or (action == "run" and self.run.spent):
            self._restart(self.scene, answer, from_start=True)
        elif action == "run" and self.run.finished:
            self.run = self.run.extended()
            self.progress = Progress(self.run)
        elif action == "step" and not self.run.spent:
            step = work.frames.submit(self.run.advanced, self.run.stride, map, work.LONGEST_STEP)
            self.run = await asyncio.wrap_future(step)
            self.progress = Progress(self.run)
        self.playing = action == "run"

    def _recipe(self, scene: Scene) -> dict[str, str]:
        steps, file = self.run.steps if self.run else None, scene.upload.name if scene.upload else ""
        return {
            "command": exports.command_line(self.page, scene.settings, scene.upload, self.run),
            "python": self.page.python(scene.settings, steps, file),
        }

    async def _export(self, scene: Scene, kind: str, chart: str) -> dict[str, str]:
        charts = (await work.draw(scene, self.run, work.answers[self.page.slug])).view.charts
        chosen = {chart: charts[chart]} if chart in charts else charts
        job = work.downloads.submit(
            exports.export, kind, self.page, scene.settings, scene.upload, chosen, self.run
        )
        content = base64.b64encode(await asyncio.wrap_future(job)).decode()
        return {"name": f"bk-{self.page.slug}.{kind}", "content": content}

    async def _send_frame(self, pool: Any, **extra: Any) -> None:
        drawing = await work.draw(self.scene, self.run, pool) if self.scene else None
        self._sender.send(self.scene, drawing, status=run_status(self.run, self.playing), **extra)

    def _stop_stream(self) -> None:
        if self._stream:
            self._stream.cancel()

    async def _stream_guarded(self) -> None:
        if failure := await self._guarded(self._stream_frames()):
            self.playing = False
            self._sender.send(None, None, notices=failure, status=run_status(self.run, False))

    async def _stream_frames(self) -> None:
        await asyncio.sleep(0.5 * FRAME_SECONDS)  # a slider that is still moving starts no work
        while self.playing and self.progress:
            await self._sender.has_room.wait()  # a stalled browser gets no frames and no computing
            due = time.monotonic() + FRAME_SECONDS
            await self._sample(self.progress, due)
            self.run = self.progress.run
            self.playing = not self.run.finished
            await self._send_frame(work.frames)
            await asyncio.sleep(due - time.monotonic() if self.page.pace else 0.0)

    async def _sample(self, progress: Progress, due: float) -> None:
        """One frame's worth."""
        while not progress.run.finished:
            await progress.advance(self.page.pace, self.speed)
            if self.page.pace:
                return
            if self.speed < 1.0:
                await asyncio.sleep(3.0 * FRAME_SECONDS)
            if work.crowded():  # one turn a frame, like the paced runs
                await asyncio.sleep(due - time.monotonic())
            if time.monotonic() > due - 0.02:
                return
