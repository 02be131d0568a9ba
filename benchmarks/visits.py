"""The verdicts on simulated participants from Prolific: by the rule alone, and on a live site."""

import random
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import httpx

from crowdqa.kinds import Cells, Question
from crowdqa.kinds.registry import kind_of
from inference.analysis.diligence import Answer, Response, checks_wanted, judge
from tests.stack.site import Site

from .report import table
from .simulated_visitors import FORMS, answer, people
from .stack import running_site

_GOLD, _QUOTAS, _SEEDS = 20, (10, 20, 50), range(2)
_CODES = {"completion_code": "DONE", "review_code": "LOOK", "screen_out_code": "OUT"}
_THIN = "not enough evidence"
# Visitors, by whether they were honest and by their verdict.
Counts = Counter[tuple[bool, str]]


class Study(NamedTuple):
    questions: list[Question]
    gold: dict[int, Cells]  # by task
    labels: dict[str, dict[int, Cells]]  # by visitor and task


def _dealt_study(form: str, quota: int, gold: int, seed: int) -> Study:
    """Deal tasks out at random, so that each gets about three labels."""
    kinds, rng = FORMS[form], random.Random(f"{form} {quota} {gold} {seed}")
    questions = [
        kind_of(kind.settings)(
            id=n, name=f"q{n}", **{k: v for k, v in kind.settings.items() if k != "kind"}
        )
        for n, kind in enumerate(kinds)
    ]
    visitors, checks = people(rng), min(checks_wanted(quota), gold)
    size = gold + len(visitors) * (quota - checks) // 3
    truths = [[kind.truth(rng) for kind in kinds] for _ in range(size)]
    labels = {}
    for name, manner, accuracy in visitors:
        tasks = rng.sample(range(gold), checks) + rng.sample(range(gold, size), quota - checks)
        labels[name] = {
            task: {
                q.id: q.cell(answer(kinds[q.id], manner, truths[task][q.id], accuracy, rng))
                for q in questions
            }
            for task in rng.sample(tasks, quota)
        }
    known = {task: {q.id: q.cell(truths[task][q.id]) for q in questions} for task in range(gold)}
    return Study(questions, known, labels)


def _judged(study: Study) -> Counts:
    by_task = defaultdict(list)
    for name, own in study.labels.items():
        for task, cells in own.items():
            by_task[task].append((name, cells))
    similarity, counts = {q.id: cache(q.similarity) for q in study.questions}, Counts()
    for name, own in study.labels.items():
        responses = []
        for task, cells in own.items():
            # The site, too, looks at a task's first 12 labels.
            others = [theirs for who, theirs in by_task[task][:12] if who != name]
            known = study.gold.get(task, {})
            answers = {q: Answer(cells[q], known.get(q), [x[q] for x in others]) for q in cells}
            responses.append(Response(answers))
        counts[name.startswith("honest"), judge(responses, similarity).verdict] += 1
    return counts


def _live_study(site: Site, slug: str, form: str, quota: int, gold: int) -> Counts:
    """Run one study on the site, with its routing and its pauses."""
    kinds, rng = {f"q{n}": kind for n, kind in enumerate(FORMS[form])}, random.Random(slug)
    questions = [{"name": name, **kind.settings} for name, kind in kinds.items()]
    site.post("/projects", {"slug": slug, "questions": questions})
    visitors = people(rng)
    # There are so many tasks that each gets about three labels.
    truths = [
        {name: kind.truth(rng) for name, kind in kinds.items()}
        for _ in range(gold + len(visitors) * quota // 3)
    ]
    tasks = [
        {"id": str(n), "text": f"Task {n}", "gold_answers": truth if n < gold else {}}
        for n, truth in enumerate(truths)
    ]
    site.post(f"/projects/{slug}/tasks", tasks)
    link = site.post(f"/projects/{slug}/invitations", {**_CODES, "quota": quota})["url"]
    root, headers = f"http://127.0.0.1:{site.port}", {"Authorization": f"Bearer {site.token}"}
    with httpx.Client(base_url=f"{root}/api/v1", headers=headers, timeout=60) as api:
        for person, manner, accuracy in visitors:
            url = re.sub(r"\{\{%\w+%\}\}", person, link)
            with httpx.Client(timeout=60) as browser:
                browser.get(url)
                browser.post(url, data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
                for _ in range(quota):
                    lease = api.post(f"/projects/{slug}/assignments", json={"worker": person})
                    if lease.status_code != 200:
                        break
                    truth = truths[int(lease.json()["task"]["id"])]
                    answers = {
                        name: answer(kind, manner, truth[name], accuracy, rng)
                        for name, kind in kinds.items()
                    }
                    path = f"/assignments/{lease.json()['id']}/label"
                    api.put(path, json={"answers": answers}).raise_for_status()
                browser.get(f"{root}/work/{slug}/").raise_for_status()
    site.wait_for_model(slug)
    return Counter(
        (row["participant"].startswith("honest"), "random" if paused else row["verdict"])
        for row in site.table(slug, "visits")
        for paused in [row["paused"] == "true"]
        if row["labels"] != "0"
    )


def _share(counts: Counts, honest: bool, verdict: str) -> str:
    total = sum(count for (group, _), count in counts.items() if group == honest)
    return f"{counts[honest, verdict] / total:.1%}"


_COLUMNS = {
    "careless: approved": (False, "honest"),
    "careless: flagged": (False, "random"),
    "honest: flagged": (True, "random"),
}


def _row(by_quota: list[Counts]) -> list[str]:
    pooled = sum(by_quota, Counts())
    return [
        *(_share(pooled, *column) for column in _COLUMNS.values()),
        *(_share(counts, True, _THIN) for counts in by_quota),
    ]


def _by_the_rule(cases: list[tuple[str, int]]) -> None:
    found = {
        (form, gold): [
            sum((_judged(_dealt_study(form, quota, gold, seed)) for seed in _SEEDS), Counts())
            for quota in _QUOTAS
        ]
        for form, gold in cases
    }
    totals = [sum(column, Counts()) for column in zip(*found.values(), strict=True)]
    table(
        ["form", "gold", *_COLUMNS, *(f"honest: undecided at {quota}" for quota in _QUOTAS)],
        [*([*case, *_row(counts)] for case, counts in found.items()), ["all", "", *_row(totals)]],
    )


def _on_the_site(cases: list[tuple[str, int]]) -> None:
    with running_site(embedded=True, CROWDQA_JOINS_PER_HOUR="0") as site:
        table(
            ["form", "gold", *_COLUMNS, "honest: undecided at 20"],
            (
                [form, gold, *_row([_live_study(site, f"p{n}", form, 20, gold)])]
                for n, (form, gold) in enumerate(cases)
            ),
        )


def run(data: Path) -> None:
    cases = [(form, gold) for form in FORMS for gold in (_GOLD, 0)]
    _by_the_rule(cases)
    _on_the_site(cases[:8])
