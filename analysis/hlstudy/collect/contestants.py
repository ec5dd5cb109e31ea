"""The systems of the comparison task: what each shows, and which pairs can be asked where."""

import re
from itertools import combinations

from hlstudy.collect.assignment import Pair
from hlstudy.collect.materials import Materials
from hlstudy.errors import MissingData, StudyError, suggest
from hlstudy.highlighters.registry import FROM_MARKS, available_methods
from hlstudy.measures.marking.highlight import highlight_one
from hlstudy.study.model import Study
from hlstudy.study.responses import COLLECTED
from hlstudy.study.versions import Version, version_of

_PAPERS_METHODS = ("frequency", "coverage", "facts", "crowd", "uncommon")
_AS_SHOWN = re.compile(r" \(as shown( \d+)?\)$")


class Contestants:
    def __init__(self, study: Study, materials: Materials) -> None:
        self._study = study
        self.checks: tuple[str, ...] = (*study.settings.checks.worst, *study.settings.checks.best)
        ran = self._where_each_ran(materials.documents)
        self.names = [name for name in ran if name not in self.checks]
        self.versions: dict[str, dict[str, Version]] = {}
        """By document, then by system. A system that ran and picked nothing has an empty version."""
        self.pairs: dict[str, list[Pair]] = {}
        """For each document that has any, the pairs whose versions differ."""
        self.identical: dict[Pair, list[str]] = {}
        """For each pair that has any, the documents where its versions are the same."""
        for document in materials.documents:
            systems = [name for name in ran if document in ran[name]]
            versions = self.versions[document] = self._versions(materials, document, systems)
            for a, b in combinations([name for name in self.names if name in versions], 2):
                if versions[a] == versions[b]:
                    self.identical.setdefault((a, b), []).append(document)
                else:
                    self.pairs.setdefault(document, []).append((a, b))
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

    def _versions(self, materials: Materials, document: str, systems: list[str]) -> dict[str, Version]:
        """A method's picks that people have already judged stay as they were."""
        study, text = self._study, materials.text(document)
        picks, spans = study.rows_of("systems", document), study.rows_of("system_spans", document)
        in_tables = set(study.rows_of("system_runs", document)["system"])
        versions = {}
        for system in systems:
            own = picks[picks["system"] == system] if system in in_tables else highlight_one(study, document, system)
            offsets = spans.loc[spans["system"] == system, ["start", "end"]].to_numpy(int).tolist()
            versions[system] = version_of(text.text, text.sentences, own["sentence"], offsets)
        return versions

    def _where_each_ran(self, documents: list[str]) -> dict[str, set[str]]:
        study, methods = self._study, available_methods(self._study)
        given = self._given(set(methods))
        names = [name for name in study.settings.collect.systems or given if name not in self.checks]
        if len(names) < 2 and not study.settings.collect.systems:
            taken = (*given, *self.checks, *study.settings.exclude.systems)
            names += [method for method in _PAPERS_METHODS if method in methods and method not in taken]
        ran = {}
        for name in (*names, *self.checks):
            if name in given:
                ran[name] = given[name]
            elif name in methods:
                ran[name] = set(study.highlights["document"] if name in FROM_MARKS else documents)
            else:
                key = "checks" if name in self.checks else "collect.systems"
                raise StudyError(f"{key}: no system or usable method {name!r}. {suggest(name, [*given, *methods])}")
        return ran

    def _given(self, methods: set[str]) -> dict[str, set[str]]:
        """The documents of each system in the researcher's own tables, as against those known from responses."""
        picks = self._study.systems
        collected = picks[picks[COLLECTED].notna()] if COLLECTED in picks else picks.iloc[:0]
        with_own_picks = set(picks.drop(index=collected.index)["system"])
        given = {}
        for system, runs in self._study.system_runs.groupby("system")["document"]:
            from_responses = set(collected.loc[collected["system"] == system, "document"])
            if system in with_own_picks or not (from_responses or system in methods or _AS_SHOWN.search(system)):
                given[system] = set(runs) - from_responses
        return given
