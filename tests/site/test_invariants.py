import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from crowdqa.models import Assignment, Label, Project
from tests.site.helpers import work

NOW = {"leased_at": timezone.now(), "expires_at": timezone.now()}


@pytest.mark.parametrize(
    "violation",
    [
        lambda p, a: Label.objects.create(
            project=p, task=a.task, worker=a.worker, answers={"0": "no"}
        ),
        lambda p, a: Assignment.objects.create(
            task=a.task, worker=a.worker, state="skipped", **NOW
        ),
        lambda p, a: p.tasks.create(key="0"),
        lambda p, a: p.workers.create(name="ann"),
        lambda p, a: p.workers.update(excluded=True),
        lambda p, a: Project.objects.update(min_labels=9),
        lambda p, a: Project.objects.update(confidence=1.5),
        lambda p, a: p.estimates.create(task=a.task, question=0, labels=1, confidence=0.5),
        lambda p, a: p.estimates.create(task=a.task, question=0, labels=1, label="yes"),
        lambda p, a: Label.objects.update(answers={}),
    ],
)
def test_the_database_itself_refuses(project, violation):
    answered = work(project, "ann")
    with pytest.raises(IntegrityError), transaction.atomic():
        violation(project, answered)
