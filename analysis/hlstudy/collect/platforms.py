"""Who a request is from, and how they get back to where they were recruited."""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

from hlstudy.collect.rules import Refused

_PROLIFIC = "https://app.prolific.com/submissions/complete?cc="
_ID = re.compile(r"[A-Za-z0-9][\w.@+-]{0,99}", re.ASCII)
_LINK = "link-"


class Visitor(NamedTuple):
    annotator: str
    platform: str = "link"
    assignment: str | None = None

    @property
    def by_cookie(self) -> bool:
        return self.annotator.startswith(_LINK)

    def way_back(self, code: str) -> dict[str, object]:
        """What the last screen needs."""
        return {"link": _PROLIFIC + code} if self.platform == "prolific" else {}


def identify(query: Mapping[str, str], cookie: str) -> Visitor:
    """From the link's parameters, whose names may be in any letter case, or else from the browser's random cookie."""
    query = {name.lower(): value for name, value in query.items()}
    if "prolific_pid" in query:
        session = query.get("session_id", "").strip().rstrip(".")
        return Visitor(_checked(query, "PROLIFIC_PID"), "prolific", session if _ID.fullmatch(session) else None)
    for name in ("workerId", "participant"):
        if name.lower() in query:
            return Visitor(_checked(query, name))
    return Visitor(_LINK + hashlib.sha256(cookie.encode()).hexdigest()[:16])


def _checked(query: Mapping[str, str], name: str) -> str:
    value = query[name.lower()].strip()
    if not _ID.fullmatch(value) or value.lower().startswith(_LINK):
        raise Refused(f"This link has no valid {name}. Open the task again from where you found it.", "error_link")
    return value
