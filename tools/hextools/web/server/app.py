"""The page's files and its socket, for this machine's own browser only."""

import asyncio
import mimetypes
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketClose, WebSocketDisconnect

from hexsim import InputError
from hextools.inputs.textfile import MAX_FILE_BYTES
from hextools.system.printing import json_for_page
from hextools.web.protocol.client import Client
from hextools.web.protocol.messages import Look, Typed, parse_message
from hextools.web.server.edits import Edits
from hextools.web.server.listener import LOOPBACK, listen
from hextools.web.server.reloader import Reloader
from hextools.web.server.runner import TableRunner

__all__ = ["LOOPBACK", "listen", "make_server"]

_STATIC = Path(__file__).parents[1] / "static"
# Room for the largest layout file once JSON has escaped its line ends.
_MAX_MESSAGE_BYTES = 3 * MAX_FILE_BYTES
_MOST_UNSENT = 64
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_STOP_S = 3


def make_server(
    runner: TableRunner, reloader: Reloader | None = None, token: str = ""
) -> uvicorn.Server:
    """Its `run([listener])` serves until it is interrupted. A page with the token has a REPL."""
    # Windows may have it registered as plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app = Starlette(
        routes=[
            WebSocketRoute("/socket", _talk),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"]),
            Middleware(_OwnPageOnly),
        ],
        lifespan=_running,
    )
    app.state.runner = runner
    app.state.token = token
    app.state.reloader = reloader or Reloader(Edits(runner.session.scenario, runner.session.folder))
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws_max_size=_MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


class _OwnPageOnly:
    """Refuses requests that another site's page makes, and keeps ours from loading any other."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            if headers.get("origin") not in (None, f"http://{headers['host']}"):
                app = PlainTextResponse("Foreign origin", 403)
            if scope["type"] == "websocket" and (
                app is not self._app or scope["path"] != "/socket"
            ):
                app = WebSocketClose()
        await app(scope, receive, send_with_headers)


@asynccontextmanager
async def _running(app: Starlette) -> AsyncIterator[None]:
    runner: TableRunner = app.state.runner
    reloader: Reloader = app.state.reloader
    edits = reloader.edits
    edits.listeners.append(partial(runner.restart, reloader))
    stop = Event()
    Thread(target=edits.watch, args=[stop], name="edits", daemon=True).start()
    table = Thread(target=runner.run, name="table", daemon=True)
    table.start()
    yield
    runner.stop()
    stop.set()
    # Real boards are let go next. A tile in an endless loop is not waited for.
    await asyncio.to_thread(table.join, _STOP_S)


def _why_no_repl(websocket: WebSocket) -> str | None:
    token: str = websocket.app.state.token
    if not token:
        return "Since a REPL runs code, it needs hextile serve --repl."
    if not secrets.compare_digest(websocket.query_params.get("token", "").encode(), token.encode()):
        return "The REPL needs the token in the address that hextile serve printed."
    return None


async def _talk(websocket: WebSocket) -> None:
    runner: TableRunner = websocket.app.state.runner
    loop = asyncio.get_running_loop()
    unsent: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

    def post(message: dict[str, Any]) -> None:
        # A page waits for each view, so only a client that never reads can get this far behind.
        if unsent.qsize() < _MOST_UNSENT:
            loop.call_soon_threadsafe(unsent.put_nowait, message)

    async def send_all() -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                await websocket.send_text(json_for_page(await unsent.get()))

    await websocket.accept()
    no_repl = _why_no_repl(websocket)
    post({"noRepl": no_repl})
    client = Client(post)
    runner.join(client)
    sending = asyncio.create_task(send_all())
    try:
        while (event := await websocket.receive())["type"] == "websocket.receive":
            try:
                message = parse_message(event.get("text") or event.get("bytes") or "")
                if isinstance(message, Look):
                    client.look = message
                elif isinstance(message, Typed) and no_repl:
                    raise InputError(no_repl)
                else:
                    runner.submit(client, message)
            except InputError as error:
                post({"notice": str(error)})
    finally:
        runner.leave(client)
        sending.cancel()
