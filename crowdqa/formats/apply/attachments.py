"""Attach media files to tasks, and find the files that are missing or broken."""

from collections import defaultdict
from collections.abc import Iterable

from ..cleaning.draft import Draft
from ..errors import FormatError, quoted
from ..media import SUFFIXES, Media, damage, shown_size, stated_size
from ..records import TaskRecord
from ..table import Table
from ..tools.regions import BOXES, without_upload_prefix

_MOST_LISTED = 100


def attach_media(draft: Draft, table: Table) -> None:
    """Attach each file to the tasks that name it.

    A file in a zip or folder that no task names becomes a task itself.
    """
    files = _by_name([*table.media.values(), *table.loose])
    problems, has_boxes = {}, any(column.kind == BOXES.kind for column in table.stated.values())
    for task in draft.tasks.values():
        name = (task.link or task.key).replace("\\", "/").removeprefix("./")
        matches = [file for file in files[name] if file.name == name] or files[name]
        if not matches and has_boxes:
            # A tool names a picture by where it kept it, and not by where it is in this zip.
            own = (task.key if "://" in name else name).rpartition("/")[2]
            matches = files[own] or files[without_upload_prefix(own)]
        if len(matches) == 1:
            task.media, task.image, task.audio, task.video = matches[0], "", "", ""
        elif matches or _needs_file(task):
            why = f"{len(matches)} files match" if matches else _why_absent(name, table)
            problems[task.key] = f"Row {task.row} names {quoted(name)}: {why}."
    used = {task.media.name for task in draft.tasks.values() if task.media}
    for file in table.loose:
        if file.name not in used:
            draft.tasks.setdefault(file.name, TaskRecord(file.name, media=file))
    problems |= _resized(draft.tasks.values()) if has_boxes else {}
    problems |= _broken(draft.tasks.values())
    if problems:
        _refuse_or_skip(problems, draft)


def _by_name(files: list[Media]) -> dict[str, list[Media]]:
    """Index each file by its path, and by that path without any number of its leading folders."""
    by_name = defaultdict(list)
    for file in files:
        parts = file.name.split("/")
        for at in range(len(parts)):
            by_name["/".join(parts[at:])].append(file)
    return by_name


def _needs_file(task: TaskRecord) -> bool:
    if task.link:
        return "://" not in task.link
    return not task.text and "://" not in task.key and task.key.lower().endswith(SUFFIXES)


def _why_absent(name: str, table: Table) -> str:
    if any(f"/{other}".endswith(f"/{name}") for other in table.unusable):
        return "it is no image, sound or video that browsers show"
    return "it is missing"


def _resized(tasks: Iterable[TaskRecord]) -> dict[str, str]:
    """Find the pictures that are not of the size on which the file's boxes were drawn."""
    problems = {}
    for task in tasks:
        if not (task.media and (stated := stated_size(task.extra))):
            continue
        size = shown_size(task.media.read())
        if size and any(abs(a - b) > 1 for a, b in zip(size, stated, strict=True)):
            problems[task.key] = (
                f"{quoted(task.media.name)}, in row {task.row}, is shown {size[0]} by {size[1]} "
                f"pixels, but its boxes were drawn on {stated[0]} by {stated[1]}."
            )
    return problems


def _broken(tasks: Iterable[TaskRecord]) -> dict[str, str]:
    verdicts: dict[str, str] = {}
    problems = {}
    for task in tasks:
        if file := task.media:
            if file.name not in verdicts:
                verdicts[file.name] = _damage(file)
            if verdicts[file.name]:
                row = f", in row {task.row}," if task.row else ""
                problems[task.key] = f"{quoted(file.name)}{row} {verdicts[file.name]}."
    return problems


def _damage(file: Media) -> str:
    try:
        return damage(file.read())
    except FormatError:
        return "is damaged, or can't be opened"


def _refuse_or_skip(problems: dict[str, str], draft: Draft) -> None:
    count = f"{len(problems):,} of {len(draft.tasks):,} tasks"
    lines = list(problems.values())[:_MOST_LISTED]
    if len(problems) > _MOST_LISTED:
        lines.append(f"There are {len(problems) - _MOST_LISTED:,} more.")
    if len(problems) == len(draft.tasks):
        raise FormatError("\n".join(["Every task's file is missing or broken.", *lines]))
    if draft.mapping.broken_media != "skip":
        raise FormatError(
            "\n".join([f"The files of {count} are missing or broken.", *lines]),
            {"Leave those tasks out": {"broken_media": "skip"}},
        )
    labels = draft.labels
    draft.labels = labels.where([key not in problems for key in labels.task])
    lost = f", with their {len(labels) - len(draft.labels):,} labels" if labels else ""
    draft.notes.add("broken media", f"{count} were left out{lost}. {' '.join(lines)}")
    draft.tasks = {key: task for key, task in draft.tasks.items() if key not in problems}
