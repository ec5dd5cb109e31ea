"""One run of the workbook: run what is out of date, then publish the report."""

import os
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hlstudy.errors import StudyError
from hlstudy.paths import StudyPaths
from hlstudy.workbook import pool
from hlstudy.workbook.freshness import digest, notebook_digest, raw_digest, software_digest
from hlstudy.workbook.job import Job
from hlstudy.workbook.notebooks import Notebook, check_parameters, find_notebooks, ignored_notebooks, select
from hlstudy.workbook.output import INDEX, Output, Result
from hlstudy.writing import writing_to

if TYPE_CHECKING:
    from hlstudy.study.model import Study

_SMALL_STUDY_BYTES = 50_000_000
_USUAL_SECONDS = {
    "00_overview": (0.1, 0.5),
    "01_annotators": (0.5, 5),
    "02_agreement": (1.3, 3),
    "03_systems": (1.1, 9),
    "04_votes": (1.2, 6),
    "05_wins": (0.8, 2.5),
    "06_rouge": (1.1, 5.5),
    "07_surveys": (0.7, 1.2),
    "08_plan": (0.6, 1.5),
    "09_explore": (0.2, 0.8),
    "10_consensus": (0.1, 1.2),
}
"""Roughly, on the example and at 10,000 documents (benchmarks/scale.py). Only their order matters."""
_EVERY_FILE = "every file"
_OUT_OF_DATE = "Not run on the current data. Run the workbook without --only."


