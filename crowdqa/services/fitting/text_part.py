"""A question that is not inferred. Its answers are only counted, and one is enough."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from hashlib import sha256

from inference.kinds.protocol import Skill

from ...kinds import Question
from ...models import Consensus
from .parts import Batch, Doubt, Finding, Part


class TextPart(Part):
    def __init__(self, question: Question) -> None:
        self.question, self._texts = question, dict[int, tuple[int, bytes]]()

    def load(self, batch: Batch) -> None:
        """It keeps a checksum, so that an edited text counts as a change of its task's result."""
        texts = defaultdict(list)
        for task_id, _, text in sorted(batch.answers(self.question)):
            texts[task_id].append(text)
        for task in batch.tasks:
            own = texts[task.pk]
            self._texts[task.pk] = len(own), sha256(repr(own).encode()).digest()[:8] if own else b""

    sync = load

    def findings(self, task_ids: list[int]) -> list[Finding]:
        enough = Consensus.Closed.STABLE.value
        return [
            Finding(
                labels=count, closed=enough if count else "", need=1 / (1 + count), state=checksum
            )
            for count, checksum in map(self._texts.__getitem__, task_ids)
        ]

    def doubts(self, task_ids: list[int], closed: list[str], stuck: Sequence[bool]) -> list[Doubt]:
        return [Doubt()] * len(task_ids)

    def fit(self, heartbeat: Callable[[], None]) -> None:
        return None

    def absorb(self) -> list[int]:
        return []

    def skills(self) -> dict[int, Skill]:
        return {}

    def store_skills(self) -> None:
        return None

    def crowd(self) -> bytes:
        return b""

    def alpha(self) -> float | None:
        return None
