"""What a project's learner has learned. It can all be rebuilt from the labels."""

from django.db import models

from .project import Project


class Training(models.Model):
    """The latest training of a project's learner. Another is due while `trained_at` is None."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="training")
    fence = models.PositiveBigIntegerField(default=0)
    locked_until = models.DateTimeField(null=True)
    trained_at = models.DateTimeField(null=True)
    # These two are the project's count of labels and gold then, and its VectorSet's `stamp`.
    labels = models.PositiveIntegerField(default=0)
    stamp = models.CharField(blank=True, db_default="")
    # For each question, by its id, this holds the learner's `quality` (an inference.learner
    # Quality), the `refusal` that says why it has not learned, the `gap` in grades from which a
    # disagreement with people is large, the `history` of its trainings, and whether the latest
    # `is_last` because the project had finished or spent its budget.
    questions = models.JSONField(default=dict)


class TrainedClassifier(models.Model):
    """The learner of one question, as the file that `crowdqa classify` reads."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="classifiers", db_index=False)
    question = models.PositiveIntegerField()
    file = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "question", name="crowdqa_classifier_once")
        ]
