"""Letters that show which systems a set of tests did not tell apart (Piepho, 2004)."""

from string import ascii_letters

import numpy as np

from hlstudy.stats.arrays import Bools

_FIRST_EXTRA_LETTER = 0x100
"""After Z come the accented letters, so that a letter is always one character."""


def letter_groups(separated: Bools) -> list[str]:
    """For systems in order, best first: two share a letter if and only if they are not separated.

    Each letter starts from a pair that has none in common yet, and takes in every system that it can.
    """
    count = len(separated)
    covered = separated.copy()
    groups = []
    for system in range(count):
        while not covered[system].all():
            partner = np.argmin(covered[system])
            members = np.zeros(count, dtype=bool)
            excluded = separated[system] | separated[partner]
            for candidate in range(count):
                if not excluded[candidate]:
                    members[candidate] = True
                    excluded |= separated[candidate]
            covered[np.ix_(members, members)] = True
            groups.append(members)
    groups.sort(key=lambda members: np.flatnonzero(members).tolist())
    letters = [*ascii_letters, *(chr(_FIRST_EXTRA_LETTER + n) for n in range(len(groups)))]
    return ["".join(letters[g] for g, members in enumerate(groups) if members[system]) for system in range(count)]
