"""A server's chat completion, as a reply. What is the server's fault must not count against the model."""

from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from hlstudy.ask.saved import Reply, Usage

_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
"""The finish reasons of OpenRouter and Mistral, of vLLM and SGLang, and of DeepSeek."""
_OUT_OF_TOKENS = ("length", "model_length", "max_tokens")
Clean = Callable[[str], str]


def error_of(body: Any) -> Any:
    """The error that a gateway reports inside a status of 200, if any."""
    if body.get("object") == "error":
        return body
    return body.get("error") or (body.get("choices") or [{}])[0].get("error")


def reply_of(body: Any, clean: Clean) -> Reply:
    """``clean`` makes the server's words fit to save."""
    choice, usage = body["choices"][0], _usage(body, clean)
    if (finish := choice.get("finish_reason")) in _BROKEN_OFF:
        return Reply(ending="failed", text=f"the server broke off ({finish})", usage=usage)
    message = choice["message"]
    content = message.get("refusal") or message.get("content") or ""
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    refusal = "".join(part["refusal"] for part in parts if part.get("type") == "refusal")
    text = clean(refusal or "".join(part["text"] for part in parts if part.get("type") in ("text", "output_text")))
    if refusal or message.get("refusal") or finish == "content_filter":
        return Reply(ending="refused", text=text, usage=usage)
    return Reply(ending="cut off" if finish in _OUT_OF_TOKENS else "complete", text=text, usage=usage)


def _usage(body: Any, clean: Clean) -> Usage:
    model = clean(body["model"]) if isinstance(body.get("model"), str) else None
    try:
        return Usage.model_validate(body.get("usage")).model_copy(update={"model": model})
    except ValidationError:  # An answer is good without its counts.
        return Usage(model=model)
