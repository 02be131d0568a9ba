"""Finding the tasks whose vectors are closest to one task's."""

import heapq

import numpy as np

from ...db.lookups import matching
from ...models import Project, Vector
from . import vectors

MOST = 50


def has_vectors(project: Project) -> bool:
    return project.vectors.exists()


def to(project: Project, key: str) -> list[int]:
    """Return the ids of the tasks most like this one, which comes first, by their cosines.

    It reads every vector, so the answer is kept for as long as this instance of the project is.
    """
    known: dict[str, list[int]] = vars(project).setdefault("_similar_tasks", {})
    if key not in known:
        own = Vector.objects.filter(task__in=matching(project.tasks.all(), key=key)).first()
        known[key] = _nearest(project, own) if own else []
    return known[key]


def _nearest(project: Project, own: Vector) -> list[int]:
    target = vectors.unpacked(bytes(own.numbers)).astype(np.float32)
    best: list[tuple[float, int]] = []
    for ids, numbers, _ in vectors.pages(project, len(target)):
        page = numbers.astype(np.float32)
        closeness = page @ target / np.linalg.norm(page, axis=1).clip(1e-20)
        found = ((-float(closeness[row]), ids[row]) for row in np.argsort(-closeness)[:MOST])
        best = heapq.nsmallest(MOST, [*best, *found])
    return [own.pk, *(pk for _, pk in best if pk != own.pk)][:MOST]
