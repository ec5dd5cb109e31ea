"""Which saved answers count: those of a name's latest model and prompt, to the questions as they are now."""

from hlstudy.ask.questions import Item, Question
from hlstudy.ask.saved import Respondent, Saved


def respondents(saved: list[Saved], task: str) -> dict[str, Respondent]:
    """Who each name stands for: the last to answer under it. Requests that failed displace nobody."""
    of_task = [one for one in saved if one.by.task == task]
    tried = {one.by.name: one.by for one in of_task}
    return tried | {one.by.name: one.by for one in of_task if one.reply.ran}


def current(saved: list[Saved], by: Respondent, asked: list[Question]) -> dict[Item, Saved]:
    """For each question that was put, its answer, or else its last failure."""
    own = [one for one in saved if one.by == by]
    latest = {(one.item, one.digest): one for one in own}
    latest |= {(one.item, one.digest): one for one in own if one.reply.ran}
    tried = {one.item for one in own}
    keys = ((question.item, question.digest) for question in asked if question.item in tried)
    return {key[0]: latest[key] for key in keys if key in latest}
