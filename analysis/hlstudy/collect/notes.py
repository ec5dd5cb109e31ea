"""What a researcher should know before recruiting: what will not be shown, and why."""

from hlstudy.collect.contestants import Contestants

_MOST_NAMED = 10


def unserved(empty: list[str], contestants: Contestants | None) -> list[str]:
    notes = {"Not served, since there is no text": empty}
    if contestants:
        versions = contestants.versions
        left_out = [document for document in versions if document not in contestants.pairs]
        alone = {document for document in left_out if len(versions[document].keys() & contestants.names) < 2}
        notes["Not served, since fewer than two systems have a row there"] = [d for d in left_out if d in alone]
        notes["Not served, since all systems picked the same"] = [d for d in left_out if d not in alone]
        for name in contestants.names:
            reason = f"{name!r} is not shown where it has no row. If it picked nothing, add a row with no sentence for"
            notes[reason] = [document for document in versions if name not in versions[document]]
        for (a, b), documents in contestants.identical.items():
            notes[f"{a!r} and {b!r} tie without being asked, since they picked the same in"] = documents
        for name in contestants.checks:
            if not any(contestants.opponents(name, document) for document in versions):
                notes[f"The check {name!r} is never shown, since it differs from no real system in"] = list(versions)
    return [f"{reason}: {_named(documents)}." for reason, documents in notes.items() if documents]


def _named(documents: list[str]) -> str:
    named = ", ".join(documents[:_MOST_NAMED])
    return f"{named} and {len(documents) - _MOST_NAMED:,} more" if len(documents) > _MOST_NAMED else named
