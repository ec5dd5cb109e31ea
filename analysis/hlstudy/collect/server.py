"""The web server of a task: four fixed files, and one address for answers."""

import secrets
import time
from collections import Counter
from importlib.resources import files

from pydantic_core import from_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hlstudy.collect.platforms import identify
from hlstudy.collect.rules import Refused
from hlstudy.collect.task import Task

MAX_BODY_BYTES = 64 * 1024
PER_PERSON, NEWCOMERS_PER_ADDRESS, PER_ADDRESS = 240, 1_000, 20_000
"""Requests a minute. A newcomer's request is one that asks for a screen, or gives consent."""

_COOKIE = "hlstudy"
_FILES = {"/": ("page.html", "text/html"), "/page.js": ("page.js", "text/javascript")}
_FILES |= {"/task.js": ("task.js", "text/javascript"), "/task.css": ("task.css", "text/css")}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; form-action https://*.mturk.com",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Rates:
    """Requests in the current minute. Addresses are kept nowhere else."""

    def __init__(self) -> None:
        self._since, self._counts = time.monotonic(), Counter[object]()

    def exceeded(self, key: object, limit: int) -> bool:
        if time.monotonic() - self._since > 60:
            self._since, self._counts = time.monotonic(), Counter()
        self._counts[key] += 1
        return self._counts[key] > limit


def create_app(task: Task) -> Starlette:
    rates = _Rates()
    static = {
        path: ((files("hlstudy.collect") / "static" / name).read_bytes(), kind) for path, (name, kind) in _FILES.items()
    }

    async def file(request: Request) -> Response:
        content, kind = static[request.url.path]
        return Response(content, media_type=kind, headers=_HEADERS)

    async def api(request: Request) -> Response:
        address, slow_down = (request.client.host if request.client else "", "Too many requests. Wait a minute.")
        if rates.exceeded(("address", address), PER_ADDRESS):
            return _error(429, slow_down)
        cookie = request.cookies.get(_COOKIE) or secrets.token_urlsafe(24)
        try:
            visitor = identify(request.query_params, cookie)
            if visitor.annotator and rates.exceeded(("person", visitor.annotator), PER_PERSON):
                return _error(429, slow_down)
            if not request.headers.get("content-type", "").startswith("application/json"):
                return _error(415, "Send JSON.")
            body = b""
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_BODY_BYTES:
                    return _error(413, f"A request may have at most {MAX_BODY_BYTES} bytes.")
            message = _parsed(body)
            if message.get("step", "consent") == "consent" and rates.exceeded(("new", address), NEWCOMERS_PER_ADDRESS):
                return _error(429, slow_down)
            if visitor.annotator is None:
                if "step" in message:
                    raise Refused("This is a preview. Accept the HIT to begin.")
                return JSONResponse(task.preview(), headers=_HEADERS)
            if "step" in message and visitor.by_cookie and _COOKIE not in request.cookies:
                raise Refused("This task needs a cookie to remember your place. Allow cookies, and reload.")
            screen = await run_in_threadpool(task.reply, visitor.annotator, message, visitor.assignment)
        except (Refused, ClientDisconnect) as refusal:
            return _error(400, str(refusal))
        response = JSONResponse(screen | (visitor.way_back(task.code) if "code" in screen else {}), headers=_HEADERS)
        if visitor.by_cookie:
            secure = request.url.scheme == "https"
            response.set_cookie(_COOKIE, cookie, max_age=90 * 86400, httponly=True, samesite="lax", secure=secure)
        return response

    return Starlette(routes=[*(Route(path, file) for path in static), Route("/api", api, methods=["POST"])])


def _parsed(body: bytes) -> dict[str, object]:
    try:
        message = from_json(body)
    except ValueError:
        message = None
    if not isinstance(message, dict):
        raise Refused("Send a JSON object.")
    return message


def _error(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status, headers=_HEADERS | ({"Retry-After": "60"} if status == 429 else {}))
