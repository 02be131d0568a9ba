"""Replies to workers' flags and comments on their answers, which they read at their next visit."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from ...models import Comment, Task, Worker
from ...models.team import MAX_COMMENT_LENGTH
from ...models.validation import validate_storable
from ..errors import ConflictError, InvalidError, checking
from ..tasks import gold, tasks

About = Comment.About


def concerned(task: Task) -> dict[Worker, About]:
    """Return who can be written to about a task. A flag that waits comes before an answer."""
    flags = list(task.flags.filter(worker__erased=False).select_related("worker"))
    labels = task.labels.filter(worker__erased=False).select_related("worker").order_by("pk")
    found = {flag.worker: About.FLAG for flag in flags}
    found |= {label.worker: About.ANSWER for label in labels}
    return found | {flag.worker: About.FLAG for flag in flags if not flag.resolved}


def most_concerned(task: Task) -> list[Worker]:
    """Return those who flagged a task and await a reply, or whose answer differs from its gold."""
    known, form = gold.of(task), task.form
    answered = task.comments.filter(about=About.FLAG).values("worker")
    waiting = set(task.flags.exclude(worker__in=answered).values_list("worker", flat=True))
    waiting |= {
        label.worker_id
        for label in task.labels.all()
        for pk, cell in label.cells.items()
        if pk in known and not form.by_id[pk].agrees(cell, known[pk].cell)
    }
    return [worker for worker in concerned(task) if worker.pk in waiting]


@transaction.atomic
def send(*, task: Task, user: Any, workers: Collection[Worker], text: str) -> list[Comment]:
    """Write to workers who flagged or labelled a task. A flag that gets a reply is dealt with.

    Sending the same text again, as a double click does, adds nothing.
    """
    if not task.project.traits.closes_tasks:
        raise ConflictError("A comment could give a test's key away, so a test has none.")
    if not (text := text.replace("\r\n", "\n").strip()):
        raise InvalidError("text", "Write something.")
    if len(text) > MAX_COMMENT_LENGTH:
        raise InvalidError("text", f"This can have {MAX_COMMENT_LENGTH:,} characters at most.")
    with checking("text"):
        validate_storable(text)
    if not workers:
        raise InvalidError("workers", "Choose at least one worker.")
    tasks.lock(project=task.project, task_ids=[task.pk])
    about = concerned(task)
    if stranger := next((worker for worker in workers if worker not in about), None):
        raise InvalidError("workers", f"{stranger.name!r} has not labelled or flagged this task.")
    author = user.get_username()
    decision = task.decisions.filter(reviewer=author).exclude(choice="").order_by("pk").last()
    sent = []
    for worker in workers:
        own = {"project": task.project, "about": about[worker], "decision": decision}
        sent.append(
            task.comments.get_or_create(worker=worker, author=author, text=text, defaults=own)[0]
        )
    task.flags.filter(worker__in=workers).update(resolved=True)
    recount(Worker.objects.filter(pk__in=[worker.pk for worker in workers]))
    return sent


def withdraw(*, comment: Comment) -> None:
    comment.delete()


def next_unread(worker: Worker) -> Comment | None:
    """Return the oldest comment that the worker has yet to read. Usually that takes no query."""
    if not worker.has_comments:
        return None
    unread = worker.comments.filter(read_at=None).select_related("task").order_by("pk")
    if not (found := unread.first()):
        recount(worker.alone())  # It has been withdrawn, or deleted with its task.
    return found


@transaction.atomic
def mark_read(*, worker: Worker, ids: Iterable[int]) -> None:
    worker.comments.filter(pk__in=list(ids), read_at=None).update(read_at=timezone.now())
    recount(worker.alone())


@transaction.atomic
def recount(workers: QuerySet[Worker]) -> None:
    """Note on these workers' rows whether they have comments to read."""
    # After the lock, the update sees any comment that was being sent meanwhile.
    list(workers.select_for_update(no_key=True).values("pk"))
    unread = Comment.objects.filter(worker=OuterRef("pk"), read_at=None)
    workers.update(has_comments=Exists(unread))
