import json
from collections import Counter

import numpy as np
from pydantic import Field

from crowdqa.kinds import Question
from inference.kinds.protocol import Estimator, Skill, State, TaskEstimate
from inference.routing.policy import Closure


class Words(Question):
    """A value is a list of objects, each with a `word` of the task's text."""

    kind, caption = "words", "Words of the text"
    reads_text = True

    shortest: int = Field(1, description="The fewest letters of a word.")

    def cell(self, value):
        return json.dumps(sorted({part["word"] for part in value}))

    def value(self, cell):
        return [{"word": word} for word in self.parts(cell)]

    def read(self, text):
        parts = json.loads(text) if text.startswith("[") else text.split()
        return self.cell([{"word": part} if isinstance(part, str) else part for part in parts])

    def check(self, cell):
        for word in self.parts(cell):
            if word not in self.task_text.split() or len(word) < self.shortest:
                raise ValueError(f"{word!r} is not a word of the text.")

    def parts(self, cell):
        return json.loads(cell)

    def part_matches(self, part, true_part):
        return part.casefold() == true_part.casefold()

    @property
    def right_means(self):
        return "A label is right if it has the reviewer's words, in any letter case."

    def posted(self, inputs):
        return self.value(self.read(inputs[-1])) if inputs else None

    def estimator(self):
        return WordVote()


class WordVote(Estimator):
    """Keeps each word of the text that most workers marked."""

    def __init__(self):
        self.tasks = {}

    def fit(self, tasks, on_sweep=None):
        self.tasks = dict(tasks)
        return True

    def restore(self, crowd, read_tasks, read_workers):
        self.tasks = {}

    def absorb(self, tasks):
        self.tasks.update(tasks)
        return []

    def unaided(self, ids):
        tasks = [self.tasks[key] for key in ids]
        return [TaskEstimate(*self._vote(task), len(task.answers), {}) for task in tasks]

    def _vote(self, task):
        if not task.answers:
            return None, None
        votes = Counter(part["word"] for answer in task.answers.values() for part in answer)
        kept = {word for word in task.text.split() if 2 * votes[word] > len(task.answers)}
        return [{"word": word} for word in sorted(kept)], 1 - 0.5 ** len(task.answers)

    def results(self, ids):
        tasks = [self.tasks[key] for key in ids]
        found = [self._vote(task) if task.gold is None else (task.gold, 1.0) for task in tasks]
        return [
            TaskEstimate(*one, len(task.answers), {})
            for one, task in zip(found, tasks, strict=True)
        ]

    def closures(self, ids, policy):
        counts = np.array([len(self.tasks[key].answers) for key in ids])
        closures = policy.closures_given(counts, 1 - 0.5**counts, np.zeros(len(ids), bool))
        return list(map(Closure, closures))

    def skills(self, workers=None):
        counts = Counter(worker for task in self.tasks.values() for worker in task.answers)
        return {
            w: Skill(counts[w], 0.8, None, 1.0) for w in (counts if workers is None else workers)
        }

    def pack(self, ids, workers=None):
        beliefs = {key: b"." * len(self.tasks[key].answers) for key in ids}
        return State(b"", dict.fromkeys(self.skills(workers), b""), beliefs, beliefs)

    def gains(self, crowd, workers, beliefs):
        return np.array([[0.5 ** len(belief) for belief in beliefs]] * len(workers))