@dataclass
class Run:
    paths: StudyPaths
    out: Path
    only: list[str] = field(default_factory=list)
    force: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)
    say: Callable[[str], None] = print
    free_text: bool = False

    def __call__(self) -> Path:
        """Bring the report up to date, and return its page."""
        self._refuse_bad_output()
        self._notebooks = find_notebooks(self.paths)
        self._chosen = select(self._notebooks, self.only)
        check_parameters(self._notebooks, self.parameters)
        self._output = Output(self.out, self.say)
        if self.force or not self._output.manifest.inputs:  # There is work to do, whatever the digests say.
            pool.start_up(reading_is_long=self._has_large_inputs)
        software, self._raw = software_digest(self.paths), raw_digest(self.paths, self._notebooks)
        self._keys = {n.name: digest(software, notebook_digest(n, self.parameters)) for n in self._notebooks}
        inputs, manifest = digest(self._raw, self._keys, self.free_text), self._output.manifest
        if not self.force and manifest.inputs == inputs and self._output.is_whole():
            self.say("Nothing has changed: every notebook is up to date.")
        else:
            with tempfile.TemporaryDirectory(prefix="hlstudy-", ignore_cleanup_errors=True) as scratch:
                self._update(Path(scratch), inputs)
        for name in ignored_notebooks(self.paths):
            self.say(f"{name} is not in the report. To add it, keep it in notebooks/ and start its name with a digit.")
        self._output.mention_edits()
        return self.out / INDEX

    @cached_property
    def _has_large_inputs(self) -> bool:
        return sum(map(os.path.getsize, filter(os.path.isfile, self.paths.inputs()))) >= _SMALL_STUDY_BYTES

    def _refuse_bad_output(self) -> None:
        inputs = self.paths.raw if self.paths.path.is_dir() and self.paths.raw != self.paths.folder else None
        if self.paths.path.is_file() and self.paths.raw.name == "raw":
            inputs = self.paths.raw
        holds_study = self.paths.path.is_dir() and self.out == self.paths.folder
        if holds_study or self.out == self.paths.path or (inputs and self.out.is_relative_to(inputs)):
            raise StudyError(f"{self.out} holds the study's inputs. Give --out another folder.")
        if self.out.is_file():
            raise StudyError(f"{self.out} is a file. Give --out a folder.")

    def _update(self, scratch: Path, inputs: str) -> None:
        # The heavy imports wait until there is work to do, and until the notebooks' own have been set going.
        pool.start_up(reading_is_long=self._has_large_inputs)
        from hlstudy.publishing import publishable
        from hlstudy.readers.load import load
        from hlstudy.study.building.people.privacy import Pseudonyms
        from hlstudy.study.memory import release_memory
        from hlstudy.workbook.snapshot import save_snapshot

        self.say("Reading the study")
        study = load(self.paths.path)
        shown_path = self._shown_path(study)
        name = self.paths.path.name if self.paths.path.is_dir() else "Highlighting study"
        self._name = Pseudonyms([study.identities["original"]], enabled=study.settings.anonymize).in_text(name)
        study = publishable(study, free_text=self.free_text)  # Nothing else is written, even to a temporary folder.
        with writing_to(scratch.parent):
            digests = save_snapshot(study, scratch / "study")
        digests["settings"] = digest(study.settings.model_dump(exclude={"collect": {"wording"}}), shown_path)
        digests[_EVERY_FILE] = self._raw
        self._skipped = {n.name: reason for n in self._notebooks if (reason := _lacking(n, study))}
        del study  # A large one should not stay in memory beside the notebooks' copies.
        release_memory()

        wanted = self._keys.keys() - self._skipped
        self._results = {name: result for name, result in self._output.manifest.results.items() if name in wanted}
        is_small = sum(table.stat().st_size for table in (scratch / "study").iterdir()) < _SMALL_STUDY_BYTES
        jobs = [self._job(notebook, scratch, shown_path, is_small) for notebook in self._out_of_date(digests, is_small)]
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(import_module, "hlstudy.workbook.assembly")
            description = meanwhile.submit(_description, scratch / "study")
            written = self._run(jobs, digests)
        self._publish(written, description.result(), scratch, inputs)

    def _out_of_date(self, digests: dict[str, str], is_small: bool) -> list[Notebook]:
        """The notebooks to run, longest first. Those that are out of date but not chosen are skipped."""
        to_run = []
        for notebook in self._notebooks:
            name, chosen = notebook.name, notebook in self._chosen
            if name in self._skipped:
                self.say(f"{name}: skipped. {self._skipped[name]}")
            elif self._is_fresh(name, self._results.get(name), digests) and not (chosen and self.force):
                self.say(f"{name}: up to date")
            elif chosen:
                to_run.append(notebook)
            else:
                self._skipped[name] = _OUT_OF_DATE
                if self._results.pop(name, None):  # Its files go too: they may quote someone who is now excluded.
                    self.say(f"{name}: out of date, so left out of the report")
        return sorted(to_run, key=lambda notebook: -_effort(notebook, self._results, is_small))

    def _job(self, notebook: Notebook, scratch: Path, shown_path: str, is_small: bool) -> Job:
        folder = scratch / notebook.name
        offered = self.parameters | {"study_path": str(self.paths.path), "output_path": str(folder)}
        parameters = {key: value for key, value in offered.items() if key in notebook.parameters}
        return Job(
            notebook.path,
            notebook.content,
            parameters,
            scratch / "study",
            folder,
            shown_path,
            is_small,
            notebook.is_edited,
        )

    def _run(self, jobs: list[Job], digests: dict[str, str]) -> dict[str, dict[str, Path]]:
        """Returns where each notebook's files are: in the report if it was up to date, and else in its job's folder."""
        edited = {notebook.name for notebook in self._notebooks if notebook.is_edited}
        written = {name: {file: self.out / file for file in result.files} for name, result in self._results.items()}
        for number, (job, reads, seconds) in enumerate(pool.run_jobs(jobs, self.say), start=1):
            name = job.notebook.stem
            self.say(f"[{number}/{len(jobs)}] {name}: ran in {seconds:.1f} s")
            written[name] = {path.relative_to(job.folder).as_posix(): path for path in sorted(job.folder.glob("*/*.*"))}
            reads.append("settings")
            if name in edited:  # A user's own code may open any file.
                reads.append(_EVERY_FILE)
            self._results[name] = Result(self._keys[name], {read: digests[read] for read in reads}, [], seconds)
        return written

    def _publish(self, written: dict[str, dict[str, Path]], description: str, scratch: Path, inputs: str) -> None:
        from hlstudy.workbook.assembly import assemble, changed_parameters
        from hlstudy.workbook.citations import settle
        from hlstudy.workbook.report import Chapter
        from hlstudy.workbook.snapshot import Snapshot

        shown = [notebook for notebook in self._notebooks if notebook.name not in self._skipped]
        files: dict[str, Path] = {}
        for name, own in settle(shown, written, scratch).items():
            self._results[name] = replace(self._results[name], files=list(own))
            files |= own
        new = {name: path for name, path in files.items() if path != self.out / name}

        chapters = []
        for notebook in self._notebooks:
            reason = self._skipped.get(notebook.name, "")
            executed = None if reason else files[f"notebooks/{notebook.path.name}"]
            chapters.append(Chapter(notebook, executed, reason))
        changed = changed_parameters(shown, self.parameters)
        with writing_to(scratch.parent):
            new |= assemble(Snapshot(scratch / "study").study(), description, self._name, chapters, changed, scratch)
        complete = _OUT_OF_DATE not in self._skipped.values()
        with ThreadPoolExecutor(1) as meanwhile:  # Deleting a large study's copy takes about as long.
            meanwhile.submit(shutil.rmtree, scratch / "study", ignore_errors=True)
            self._output.publish(new, inputs if complete else "", self._results, force=self.force)

    def _is_fresh(self, name: str, result: Result | None, digests: dict[str, str]) -> bool:
        return (
            result is not None
            and result.key == self._keys[name]
            and all(digests.get(read) == seen for read, seen in result.reads.items())
            and all(map(self._output.is_intact, result.files))
        )

    def _shown_path(self, study: "Study") -> str:
        """The study's path for the executed notebooks: relative if it is near, and never naming anyone."""
        if not self.out.is_relative_to(self.paths.folder):
            return "path/to/the/study"
        if self.paths.path.is_file() and self.paths.path.name not in set(study.sources["file"]):
            return "path/to/the/export"
        return Path(os.path.relpath(self.paths.path, self.out / "notebooks")).as_posix()


def _description(snapshot: Path) -> str:
    """Counting a large study's people and answers takes a second."""
    from hlstudy.views.methods import description_of
    from hlstudy.workbook.snapshot import Snapshot

    return description_of(Snapshot(snapshot).study())


def _lacking(notebook: Notebook, study: "Study") -> str:
    if notebook.needs_groups and not study.settings.groups:
        return "It needs groups in study.toml: the attributes of people or documents to compare."
    missing = [" or ".join(tables) for tables in notebook.needs if not any(map(study.has, tables))]
    return f"It needs a table of {', and one of '.join(missing)}." if missing else ""


def _effort(notebook: Notebook, results: dict[str, Result], is_small: bool) -> float:
    """Its last run's seconds, or a guess. Starting the longest first ends the run soonest."""
    if notebook.name in results:
        return results[notebook.name].seconds
    if_small, if_large = _USUAL_SECONDS.get(notebook.name, (1, 1))
    return if_small if is_small else if_large
