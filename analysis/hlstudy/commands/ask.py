"""`hlstudy ask`."""

import unicodedata
from argparse import Namespace
from collections import Counter
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from hlstudy.ask.checking import checked
from hlstudy.ask.client import Asker, Endpoint
from hlstudy.ask.current import current, respondents
from hlstudy.ask.prompts import instructions
from hlstudy.ask.questions import Item, Question, questions
from hlstudy.ask.saved import ANSWERS_FILE, Reply, Respondent, Saved, Usage, append, check_room
from hlstudy.ask.turns import turn
from hlstudy.errors import StudyError
from hlstudy.paths import StudyPaths
from hlstudy.readers.load import load, model_answers_of
from hlstudy.readers.opening.files import read_file
from hlstudy.study.model import Study
from hlstudy.words import count, listed

SOME_FAILED = 1
_MOST_LISTED = 20
_ROOM_FOR_A_REPLY = 1_000
"""Bytes in a saved line, besides its instructions and prompt."""


def main(options: Namespace) -> int:
    paths = StudyPaths.of(options.study)
    if paths.path.is_file():
        raise StudyError("Answers are stored in a study folder. Start one with `hlstudy init DIR`.")
    endpoint, by = Endpoint.of(options.url), _respondent(options)
    study = load(paths.path)
    with nullcontext() if options.limit == 0 else turn(paths.raw / ANSWERS_FILE, by):
        return _ask(paths, study, endpoint, by, options)


def _ask(paths: StudyPaths, study: Study, endpoint: Endpoint, by: Respondent, options: Namespace) -> int:
    saved = model_answers_of(paths, study.settings)
    earlier = respondents(saved, by.task).get(by.name)
    if earlier is None:
        _refuse_taken_name(study, by)
    asked = questions(study, by.task, by.prompt)
    if not asked:
        needed = "documents with text" if by.task == "highlight" else "outputs in a systems or summaries table"
        raise StudyError(f"There is nothing to {by.task}: the study has no {needed}.")

    known = current(saved, by, asked)
    answered = [one for one in known.values() if one.reply.ran]
    # What failed before goes last, or --limit would never get past it.
    missing = [question for question in asked if question.item not in known]
    missing += [question for question in asked if question.item in known and not known[question.item].reply.ran]
    sending, path = missing[: options.limit], paths.raw / ANSWERS_FILE
    print(f"{count(len(sending), 'request')} will go to {endpoint}, for the model {by.model}.")
    print(f"{len(answered):,} of {len(asked):,} are answered already. Answers go to {path}.")
    _describe_ratings(asked)
    if earlier not in (None, by):
        print(
            f"Note: {by.name!r} has answers from another model or prompt. They stay in the file, and stop counting "
            "once this one answers. To have both, give this one another --name."
        )
        if answered and options.limit != 0:  # The last answer says whose count, and this run may bring no new one.
            free = answered[-1].reply.model_copy(update={"usage": Usage(model=answered[-1].reply.usage.model)})
            append(path, answered[-1].model_copy(update={"reply": free}))

    cut_off = {(one.item, one.digest) for one in saved if one.by == by and _is_first_cut(one.reply)}
    used: list[Usage] = []

    def save(question: Question, reply: Reply) -> None:
        if _is_first_cut(reply):
            if (question.item, question.digest) in cut_off:
                reply = reply.model_copy(update={"ending": "cut off twice"})
            cut_off.add((question.item, question.digest))
        date, said = datetime.now(UTC).isoformat(timespec="seconds"), instructions(question)
        answer = Saved(by=by, date=date, item=question.item, digest=question.digest, instructions=said, reply=reply)
        append(path, answer)
        known[question.item] = answer
        used.append(reply.usage)

    asker = Asker(endpoint, by.model, options.parallel, options.timeout, options.retries)
    if sending:
        # Fail now, not after paying for answers that cannot be saved.
        check_room(path, sum(len(f"{instructions(one)}{by.prompt}".encode()) + _ROOM_FOR_A_REPLY for one in sending))
        asker.ask(sending, save)
    if not asker.stopped:
        again = [question for question in sending if _is_first_cut(known[question.item].reply)]
        if again := again[: None if options.limit is None else options.limit - len(sending)]:
            print(f"Asking once more for {count(len(again), 'cut-off answer')}.")
            asker.ask(again, save)
    _report(by, asked, known)
    _describe_usage(used)
    if asker.complaint:
        print(f"The server said: {asker.complaint}")
    if asker.stopped:
        raise StudyError(f"Stopped early: {asker.stopped}")
    return SOME_FAILED if any(known[question.item].reply.failed for question in sending) else 0


