"""The subjects that tasks can be filtered by. `task_filter.py` puts them together."""

from . import answers, assigned, content, likeness, progress
from .terms import Subject

# These are in the order in which the data browser offers them.
SUBJECTS: dict[str, Subject] = {
    subject.name: subject
    for subject in (
        *answers.SUBJECTS,
        *progress.SUBJECTS,
        *assigned.SUBJECTS,
        *content.SUBJECTS,
        *likeness.SUBJECTS,
    )
}
