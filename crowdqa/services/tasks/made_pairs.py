"""The tasks that a project has made from its outputs, and those of them that were deleted."""

from collections.abc import Collection
from hashlib import sha256

from django.db.models import QuerySet

from ...db.bulk import batched
from ...models import DeletedPair, Project, Task

_PREFIX = "pair-"


def digest(prompt: str) -> str:
    return sha256(prompt.encode()).hexdigest()[:16]


def key(one: str, other: str, prompt_digest: str) -> str:
    """Return the id of a pair's task. It names no item, since a worker may get to see it."""
    return _PREFIX + digest("\n".join([*sorted([one, other]), prompt_digest]))


def tasks(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(key__startswith=_PREFIX)


def used_keys(project: Project) -> set[str]:
    """Return the ids of all pairs that must not be made again."""
    # In this order, a pair that is being deleted just now is found in one table or the other.
    present = set(tasks(project).values_list("key", flat=True))
    return present.union(project.deleted_pairs.values_list("key", flat=True))


def note_deleted(*, project: Project, task_ids: Collection[int]) -> None:
    """Remember the pairs among these tasks. Call it just before they are deleted."""
    questions = project.form.ranking
    if not questions:
        return
    deleted = []
    for task in tasks(project).filter(pk__in=task_ids).only("project", "key", "text", "extra"):
        left, right = next(filter(None, (q.items(task.extra) for q in questions)), ("", ""))
        made_of = {"left_item": left, "right_item": right, "prompt_digest": digest(task.text)}
        deleted.append(DeletedPair(project=project, key=task.key, **made_of))
    DeletedPair.objects.bulk_create(deleted, ignore_conflicts=True)


def allow_again(*, project: Project, outputs: Collection[tuple[str, str]]) -> None:
    """Let deleted pairs be made again if they had one of these outputs, whose text has changed.

    Each output is given as its item and its prompt's digest.
    """
    rows = project.deleted_pairs.values_list("pk", "left_item", "right_item", "prompt_digest")
    freed = [
        pk
        for pk, left, right, prompt in (rows if outputs else ())
        if (left, prompt) in outputs or (right, prompt) in outputs
    ]
    for batch in batched(freed):
        DeletedPair.objects.filter(pk__in=batch).delete()