def _is_first_cut(reply: Reply) -> bool:
    return reply.ending == "cut off" and not reply.failed


def _respondent(options: Namespace) -> Respondent:
    name = unicodedata.normalize("NFC", options.model if options.name is None else options.name).strip()
    if not (name and name.isprintable() and options.model.strip()):
        raise StudyError("--model and --name each take a name, on one line.")
    prompt = None if options.prompt is None else _prompt(options.prompt)
    return Respondent(task=options.task, name=name, model=options.model, prompt=prompt)


def _prompt(path: Path) -> str:
    text = "\n".join(read_file(path, str(path)).text.removeprefix("\ufeff").splitlines()).strip()
    if not text:
        raise StudyError(f"{path} is empty. Write the instructions in it, or leave out --prompt.")
    return text


def _refuse_taken_name(study: Study, by: Respondent) -> None:
    taken = set(study.identities["original"])
    if by.task == "highlight":
        taken |= {*study.system_runs["system"], *study.summaries["system"]}
    else:
        taken |= set(study.metrics["metric"])
    if by.name.casefold() in {name.casefold() for name in taken}:
        raise StudyError(f"The study already uses the name {by.name!r}. Give the model another with --name.")


def _describe_ratings(asked: list[Question]) -> None:
    for scale in dict.fromkeys(question.scale for question in asked if question.scale):
        print(f"  {scale.criterion}: {scale.low:g} to {scale.high:g}, {scale.best} is best")
    if sourceless := {one.item.document for one in asked if one.scale and "document" not in one.material}:
        print(f"Note: for {count(len(sourceless), 'document')} the study has no text, so only the output is shown.")


def _describe_usage(used: list[Usage]) -> None:
    if names := dict.fromkeys(repr(usage.model) for usage in used if usage.model):
        print(f"The server calls the model {listed(names)}.")
    read, written = sum(one.prompt_tokens or 0 for one in used), sum(one.completion_tokens or 0 for one in used)
    if read or written:
        print(f"It reports {count(read, 'token')} in and {written:,} out for this run.")


def _report(by: Respondent, asked: list[Question], known: dict[Item, Saved]) -> None:
    tally: Counter[str] = Counter()
    lines = []
    for question in asked:
        if question.item not in known:
            tally["not asked yet"] += 1
        elif not (reply := known[question.item].reply).ran:
            tally["not run"] += 1
            lines.append(f"  not run: {question.item}: {reply.why_not_run}")
        elif fault := checked(question, reply).fault:
            tally["invalid"] += 1
            lines.append(f"  invalid: {question.item}: {fault}")
        else:
            tally["valid"] += 1
    counts = ", ".join(f"{tally[state]:,} {state}" for state in ("valid", "invalid", "not run", "not asked yet"))
    print(f"{by.name} (model-labelled): {counts}.", *lines[:_MOST_LISTED], sep="\n")
    if len(lines) > _MOST_LISTED:
        print(f"  ... and {len(lines) - _MOST_LISTED:,} more, which study.dropped lists")
    if tally["not run"] or tally["not asked yet"]:
        print("Run it again to ask for what is missing.")
