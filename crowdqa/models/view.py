from django.db import models

from .project import Project
from .validation import MAX_NAME_LENGTH


class View(models.Model):
    """A filter that was saved under a name, with the way that the data browser shows it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="views", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    filter = models.TextField(blank=True)  # A TaskFilter, as text.
    # The next three are empty where the browser's default applies.
    sort = models.TextField(blank=True)
    columns = models.JSONField(default=list)
    layout = models.CharField(max_length=5, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "name", name="crowdqa_view_name")]

    def __str__(self) -> str:
        return self.name
