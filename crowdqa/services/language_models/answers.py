"""What a stored reply says about a task, in the names that the project uses now."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...kinds import Cells
from ...models import Call, LanguageModel, Task
from ..forms.wordings import Wording
from . import prompts, replies


class ParsedReply(NamedTuple):
    cells: Cells
    chances: dict[int, dict[str, float]]  # The probabilities, by question and then by choice.
    is_current: bool  # Whether the task and its questions are still those that were asked.
    reason: str = ""
    swapped: bool = False  # Whether the reason's "A" is the task's second side.


def of(model: LanguageModel, call: Call) -> ParsedReply:
    """Read a call's reply. The answers are empty unless it is valid."""
    if call.state == Call.State.VALID and (task := call.task):
        task.project = model.project
        with suppress(prompts.UnsendableError, replies.InvalidReplyError):
            return _read(model, call, task)
    return ParsedReply({}, {}, is_current=False)


def digests(model: LanguageModel, task: Task) -> Iterator[tuple[str, int]]:
    """Yield the task's digest in each earlier wording that asks the same, with its position."""
    for position in range(len(model.wordings)):
        wording = Wording.of(model, position)
        if wording.asks_the_same_as(model.project.form):
            yield prompts.of(model, wording.as_it_was(task)).digest, position


def _read(model: LanguageModel, call: Call, task: Task) -> ParsedReply:
    wording = Wording.of(model, call.wording)
    prompt = prompts.of(model, wording.as_it_was(task))
    cells = wording.cells_now(task, replies.cells(prompt, call.reply))
    chances: dict[int, dict[str, float]] = {}
    for pk in cells:
        question = prompt.form.by_id[pk]
        choices = prompts.captions(question, swapped=prompt.swapped)
        for caption, chance in call.chances.get(question.name, {}).items():
            name = wording.name_now(task, question, choices.get(caption, caption))
            own = chances.setdefault(pk, {})
            # Several choices may have been merged into this one.
            own[name] = own.get(name, 0) + chance
    is_current = prompt.digest == call.digest and wording.asks_the_same_as(model.project.form)
    reason = replies.reason(prompt, call.reply)
    return ParsedReply(cells, chances, is_current, reason, prompt.swapped)
