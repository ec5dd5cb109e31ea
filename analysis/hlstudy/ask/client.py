"""Requests to an OpenAI-compatible endpoint, several at once. The client library does the retries."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from hlstudy.ask.completions import error_of, reply_of
from hlstudy.ask.prompts import request
from hlstudy.ask.questions import Question
from hlstudy.ask.saved import Reply
from hlstudy.errors import StudyError
from hlstudy.progress import progress

_DEFAULT_URL = "https://api.openai.com/v1"
_NO_KEY = "no-key"
"""The client insists on a key, and a local server takes any."""
_SHORTEST_SECRET = 8
_LONGEST_PAUSE = 120
"""Seconds that the client will wait between tries, if a server asks it to."""
_FAILURES_IN_A_ROW = 20
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|too many tokens|maximum number of tokens", re.I)
_NO_QUOTA = "insufficient_quota"
_ADD_CREDIT = "Add credit to the account, or raise its limit."
_HOPELESS = {
    401: "Check OPENAI_API_KEY.",
    402: _ADD_CREDIT,
    404: "Check --model, and the address, which usually ends in /v1.",
}


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)

    @classmethod
    def of(cls, url: str | None) -> "Endpoint":
        """From the option and the environment alone: a study may be someone else's."""
        if url is None:
            url = os.environ.get("OPENAI_BASE_URL")
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if url is None and not key:
            raise StudyError("Give the endpoint with --url, or set OPENAI_API_KEY to use OpenAI's.")
        if not (key.isascii() and key.isprintable()):
            raise StudyError("OPENAI_API_KEY holds a character that no key has. Set it again.")
        if url is not None and not _is_address(url):
            raise StudyError("The address (--url or OPENAI_BASE_URL) must look like http://127.0.0.1:8080/v1.")
        return cls(url or _DEFAULT_URL, key)

    def __str__(self) -> str:
        """Less any password or query."""
        parts = urlsplit(self.url)
        return self.without_key(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")

    def without_key(self, text: str) -> str:
        """A server may echo it. A stand-in such as "1" is no secret, and removing it would change answers."""
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_SECRET else text


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


async def _no_retry_without_quota(response: Any) -> None:
    """An empty account has the status of a rate limit, which the client tries again unless this header forbids it."""
    if response.is_error and _NO_QUOTA.encode() in await response.aread():
        response.headers["x-should-retry"] = "false"


@dataclass
class Asker:
    endpoint: Endpoint
    model: str
    parallel: int
    timeout: float
    retries: int
    stopped: str = ""
    """Why the remaining requests were not sent, if so."""
    complaint: str = ""
    """The server's own words on the last request that it rejected. They are shown, and never saved."""
    _failures: int = 0

    def ask(self, questions: Sequence[Question], save: Callable[[Question, Reply], None]) -> None:
        """Call ``save`` with each reply as it arrives."""
        asyncio.run(self._ask_all(questions, save))

    async def _ask_all(self, questions: Sequence[Question], save: Callable[[Question, Reply], None]) -> None:
        waiting = progress(questions, "requests sent")

        async def work(client: openai.AsyncOpenAI) -> None:
            while not self.stopped and (question := next(waiting, None)):
                reply = await self._ask_one(client, question)
                save(question, reply)
                self._failures = self._failures + 1 if reply.failed else 0
                if self._failures >= _FAILURES_IN_A_ROW and not self.stopped:
                    self.stopped = f"{_FAILURES_IN_A_ROW} requests in a row failed."

        address = urlsplit(self.endpoint.url)
        async with openai.AsyncOpenAI(
            base_url=address._replace(query="", fragment="").geturl(),  # The client adds its path to the very end.
            default_query=dict(parse_qsl(address.query, keep_blank_values=True)),
            api_key=self.endpoint.key or _NO_KEY,
            timeout=self.timeout,
            max_retries=self.retries,
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"response": [_no_retry_without_quota]}),
        ) as client:
            await asyncio.gather(*(work(client) for _ in range(min(self.parallel, len(questions)))))

    async def _ask_one(self, client: openai.AsyncOpenAI, question: Question) -> Reply:
        # The client's timeout is on silence, so a server that keeps sending blanks needs a second one.
        longest = self.timeout * (self.retries + 1) + _LONGEST_PAUSE * self.retries
        try:
            async with asyncio.timeout(longest):
                response = await client.chat.completions.with_raw_response.create(model=self.model, **request(question))
        except (openai.APITimeoutError, TimeoutError):
            return Reply(ending="failed", text="no answer in time")
        except openai.APIStatusError as error:
            return self._failure(error.status_code, error.response.text)
        except openai.APIError:
            return Reply(ending="failed", text="no connection")
        return self._reply(response.content)

    def _failure(self, status: int, message: str) -> Reply:
        if _NO_QUOTA in message:
            self.stopped = f"the server answered {_NO_QUOTA}. {_ADD_CREDIT}"
            return Reply(ending="failed", text="the account has no quota left")
        if status == 413 or (status in (200, 400, 422, 500) and _TOO_LONG.search(message)):
            return Reply(ending="too long", text="too long for the model")
        if status in _HOPELESS:
            self.stopped = f"the server answered {status}. {_HOPELESS[status]}"
        elif status in (200, 400, 422):
            self.complaint = ascii(self.endpoint.without_key(message)[:300])
        return Reply(ending="failed", text=f"the server answered {'with an error' if status == 200 else status}")

    def _reply(self, content: bytes) -> Reply:
        try:
            body = json.loads(content)
            if error := error_of(body):
                code = error.get("code") if isinstance(error, dict) else None
                return self._failure(code if isinstance(code, int) and code in _HOPELESS else 200, json.dumps(error))
            return reply_of(body, lambda text: self.endpoint.without_key(text.encode(errors="replace").decode()))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return Reply(ending="failed", text="the server's reply is not a chat completion")
