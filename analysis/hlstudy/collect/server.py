"""The web server of a task: the files of the page, and one address for answers."""

import asyncio
import html
import re
import secrets
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import PurePath

from pydantic_core import from_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hlstudy.collect.batches import Batches
from hlstudy.collect.platforms import identify
from hlstudy.collect.rules import Refused
from hlstudy.collect.screens import Screen, error_of, page_direction
from hlstudy.collect.task import Task
from hlstudy.study.building.people.person_key import person_key

MAX_BODY_BYTES = 64 * 1024
PER_PERSON, NEWCOMERS_PER_ADDRESS, PER_ADDRESS = 240, 1_000, 20_000
"""Requests a minute. A newcomer's request is one that asks for a screen, or gives consent."""

_COOKIE = "hlstudy"
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'",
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


def create_app(task: Task, on_disk_fault: Callable[[OSError], None] = print) -> Starlette:
    rates, static, batches = _Rates(), _static_files(task), Batches(task.store)

    async def file(request: Request) -> Response:
        if (found := static.get(request.path_params.get("name", ""))) is None:
            return Response(status_code=404, headers=_HEADERS)
        return Response(found[0], media_type=found[1], headers=_HEADERS)

    def limit(key: object, most: int) -> None:
        if rates.exceeded(key, most):
            raise Refused("Too many requests. Wait a minute.", "error_busy", 429)

    async def reply(request: Request) -> Response:
        address = request.client.host if request.client else ""
        limit(("address", address), PER_ADDRESS)
        message = await _message(request)
        # A tab names the cookie that it began with, since someone new may have taken over the browser's.
        tab = message.get("tab") if isinstance(message.get("tab"), str) else None
        cookie = tab or request.cookies.get(_COOKIE) or secrets.token_urlsafe(24)
        visitor = identify(request.query_params, cookie)
        limit(("person", person_key(visitor.annotator)), PER_PERSON)
        if visitor.by_cookie and message.get("restart") is True:
            cookie, tab, message = secrets.token_urlsafe(24), None, {}
            visitor = identify(request.query_params, cookie)
        if message.get("step", "consent") == "consent":
            limit(("new", address), NEWCOMERS_PER_ADDRESS)
        if "step" in message and visitor.by_cookie and _COOKIE not in request.cookies:
            raise Refused("The browser sent no cookie.", "error_cookie")
        held = await run_in_threadpool(task.wait_for_race, message) if task.is_racing else 0
        screen = await asyncio.wrap_future(batches.submit(partial(task.take, visitor, message, held)))
        if visitor.by_cookie:
            screen["tab"] = cookie
        response = JSONResponse(screen | (visitor.way_back(task.code) if "code" in screen else {}), headers=_HEADERS)
        if visitor.by_cookie and not tab:
            secure = request.url.scheme == "https"
            response.set_cookie(_COOKIE, cookie, max_age=90 * 86400, httponly=True, samesite="lax", secure=secure)
        return response

    async def api(request: Request) -> Response:
        try:
            return await reply(request)
        except Refused as refusal:
            headers = _HEADERS | ({"Retry-After": "60"} if refusal.status == 429 else {})
            return JSONResponse(error_of(refusal, task.settings.wording), refusal.status, headers=headers)
        except OSError as error:  # Nothing was stored, so the page keeps the answer and sends it again.
            on_disk_fault(error)
            return Response(status_code=503, headers=_HEADERS)

    return Starlette(routes=[Route("/api", api, methods=["POST"]), Route("/", file), Route("/{name}", file)])


def _static_files(task: Task) -> dict[str, tuple[str, str]]:
    """By name, each file's content and media type. The page itself has the empty name."""
    folder, wording = files("hlstudy.collect") / "static", task.settings.wording
    blanks = {"title": wording.page_title, "noscript": wording.noscript, "connecting": wording.connecting}
    blanks |= {"lang": task.language, "dir": page_direction(wording)}
    page = re.sub(
        r"\{\{(\w+)}}", lambda blank: html.escape(blanks[blank[1]]), (folder / "page.html").read_text("utf-8")
    )
    static = {"": (page, "text/html")}
    for entry in folder.iterdir():
        if media_type := _MEDIA_TYPES.get(PurePath(entry.name).suffix):
            static[entry.name] = (entry.read_text("utf-8"), media_type)
    return static


async def _message(request: Request) -> Screen:
    if not request.headers.get("content-type", "").startswith("application/json"):
        raise Refused("Send JSON.", status=415)
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_BODY_BYTES:
                raise Refused(f"A request may have at most {MAX_BODY_BYTES} bytes.", "error_too_long", 413)
    except ClientDisconnect:
        raise Refused("The request was cut short.") from None
    try:
        message = from_json(body)
    except ValueError:
        message = None
    if not isinstance(message, dict):
        raise Refused("Send a JSON object.")
    return message
