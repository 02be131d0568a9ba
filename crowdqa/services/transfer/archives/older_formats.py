"""Reading an archive of format 1 or 2 as if it had format 3.

Those formats kept the main question apart from the others. Its choices were among the project's
settings, its gold was in each task's row, and its answer was each label's `label`. Audits and
certifications each had entries of their own, in place of samples.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from zipfile import ZipFile

from ....kinds import FIRST_FORM, kind_of
from ....models.setting_groups import SHORTHAND
from .reading import Archive, Row

# Format 1 has these entries, so an archive without one of them is damaged.
_REQUIRED = {
    *("tasks", "workers", "labels", "skips", "flags"),
    *("decisions", "audits", "audited", "visits", "sittings"),
}
# The rows of these entries outlive their task.
_OUTLIVING = ("sampled", "calls")


class OlderArchive(Archive):
    def __init__(self, file: ZipFile) -> None:
        super().__init__(file)
        settings = self.head["settings"]
        questions = self.head.setdefault("questions", [dict(one) for one in FIRST_FORM])
        self._main = next(question for question in questions if question["main"])
        self._key = str(self._main["id"])
        self._own_choices = {row["number"]: bool(row["choices"]) for row in self._stored("tasks")}
        for name, setting in SHORTHAND.items():
            if name in settings and setting in kind_of(self._main).model_fields:
                self._main[setting] = settings[name]
        if kind_of(self._main).takes_own_choices:
            self._bring_back_removed_choices()
        settings.setdefault("text_format", "plain")  # All texts were plain in the first release.
        # The text's date is not known, so every recorded consent counts as given to it.
        consents = filter(None, (row.get("consented_at") for row in self._stored("workers")))
        settings.setdefault("consent_since", min(consents, default=None))

    def rows(self, name: str) -> Iterator[Row]:
        rows = self._stored(name)
        if name == "samples":
            return chain(self._audits(), self._certification_samples())
        if name == "certifications":
            return (row | {"sample": -row["number"]} for row in rows)
        if name == "tasks":
            return (row | {"choices": self._by_question(row["choices"])} for row in rows)
        if name == "guidelines":
            return map(self._guidelines, list(rows) or [{"version": 1, **self.head["settings"]}])
        if name == "gold":
            rows = chain(self._main_gold(), rows)
        elif name == "sampled":
            rows = chain(self._audited(), self._frozen())
        elif name in ("labels", "former_labels", "practice"):
            rows = map(self._with_answers, rows)
        return self._of_present_tasks(name, rows)

    def _stored(self, name: str) -> Iterator[Row]:
        is_expected = name in _REQUIRED or f"{name}.jsonl" in self.file.namelist()
        return super().rows(name) if is_expected else iter(())

    def _by_question(self, value: object) -> Row:
        return {self._key: value} if value else {}

    def _with_answers(self, row: Row) -> Row:
        return row | {"answers": self._by_question(row["label"]) | (row.get("other_answers") or {})}

    def _audits(self) -> Iterator[Row]:
        sizes = Counter(row["audit"] for row in self._stored("audited"))
        for row in self._stored("audits"):
            yield row | {"purpose": "audit", "size": sizes[row["number"]]}

    def _audited(self) -> Iterator[Row]:
        for row in self._stored("audited"):
            yield row | {"sample": row["audit"], "reviewer": row.get("auditor", ""), "drawn": True}

    def _certification_samples(self) -> Iterator[Row]:
        """Yield a sample for each certification, numbered below zero to keep clear of audits."""
        confidence: dict[int, float] = defaultdict(float)
        sizes: Counter[int] = Counter()
        for row in self._stored("frozen"):
            confidence[row["certification"]] += row["confidence"]
            sizes[row["certification"]] += row["answered"]
        for row in self._stored("certifications"):
            yield row | {
                "number": -row["number"],
                "purpose": "certification",
                "population": row["size"],
                "size": sizes[row["number"]],
                "claimed": confidence[row["number"]] / row["size"],
                "gold": 0,
                "finished": row["state"] != "under way",
            }

    def _frozen(self) -> Iterator[Row]:
        under_way = [row for row in self._stored("certifications") if row["state"] == "under way"]
        for row in self._stored("frozen"):
            own = {"sample": -row["certification"], "reviewer": row["auditor"]}
            item = row | own | {"drawn": row["answered"]}
            if under_way and row["certification"] == under_way[0]["number"]:
                # Decisions in Review, and answers to one's own tasks, no longer count as checks.
                if (row["task"], under_way[0]["question"]) in self._decided:
                    item["gold"] = False
                if (row["task"], row["auditor"]) in self._labelled_by_reviewers:
                    item |= {"answered": False, "answer": "", "reviewer": "", "answered_at": None}
            yield item

    @cached_property
    def _decided(self) -> set[tuple[int, int]]:
        gold = self.rows("gold")
        return {(row["task"], row["question"]) for row in gold if row["source"] == "review"}

    @cached_property
    def _labelled_by_reviewers(self) -> set[tuple[int, str]]:
        reviewers = {row["auditor"] for row in self._stored("frozen")}
        workers = self._stored("workers")
        names = {row["number"]: row["name"] for row in workers if row["name"] in reviewers}
        labels = self._stored("labels")
        return {(row["task"], names[row["worker"]]) for row in labels if row["worker"] in names}

    def _main_gold(self) -> Iterator[Row]:
        for row in (row for row in self._stored("tasks") if row["gold"]):
            gold = {"cell": row["gold"], "source": row["gold_source"]}
            yield {"task": row["number"], "question": self._main["id"], **gold}

    def _guidelines(self, row: Row) -> Row:
        """Upgrade one version. Prompts and help had no versions, so each gets the present ones."""
        questions = {}
        for question in self.head["questions"]:
            guides = row if question is self._main else {}
            own = {
                "prompt": question.get("prompt", ""),
                "help": question.get("help", ""),
                "descriptions": guides.get("choice_descriptions", {}),
                "examples": guides.get("choice_examples", {}),
            }
            if any(own.values()) and not question.get("retired"):
                questions[str(question["id"])] = {"name": question["name"], **own}
        return row | {"questions": questions}

    def _of_present_tasks(self, name: str, rows: Iterator[Row]) -> Iterator[Row]:
        """Drop or detach the rows of tasks that the archive lacks, as deleting a task does.

        These archives were not read from a snapshot, so a task could be deleted meanwhile.
        """
        for row in rows:
            if row.get("task") is None or row["task"] in self._own_choices:
                yield row
            elif name in _OUTLIVING:
                yield row | {"task": None}

    def _bring_back_removed_choices(self) -> None:
        """Add a retired choice for each label that was stored just as its choice was removed."""
        labels = self._stored("labels")
        given = {row["label"] for row in labels if self._own_choices.get(row["task"]) is False}
        removed = sorted(given - {"", *self._main["choices"]})
        for setting in ("choices", "retired_choices"):
            self._main[setting] = [*self._main.get(setting, []), *removed]
