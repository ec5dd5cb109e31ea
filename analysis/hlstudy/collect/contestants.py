"""The systems of the comparison task: what each shows, and which pairs can be asked where."""

from itertools import combinations

from hlstudy.collect.assignment import Pair
from hlstudy.collect.materials import Materials
from hlstudy.errors import MissingData, StudyError, suggest
from hlstudy.highlighters.registry import available_methods
from hlstudy.measures.systems.entrants import given_systems, pairs_to_ask, version, where_shown
from hlstudy.study.model import Study
from hlstudy.study.versions import Version


class Contestants:
    def __init__(self, study: Study, materials: Materials) -> None:
        self.checks, ran = study.settings.checks.names, where_shown(study)
        for name in (*study.settings.collect.systems, *self.checks):
            if name not in ran:
                key = "checks" if name in self.checks else "collect.systems"
                remedy = suggest(name, [*given_systems(study), *available_methods(study)])
                raise StudyError(f"{key}: no system or usable method {name!r}. {remedy}")
        self.names = [name for name in ran if name not in self.checks]
        self.versions: dict[str, dict[str, Version]] = {}
        """By document, then by system. A system that ran and picked nothing has an empty version."""
        self.pairs: dict[str, list[Pair]] = {}
        """For each document that has any, the pairs whose versions differ."""
        self.identical: dict[Pair, list[str]] = {}
        """For each pair that has any, the documents where its versions are the same."""
        for document in materials.documents:
            versions = {name: version(study, document, name) for name in ran if document in ran[name]}
            self.versions[document] = versions
            if asked := pairs_to_ask(study, document):
                self.pairs[document] = asked
            for a, b in combinations([name for name in self.names if name in versions], 2):
                if versions[a] == versions[b]:
                    self.identical.setdefault((a, b), []).append(document)
        if not self.pairs and not self.identical:
            raise MissingData(
                "The study has no document with two systems to show. Give two systems a row for the same document, "
                "with no sentence where one picked nothing."
            )

    def opponents(self, check: str, document: str) -> list[str]:
        """The real systems that a check system can meet here. An empty version is not known to beat anything."""
        versions = self.versions[document]
        if check not in versions:
            return []
        real = [name for name in self.names if name in versions]
        return [name for name in real if versions[name].picks and versions[name] != versions[check]]
