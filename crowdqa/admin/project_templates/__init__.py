"""The templates that a new project starts from, each with made-up sample tasks."""

from . import people, pictures, responses, texts
from .template import ProjectTemplate

# The gallery shows them in this order.
TEMPLATES: dict[str, ProjectTemplate] = {
    template.key: template
    for template in (
        texts.CLASSIFY,
        texts.TAG,
        pictures.CLASSIFY,
        pictures.TAG,
        responses.RATE,
        responses.COMPARE,
        texts.CHECK_MODEL,
        people.COMBINE,
        people.TEST,
    )
}
