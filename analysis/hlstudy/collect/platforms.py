"""Who a request is from, and how they get back to where they were recruited."""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

from hlstudy.collect.rules import Refused

MTURK_HOSTS = ("https://www.mturk.com", "https://workersandbox.mturk.com")
_PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
_PROLIFIC = "https://app.prolific.com/submissions/complete?cc="
_ID = re.compile(r"[A-Za-z0-9][\w.@+-]{0,99}", re.ASCII)
_LINK = "link-"


class Visitor(NamedTuple):
    """``annotator`` is None in MTurk's preview."""

    annotator: str | None
    platform: str = "link"
    assignment: str | None = None
    mturk_host: str = MTURK_HOSTS[0]

    @property
    def by_cookie(self) -> bool:
        return (self.annotator or "").startswith(_LINK)

    def way_back(self, code: str) -> dict[str, object]:
        """What the last screen needs."""
        if self.platform == "mturk":
            fields = {"assignmentId": self.assignment, "code": code}
            return {"form": {"action": f"{self.mturk_host}/mturk/externalSubmit", "fields": fields}}
        return {"link": _PROLIFIC + code} if self.platform == "prolific" else {}


def identify(query: Mapping[str, str], cookie: str) -> Visitor:
    """From the link's parameters, or else from the browser's random cookie."""
    if query.get("assignmentId") == _PREVIEW:
        return Visitor(None, "mturk")
    if "assignmentId" in query:
        host = query.get("turkSubmitTo", MTURK_HOSTS[0]).rstrip("/")
        if host not in MTURK_HOSTS:
            raise Refused("This link's turkSubmitTo is not one of Mechanical Turk's own addresses.", "error_link")
        return Visitor(_checked(query, "workerId"), "mturk", _checked(query, "assignmentId"), host)
    if "PROLIFIC_PID" in query:
        session = query.get("SESSION_ID", "").strip().rstrip(".")
        return Visitor(_checked(query, "PROLIFIC_PID"), "prolific", session if _ID.fullmatch(session) else None)
    for name in ("workerId", "participant"):
        if name in query:
            return Visitor(_checked(query, name))
    return Visitor(_LINK + hashlib.sha256(cookie.encode()).hexdigest()[:16])


def _checked(query: Mapping[str, str], name: str) -> str:
    value = query.get(name, "").strip()
    if not _ID.fullmatch(value) or value.lower().startswith(_LINK):
        raise Refused(f"This link has no valid {name}. Open the task again from where you found it.", "error_link")
    return value
