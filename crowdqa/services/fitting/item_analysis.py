"""The analysis of a test's questions: how well each tells people apart, and if its key fits."""

import json
from collections.abc import Mapping
from typing import cast

from inference.aptitude import Item, analyse
from inference.arrays import NONE
from inference.kinds.choice import Choice

from ...db.bulk import upsert
from ...models import Consensus, Gold, ItemAnalysis
from .review_reasons import Referral
from .workspace import Workspace


def of(workspace: Workspace, task_ids: list[int]) -> dict[int, Item]:
    """Analyse these questions of a test, whose form is always a single choice."""
    [model] = workspace.models.values()
    estimator = cast(Choice, model.estimator)
    return dict(zip(task_ids, analyse(estimator.engine, estimator.numbers(task_ids)), strict=True))


def referrals(workspace: Workspace, items: Mapping[int, Item]) -> dict[int, Referral]:
    """Refer to a reviewer the answer keys that the ablest candidates contradict."""
    [(question, model)] = workspace.models.items()
    return {
        pk: Referral(Consensus.ReviewReason.GOLD.value, model.tasks[pk].choices[item.suggested])
        for pk, item in items.items()
        if item.suggested != NONE
        and (key := workspace.tasks[pk].gold.get(question))
        and key.source in Gold.CHECKING
    }


def store(items: Mapping[int, Item]) -> None:
    names = ("task", "discrimination", "luck", "choices", "suggested_confidence")
    rows = (
        (pk, question.discrimination, question.luck, json.dumps(choices), suggested_confidence)
        for pk, (question, _, choices, _, suggested_confidence) in items.items()
    )
    upsert(ItemAnalysis, names, rows, unique=names[:1], update=names[1:])
