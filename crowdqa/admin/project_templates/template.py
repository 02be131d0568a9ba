"""What a project template consists of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...formats import Labels, PredictionRecord, TaskRecord
from ...models import Project


class Samples(NamedTuple):
    """Made-up data. The first task is the one that the preview shows."""

    tasks: list[TaskRecord]
    predictions: tuple[PredictionRecord, ...] = ()
    labels: Labels | None = None


class Extra(NamedTuple):
    """A tick box on the page that makes a project, and what it does to the new project."""

    name: str
    label: str
    help: str
    apply: Callable[[Project], object]
    is_offered: Callable[[], bool] = lambda: True


@dataclass(frozen=True)
class ProjectTemplate:
    key: str  # Its name in addresses.
    title: str
    summary: str
    # These are specs, as the API takes them. The user is asked for the prompt and the choices of
    # the first one that lists choices.
    questions: list[dict[str, Any]]
    samples: Callable[[], Samples]
    file_help: str  # What the user's own file should hold.
    sketch: str  # The name of a drawing in the template `admin/crowdqa/start/sketch.html`.
    settings: Mapping[str, Any] = field(default_factory=dict)
    expects: str = ""  # What the importer takes the user's file to hold. Empty lets it find out.
    extras: tuple[Extra, ...] = ()
    # Whether the user's file brings the choices, so that those of the samples are not offered.
    choices_from_file: bool = False
    # Whether the form builder offers its questions too, to a project that has no answers yet.
    in_builder: bool = True
