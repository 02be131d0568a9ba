"""Read Label Studio's exports, both its CSV and the table that was made from its JSON."""

from typing import Any

from ...errors import FormatError, Notes, listed, quoted
from ...options import Expect, Options
from ...sources.json_exports import CHOICE_CONTROLS, CONTROL_KINDS
from ...table import Table
from ...values import as_cell
from ..answer_columns import name_answers, take_answers
from ..cells import parse_json
from ..columns import Columns, named_columns
from ..plain_answers import remarks
from .common import (
    assign,
    choose_label,
    columns_headed,
    has_headers,
    optional_answers,
    take_export_gold,
    varying,
)

# This maps the key under which a control stores its value to the type of that control.
_CONTROL_OF = {control: control for control in CHOICE_CONTROLS} | {
    "text": "textarea",
    "selected": "pairwise",
}


def matches(table: Table) -> bool:
    timed = has_headers(table, "lead_time") or has_headers(table, "updated_at")
    return timed and has_headers(table, "id", "annotation_id", "annotator")


def columns_of(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    columns = named_columns(table, options, "Label Studio export")
    assign(columns, task="id", worker="annotator", seconds="lead_time")
    columns.recognise_content()
    columns.recognise("gold")
    # Nothing marks a control's column, unless its cells are JSON.
    left = columns.unexplained()
    typed = _find_controls(columns) if table.asked is not None else []
    further = [*typed, *remarks(columns), *optional_answers(columns, left)]
    pool = list(columns.others.values())
    choose_label(columns, varying(columns, left) or left, expect, notes, further=further, pool=pool)
    _open_values(columns, notes)
    return columns


def columns_of_json(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    if "label" not in table.roles and (table.asked is None or options.label_column):
        _refuse(table)
    columns = named_columns(table, options, table.tool)
    for role in ("task", "worker", "seconds"):
        columns.choose(role, columns_headed(table, table.roles[role], exactly=True))
    controls = {n: table.headers.index(n) for n in table.controls if n in table.headers}
    label = columns_headed(table, table.roles.get("label", ""), exactly=True)
    truths = {n: at for n, at in columns.others.items() if n.startswith("ground_truth.")}
    is_taken = _take_controls(columns, controls, notes)
    if not is_taken and "label" not in table.roles:
        _refuse(table)
    columns.choose("label", [] if is_taken else label)
    if columns.answers or [columns.roles["label"]] != label:
        # This is the gold of the control that would have been the only label.
        columns.set_aside(columns_headed(table, "ground_truth", exactly=True) if truths else [])
        _take_truths(columns, truths, expect)
        if unread := [name for name in table.controls if name not in controls]:
            why = "Spans, boxes and rankings can't be read"
            notes.add("questions", f"{why}, so {listed(unread)} was left out.")
    columns.set_aside([*controls.values(), *truths.values()])
    unused = {f"data.{name}" for name, at in controls.items() if at not in columns.taken()}
    columns.others = {
        name.removeprefix("data.") if name in unused else name: at
        for name, at in columns.others.items()
    }
    _open_values(columns, notes)
    return columns


def _take_controls(columns: Columns, controls: dict[str, int], notes: Notes) -> bool:
    table, asked = columns.table, columns.table.asked
    if asked is None or not controls:
        return False
    table.kinds |= {name: CONTROL_KINDS.get(table.controls[name], "") for name in controls}
    pool = list(controls.values())
    usual = [at for name, at in controls.items() if table.controls[name] in CHOICE_CONTROLS]
    if not usual:
        main_kind = [question.kind for question in asked[:1]]
        usual = [at for n, at in controls.items() if table.kinds[n] in main_kind]
    if take_answers(columns, usual, notes, further=pool, pool=pool):
        return True
    if "label" in table.roles:
        return False
    if usual:
        columns.assign("label", usual[0])
    else:
        name_answers(columns, dict.fromkeys(pool, ""), [], notes)
    return True


def _take_truths(columns: Columns, truths: dict[str, int], expect: Expect | None) -> None:
    if "label" in columns.roles:
        own = truths.get(f"ground_truth.{columns.table.headers[columns.roles['label']]}")
        columns.choose("gold", [] if own is None else [own])
    else:
        take_export_gold(columns, truths, expect)


def _refuse(table: Table) -> None:
    names = [name for name, control in table.controls.items() if control in CHOICE_CONTROLS]
    advice = "Name one with --label-column." if names else "Spans and boxes can't be read."
    raise FormatError(
        "This Label Studio export has no single choice control to take the labels from. "
        f"{advice} Controls found: {listed(table.controls)}.",
        {f"{quoted(name)} is the label": {"label_column": name} for name in names},
    )


def _value(cell: str) -> tuple[str, Any]:
    """Return the control's type and value from a cell such as [{"rating": 4}], or ("", None)."""
    value = parse_json(cell)
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    if isinstance(value, dict) and len(value) == 1 and value.keys() <= _CONTROL_OF.keys():
        [(key, inner)] = value.items()
        return _CONTROL_OF[key], inner
    return "", None


def _find_controls(columns: Columns) -> list[int]:
    table, found = columns.table, []
    for at in columns.others.values():
        if control := next(filter(None, (_value(cells[at])[0] for _, cells in table.load())), ""):
            table.kinds[table.headers[at]] = CONTROL_KINDS[control]
            found.append(at)
    return found


def _open_values(columns: Columns, notes: Notes) -> None:
    """Replace each control's JSON with its plain value, unless only a single choice is read."""
    table = columns.table
    if not (columns.hints or table.is_read_raw):
        return
    roles = [at for role, at in columns.roles.items() if role in ("label", "gold")]
    for at in {*roles, *columns.answers.values(), *columns.golds.values()}:
        for number, cells in table.load():
            control, value = _value(cells[at])
            if control:
                cells[at] = as_cell(_plain(control, value), number, notes)


def _plain(control: str, value: Any) -> Any:
    if not isinstance(value, list):
        return None if (control, value) == ("pairwise", "none") else value
    if control == "textarea":
        return "\n".join(map(str, value))
    # A taxonomy's pick is a path from the root.
    return [" / ".join(map(str, pick)) if isinstance(pick, list) else pick for pick in value]
