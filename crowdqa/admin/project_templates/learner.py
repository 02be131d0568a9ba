"""The tick box that switches the learner on for a new project."""

from django.utils.functional import lazy

from ...conf import config
from ...embeddings import what_is_fetched
from ...services import projects
from .template import Extra


def _help() -> str:
    return f"Most texts then need no person. {what_is_fetched(config().ENCODER)}"


LEARNER = Extra(
    "learner",
    "Learn from the labels",
    lazy(_help, str)(),
    lambda project: projects.switch_learner(project=project, on=True),
)
