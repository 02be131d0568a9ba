"""Pausing the workers who have shown that they add nothing."""

from collections import Counter, defaultdict

from ...db.bulk import batched
from ...kinds import Question
from ...models import Label, Project, Worker
from ..people import moderation
from .workspace import Workspace


def pause_useless(workspace: Workspace) -> None:
    """Pause the workers whose answers are no better than chance.

    Someone who is no use on one question stays if their other answers make up for it.
    """
    project = workspace.project
    adaptive = project.traits.closes_tasks and project.routing != Project.Routing.FIXED
    if not (adaptive and project.auto_pause):
        return
    merit: dict[int, float] = defaultdict(float)
    failures: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for question in project.form.asked:
        for pk, skill in workspace.models[question.id].estimator.skills().items():
            merit[pk] += skill.merit
            if skill.merit < 0 and skill.adds_nothing:
                failures[pk].append((skill.merit, question.id))
    failed = {pk: project.form.by_id[min(own)[1]] for pk, own in failures.items()}
    for batch in batched(pk for pk in failed if merit[pk] < 0):
        for worker in Worker.objects.filter(pk__in=batch, paused="", trusted=False):
            where = "" if len(project.form) == 1 else f"On “{failed[worker.pk].name[:50]}”: "
            reason = where + _reason(worker, failed[worker.pk])
            moderation.pause(workers=worker.alone(), reason=reason)


def _reason(worker: Worker, question: Question) -> str:
    cells = worker.labels.annotate(cell=Label.cell_of(question)).exclude(cell=None)
    given = list(cells.values_list("cell", flat=True))
    favourite, times = Counter(given or [""]).most_common(1)[0]
    if times >= 0.9 * len(given):
        return f"Answered “{favourite[:100]}” on {times} of {len(given)} tasks, right or wrong."
    return f"{len(given)} answers agree with gold and other workers little better than chance."
