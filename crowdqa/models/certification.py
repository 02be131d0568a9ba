"""Certifying the accuracy of a frozen copy of a project's results."""

from django.db import models
from django.db.models import Q

from .project import Project
from .sample import Sample


class Certification(models.Model):
    """An attempt to certify the accuracy of one question's results.

    Its sample holds the frozen results and the reviewers' answers. The next task to check is not
    stored, because it follows from those and the seed.
    """

    class State(models.TextChoices):
        UNDER_WAY = "under way"
        ISSUED = "issued"
        # Its frozen results are deleted, and later attempts share their risk with it.
        ABANDONED = "abandoned"

    project = models.ForeignKey(Project, models.CASCADE, related_name="certifications")
    sample = models.OneToOneField(Sample, models.RESTRICT, related_name="certification")
    accuracy = models.FloatField()
    risk = models.FloatField()
    seed = models.PositiveBigIntegerField()
    left_out = models.PositiveIntegerField()  # The number of tasks that had no answer to freeze.
    # The number of tasks that were left out because the requester had labelled or decided them.
    set_aside = models.PositiveIntegerField(default=0)
    state = models.CharField(max_length=9, choices=State, default=State.UNDER_WAY)
    # The number of tasks that were checked by the end. Earlier releases did not record it.
    checked = models.PositiveIntegerField(null=True)
    # The certified label and status of each task whose gold changed before the issue, by its key.
    amendments = models.JSONField(default=dict)
    # These two hold the text of the files, once the certificate is issued.
    certificate = models.TextField(blank=True)
    card = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "project",
                name="crowdqa_certification_one_at_a_time",
                condition=Q(state="under way"),
            )
        ]

    @property
    def issued(self) -> bool:
        return self.state == self.State.ISSUED
