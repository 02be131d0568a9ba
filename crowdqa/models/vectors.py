"""Tasks' vectors, which the learner and the search for similar tasks read.

Users' own vectors are a record. Everything else here is a cache, which a job can make again.
"""

from django.db import models

from .project import Project
from .task import Task


class VectorSet(models.Model):
    """Where a project's vectors come from, and how far their job has got."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="vector_set")
    fence = models.PositiveBigIntegerField(default=0)
    locked_until = models.DateTimeField(null=True)
    # Whether the vectors are the user's own. A project never has both kinds at once.
    own = models.BooleanField(default=False)
    encoder = models.CharField(blank=True)  # The encoder that computed them, if one did.
    max_tokens = models.PositiveIntegerField(default=0)  # How much of a text that encoder reads.
    dimensions = models.PositiveIntegerField(default=0)
    # Why the site's encoder could not be loaded, and when it is tried again.
    problem = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)
    # How many tasks have a vector, how many should have, and how many texts were too long.
    done = models.PositiveIntegerField(default=0)
    wanted = models.PositiveIntegerField(default=0)
    cut = models.PositiveIntegerField(default=0)
    edits = models.PositiveBigIntegerField(default=0)  # It rises whenever a text or vector changes.
    # What the project was like when the job last finished. See services/predictions/vectors.py.
    stamp = models.CharField(blank=True)


class Vector(models.Model):
    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="vector")
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="vectors", db_index=False, db_constraint=False
    )
    # The vector is `scale` times these 16-bit floats, which are little-endian and at most 1.
    numbers = models.BinaryField()
    scale = models.FloatField()
    cut = models.BooleanField(default=False)  # Whether the text was longer than the encoder reads.

    class Meta:
        indexes = [models.Index("project", "task", name="crowdqa_vector_order")]


class NearDuplicate(models.Model):
    """Two tasks whose vectors are nearly the same. Each pair is stored both ways round."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_constraint=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="near_duplicates")
    other = models.ForeignKey(Task, models.CASCADE, related_name="+")
