"""What the models suggest to workers, in a project that shows it."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import F

from ...db.lookups import OneOf
from ...kinds import Cells
from ...models import Assignment, Prediction, SourceSkill, Task
from ..tasks import gold


def of(tasks: Sequence[Task]) -> dict[int, Cells]:
    """Return the answers that the models favour, by task id, for tasks of one project.

    It is never the consensus, which would tell a worker what the others said. Tasks that check
    the models or the workers get none. The text model suggests nothing, since it would then learn
    from its own answers.
    """
    if not (tasks and (project := tasks[0].project).show_suggestions):
        return {}
    own = Task.objects.filter(OneOf(F("pk"), [task.pk for task in tasks]))
    free = own.filter(consensus__is_check=False).exclude(gold.on_any())
    skills = SourceSkill.objects.filter(project=project)
    known = skills.values_list("source", "question", "useful", "weight")
    weights = {(source, question): (useful, weight) for source, question, useful, weight in known}
    # For each task, question and answer: its models' weight, their number and their confidence.
    support: dict[tuple[int, int], dict[str, tuple[float, ...]]] = defaultdict(dict)
    predictions = (
        Prediction.objects.counted().given().filter(task__in=free.values("pk")).order_by("pk")
    )
    for row in predictions.defer("probabilities"):
        useful, weight = weights.get((row.source_id, row.question), (True, 0.0))
        if useful:
            answers = support[row.task_id, row.question]
            total, count, sure = answers.get(row.cell, (0, 0, 0))
            answers[row.cell] = total + weight, count + 1, sure + (row.confidence or 0)
    found: dict[int, Cells] = defaultdict(dict)
    for task in tasks:
        for question in task.form.asked:
            if answers := support.get((task.pk, question.id), {}):
                cell = max(answers, key=answers.__getitem__)
                if set(question.names(cell)) <= set(question.offered):
                    found[task.pk][question.id] = cell
    return dict(found)


def send(leases: Sequence[Assignment]) -> dict[int, Cells]:
    """Return the suggestions to send to a program, and mark those leases as assisted.

    Unless the program says otherwise, it is taken to have shown them.
    """
    found = of([lease.task for lease in leases])
    if ids := [lease.pk for lease in leases if lease.task_id in found and not lease.assisted]:
        Assignment.objects.filter(OneOf(F("pk"), ids)).update(assisted=True)
    return found
