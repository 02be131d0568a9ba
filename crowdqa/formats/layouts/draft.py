"""The draft that collects a dataset while it is being read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from sys import intern

from ...kinds.spelling import trim
from ..errors import Notes
from ..media import Media
from ..records import Labels, PredictionRecord, QuestionRecord, TaskRecord, is_read_raw
from .cells import content_key, parse_choices, unwrap_answer
from .columns import Columns


class TrimCache(dict[str, str]):
    """A cache that maps each cell to its trimmed text.

    Equal cells then share one string, and a lookup is cheaper than trimming again.
    """

    def __missing__(self, cell: str) -> str:
        name = self[cell] = trim(cell)
        return name

    def of(self, cells: list[str]) -> list[str]:
        joined = "".join(cells)
        if joined.isprintable() and " " not in joined:  # There is nothing to trim.
            return list(map(self.setdefault, cells, cells))
        return list(map(self.__getitem__, cells))


def filled(positions: dict[str, int], cells: list[str]) -> dict[str, str]:
    """Return a row's cell for each question, leaving out the empty ones."""
    return {name: intern(str(cells[at])) for name, at in positions.items() if trim(cells[at])}


@dataclass
class Draft:
    shown: Sequence[str] = ()  # The extra columns that count as a task's content.
    questions: Sequence[str] = ()  # The keys of the tasks that an answer key is for, in order.
    blank: str = ""  # The label that an empty answer stands for. By default it is no answer.
    # The project's questions, with the main one first.
    asked: Sequence[QuestionRecord] | None = None
    # The named questions that were found, each with what the file says about its kind, or "".
    hints: dict[str, str] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    tasks: dict[str, TaskRecord] = field(default_factory=dict)
    labels: Labels = field(default_factory=Labels)
    predictions: list[PredictionRecord] = field(default_factory=list)
    # The predictions that came along in a tool's export.
    suggestions: list[PredictionRecord] = field(default_factory=list)
    # The task and worker of each label that was given with a suggestion in view.
    assisted: set[tuple[str, str]] = field(default_factory=set)
    file_name: str = ""  # The name of the file that is being read.
    names: TrimCache = field(default_factory=TrimCache)
    headers: list[str] = field(default_factory=list)
    description: str = ""
    mapping: dict[str, str] = field(default_factory=dict)
    # The media files that were stored in a table's cells.
    embedded: dict[str, Media] = field(default_factory=dict)
    classes: dict[str, list[str]] = field(default_factory=dict)
    loose: list[Media] = field(default_factory=list)  # The media files of a zip or folder.
    unusable: list[str] = field(default_factory=list)  # The names of its files that can't be used.

    def __post_init__(self) -> None:
        self.is_raw = is_read_raw(self.asked)

    def align_answers(self) -> None:
        """Give empty `answers` to the labels that have none, such as those from another file."""
        labels = self.labels
        labels.answers += [{} for _ in range(len(labels) - len(labels.answers))]

    def add_label(self, task: str, worker: str, label: str, row: int) -> None:
        labels = self.labels
        labels.task.append(task)
        labels.worker.append(worker)
        labels.label.append(label)
        labels.row.append(row)
        labels.seconds.append(None)

    def key(self, columns: Columns, cells: list[str]) -> str:
        if "task" in columns.roles:
            return self.names[cells[columns.roles["task"]]]
        return intern(content_key(cells[at] for at in columns.identity))

    def answer(self, columns: Columns, cell: str, row: int) -> str:
        if self.is_raw or columns.hints:
            return intern(str(cell)) if trim(cell) else ""
        return self.names[unwrap_answer(cell, row, self.notes) if columns.table.nested else cell]

    def record(self, columns: Columns, key: str, row: int, cells: list[str]) -> TaskRecord:
        """Build the task that a row describes. Its text and extras stay exactly as written."""
        found = {role: cells[at] for role, at in columns.roles.items() if cells[at].strip()}
        return TaskRecord(
            key,
            text=found.get("text", ""),
            image=found.get("image", "").strip(),
            audio=found.get("audio", "").strip(),
            video=found.get("video", "").strip(),
            choices=parse_choices(found["choices"]) if "choices" in found else (),
            gold=self.answer(columns, found.get("gold", ""), row),
            extra={name: cells[at] for name, at in columns.others.items() if cells[at].strip()},
            row=row,
            gold_answers=filled(columns.golds, cells),
            question_choices={
                name: parse_choices(cell) for name, cell in filled(columns.choices, cells).items()
            },
        )
