"""What a researcher should know before recruiting: what will not be shown, and why."""

from hlstudy.collect.protocol import TaskProtocol

_MOST_NAMED = 10


def unserved(protocol: TaskProtocol) -> list[str]:
    notes = {"Not served, since there is no text": protocol.materials.empty} | protocol.notes()
    return [f"{reason}: {_named(documents)}." for reason, documents in notes.items() if documents]


def _named(documents: list[str]) -> str:
    named = ", ".join(documents[:_MOST_NAMED])
    return f"{named} and {len(documents) - _MOST_NAMED:,} more" if len(documents) > _MOST_NAMED else named
