"""What both servers share: who may ask, how much they may send, and how an error is told."""

import os
import re
import socket
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import uvicorn
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wymowa.errors import WymowaError

STATIC = Path(__file__).with_name("static")
LOOPBACK = "127.0.0.1"
MAX_JSON_BYTES = 16_000
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
HEADERS = {
    "Cache-Control": "no-store",  # a browser's cache is a disk too
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Strict(BaseModel):
    """A request's JSON. A misspelt field or a "no" for a boolean must not pass in silence."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


Model = TypeVar("Model", bound=BaseModel)


def _error(status: int, cause: str) -> Response:
    return JSONResponse({"error": cause.encode(errors="replace").decode()}, status)


def _is_own(headers: Headers) -> bool:
    """A site in the same browser can reach loopback, under its own name or under ours."""
    host = headers.get("host", "")
    return (
        OWN_HOST.fullmatch(host) is not None
        and headers.get("origin") in (None, f"http://{host}")
        and headers.get("sec-fetch-site") in (None, "none", "same-origin")
    )


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app
        if scope["type"] == "http" and not _is_own(Headers(scope=scope)):
            app = _error(403, "requests for another host or from another origin are refused")
        await app(scope, receive, with_headers)


async def read_body(request: Request, limit: int) -> bytes:
    """In memory. A form's parser would spool a large upload to disk."""
    too_large = HTTPException(413, f"the request is too large: the limit is {limit} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return ": ".join([*map(str, fault["loc"]), fault["msg"]])


async def read_json(request: Request, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(await read_body(request, MAX_JSON_BYTES))
    except ValidationError as error:
        raise WymowaError(f"the request's JSON is wrong: {first_fault(error)}") from error


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _error(error.status_code, error.detail)
    return _error(500 if isinstance(error, OSError) else 400, str(error))


def make_app(routes: Sequence[BaseRoute], page: Path) -> Starlette:
    """Serves `routes`, the folder `page`, and the files that the pages share."""
    errors = (HTTPException, WymowaError, ClientDisconnect, OSError)
    return Starlette(
        routes=[
            Mount("/api", routes=routes),
            Mount("/shared", StaticFiles(directory=STATIC / "shared")),
            Mount("/", StaticFiles(directory=page, html=True)),
        ],
        middleware=[Middleware(Guard)],
        exception_handlers=dict.fromkeys(errors, _explain),
    )


def serve(app: Starlette, port: int, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. `announce` gets the address once the port is open."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise WymowaError(f"cannot listen on port {port} ({cause}): choose a --port") from error
    with listener:
        # asyncio sets this only on its own sockets. Without it a reply can wait 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        config = uvicorn.Config(
            app,
            access_log=False,  # an address holds a visit's token, or what someone typed
            log_level="warning",
            ws="none",
            proxy_headers=False,
            limit_concurrency=64,  # each may hold an upload
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])
