"""The draft that holds a file's tasks and labels while they are being cleaned."""

from dataclasses import dataclass, field

from ...kinds.spelling import folded
from ..errors import FormatError, Notes, quoted
from ..mapping import CONTENT_ROLES, Mapping
from ..records import Labels, TaskRecord
from ..vocabulary import MISSING_MARKS

NOT_GOLD = {"It is not gold": {"no_gold": "true"}}


@dataclass
class Draft:
    mapping: Mapping
    notes: Notes = field(default_factory=Notes)
    tasks: dict[str, TaskRecord] = field(default_factory=dict)
    # Its lists may be a table's own columns, so they are replaced and never changed in place.
    labels: Labels = field(default_factory=Labels)
    has_offsets: bool = False  # Whether the file's answers refer to places in its texts.

    def merge(self, task: TaskRecord, new: TaskRecord) -> None:
        """Fill in a task's missing details from a later row about the same task."""
        if self.has_offsets and task.text and new.text not in ("", task.text):
            raise FormatError(
                f"Row {new.row} gives task {quoted(task.key)} another text than row {task.row}, if "
                "only in its spaces. Spans can't be right in both, so correct one, or give each "
                "text its own id."
            )
        clashes = []
        for name in (*CONTENT_ROLES, "choices"):
            old, value = getattr(task, name), getattr(new, name)
            if not old:
                setattr(task, name, value)
            elif value and folded(str(old)) != folded(str(value)):
                clashes.append(name)
        for name, choices in new.question_choices.items():
            if task.question_choices.setdefault(name, choices) != choices:
                clashes.append("choices")
        for name in clashes:
            clash = f"Row {new.row} gives task {quoted(task.key)} other {name} than a row above."
            self.notes.add("differing tasks", f"{clash} The first was kept.")
        task.gold = _one_gold(task.gold, new.gold, new, "")
        for name, gold in new.gold_answers.items():
            known = task.gold_answers.get(name, "")
            task.gold_answers[name] = _one_gold(known, gold, new, f" for {quoted(name)}")
        task.extra |= {name: cell for name, cell in new.extra.items() if name not in task.extra}


def _one_gold(known: str, gold: str, new: TaskRecord, what_for: str) -> str:
    if not known or (gold and known in MISSING_MARKS):
        return gold
    if gold and gold not in MISSING_MARKS and folded(known) != folded(gold):
        raise FormatError(
            f"Row {new.row} gives task {quoted(new.key)} other gold{what_for} than a row above. "
            "Correct one.",
            NOT_GOLD,
            see=["gold_column"],
        )
    return known
