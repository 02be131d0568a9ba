"""The templates that a new project starts from, each with made-up sample tasks."""

from . import people, pictures, regions, responses, texts
from .template import ProjectTemplate

# The gallery shows them in this order.
TEMPLATES: dict[str, ProjectTemplate] = {
    template.key: template
    for template in (
        texts.CLASSIFY,
        texts.TAG,
        regions.SPANS,
        pictures.CLASSIFY,
        pictures.TAG,
        regions.BOXES,
        responses.RATE,
        responses.COMPARE,
        texts.CHECK_MODEL,
        people.COMBINE,
        people.TEST,
    )
}
