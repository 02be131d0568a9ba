"""How long a page of the data browser takes under each filter, with a million tasks on PostgreSQL.

The tables are filled by SQL, with made-up rows of the usual sizes, since only reading is measured.
"""

import time
from contextlib import closing
from pathlib import Path
from statistics import median

import httpx

from tests.stack.site import Site

from .admin import logged_in
from .report import table
from .stack import running_site

TASKS, _REPEATS = 1_000_000, 3
_CHOICES = ["billing", "delivery", "product", "account", "legal"]
# Each filter is tried with a value that many tasks have, and with one that few or none have.
FILTERS = {
    "result": ("result=billing", "result=legal"),
    "a worker's answer": ("said=delivery", "said=legal"),
    "one worker's answer": ("worker=w1&said=billing", "worker=w1&said=legal"),
    "a model's answer": ("predicted=billing", "predicted=legal"),
    "confidence": ("below_confidence=0.8", "below_confidence=0.5001"),
    "disagreement": ("disagreement=workers", "disagreement=workers&result=legal"),
    "a model's disagreement": ("disagreement=models", "disagreement=models&result=legal"),
    "state": ("state=open", "state=exhausted"),
    "review": ("review=any", "review=dissent"),
    "import": ("import=part-0.csv", "import=late.csv"),
    "date added": ("min_added=2026-01-01", "added=2026-06-01"),
    "date labelled": ("min_labelled=2026-01-01", "labelled=2026-06-01"),
    "a column's value": ("extra.lang=de", "extra.lang=is"),
    "a column's number": ("min_extra.score=50", "min_extra.score=99.99"),
    "search, for a word": ("search=parcel", "search=zeppelin"),
    "search, for a code": ("search=abc", "search=abc1"),
    "having a result": ("not_result=", "result="),
    "result, least sure first": ("result=billing&sort=confidence", "result=legal&sort=confidence"),
    "three conditions": (
        "result=billing&extra.lang=de&below_confidence=0.9",
        "result=legal&extra.lang=de&below_confidence=0.9",
    ),
}
_HEADINGS = ["filtered by", *["tasks", "page, ms", "count, ms"] * 2]
SORTS = ("-added", "id", "confidence", "result", "labels", "extra.score")
# An operator may add this, as docs/how-to/deployment.md says.
SEARCH_INDEX = """
CREATE EXTENSION IF NOT EXISTS pg_trgm;
CREATE INDEX crowdqa_task_search ON crowdqa_task
    USING gin (key gin_trgm_ops, text gin_trgm_ops, (extra::text) gin_trgm_ops);
ANALYZE crowdqa_task
"""
_FILL = """
UPDATE crowdqa_ledger SET tasks = {n}, extra_columns = '["lang", "score", "source"]';
INSERT INTO crowdqa_task (id, project_id, key, text, image, audio, video, file, choices, gold_count,
    extra, priority, practice, explanation, imported_from, added_at, taken)
SELECT n, 1, 't' || n,
    'My order ' || md5(n::text) || ' has not come yet, and nobody can tell me where the '
        || CASE WHEN n % 10007 = 0 THEN 'zeppelin' WHEN n % 7 = 0 THEN 'parcel' ELSE 'box' END
        || ' is.',
    '', '', '', '', '{{}}', 0,
    jsonb_build_object(
        'lang', CASE WHEN n % 9973 = 0 THEN 'is' WHEN n % 11 < 2 THEN 'de' ELSE 'en' END,
        'score', (n * 7919::bigint % 10000 / 100.0)::float::text, 'source', 'web'),
    0, false, '',
    CASE WHEN n > {n} - 100 THEN 'late.csv' ELSE 'part-' || n * 10::bigint / {n} || '.csv' END,
    CASE WHEN n > {n} - 100 THEN '2026-06-01 12:00Z' ELSE '2026-02-01 12:00Z' END::timestamptz, 3
FROM generate_series(1, {n}) n;
CREATE TEMPORARY VIEW made AS SELECT n,
    CASE WHEN n % 10009 = 0 THEN 'legal'
        ELSE (ARRAY['billing', 'delivery', 'product', 'account'])[1 + n % 4] END AS label,
    0.5 + 0.5 * (n * 104729::bigint % 100003 / 100003.0)::float ^ 0.5 AS confidence,
    CASE WHEN n % 10037 = 0 THEN 'exhausted' WHEN n % 5 = 0 THEN '' ELSE 'stable' END AS closed,
    CASE WHEN n % 10039 = 0 THEN 'dissent' WHEN n % 53 = 0 THEN 'unsure' ELSE '' END AS reason
FROM generate_series(1, {n}) n;
INSERT INTO crowdqa_consensus (task_id, project_id, labels, confidence, closed, review_reason, need,
    beliefs, updated_at)
SELECT n, 1, 3, confidence, closed, reason, 1 - confidence, repeat('x', 60)::bytea, now() FROM made;
INSERT INTO crowdqa_estimate (task_id, project_id, question, label, confidence, labels, details,
    applies, basis, closed, review_reason, suggested, agreement, models_differ, state)
SELECT n, 1, 0, label, confidence, 3,
    '{{"difficulty": 0.1, "difficulty_sd": 0.3, "posterior": {{"billing": 0.9, "delivery": 0.04,
    "product": 0.03, "account": 0.02, "legal": 0.01}}}}', true, 'people', closed, reason, '',
    CASE WHEN n % 3 = 0 AND n % 4 <> 1 THEN 0.33 ELSE 1 END, n % 13 = 0 AND n % 4 <> 2,
    repeat('x', 80)::bytea FROM made;
INSERT INTO crowdqa_label (project_id, task_id, worker_id, answers, price, seconds, updated_at)
SELECT 1, n, 1 + (n / 4 + 33 * k) % 100,
    jsonb_build_object('0', CASE WHEN k = 2 AND n % 3 = 0 THEN 'delivery' ELSE label END), 0.02, 4,
    CASE WHEN n > {n} - 100 THEN '2026-06-01 13:00Z' ELSE '2026-02-02 12:00Z' END::timestamptz
FROM made, generate_series(0, 2) k ORDER BY n;
INSERT INTO crowdqa_source (id, project_id, name, retired, simulated, cost, created_at)
VALUES (1, 1, 'classifier', false, true, 0, now());
INSERT INTO crowdqa_prediction (project_id, source_id, task_id, question, cell, confidence,
    updated_at)
SELECT 1, 1, n, 0, CASE WHEN n % 13 = 0 THEN 'product' ELSE label END, confidence, now() FROM made
"""


def run(data: Path) -> None:
    with running_site() as site:
        fill(site)
        with logged_in(site) as client:
            report(client)
            site.sql(SEARCH_INDEX)
            report_searches(client)


def fill(site: Site) -> None:
    site.post("/projects", {"slug": "large", "choices": _CHOICES})
    for worker in range(100):
        site.post("/projects/large/worker-links", {"worker": f"w{worker}"})
    site.wait_for_model("large", 60)
    with closing(site.connect()) as database:
        # The rows are right by construction, and checking their keys would take most of the time.
        database.execute("SET session_replication_role = replica")
        database.execute(_FILL.format(n=TASKS))
    site.sql("VACUUM ANALYZE")  # as it would soon do by itself


def report(client: httpx.Client) -> None:
    _milliseconds(client, "")  # The first request loads the templates.
    rows = [["nothing", *_measured(client, ""), "", "", ""]]
    rows += [_row(client, name) for name in FILTERS]
    table(_HEADINGS, rows)
    table(["sorted by", "ms"], [[f"`{by}`", _milliseconds(client, f"sort={by}")] for by in SORTS])


def report_searches(client: httpx.Client) -> None:
    names = [name for name in FILTERS if name.startswith("search")]
    table(["with the search index", *_HEADINGS[1:]], [_row(client, name) for name in names])


def _row(client: httpx.Client, name: str) -> list[str]:
    return [name, *(cell for query in FILTERS[name] for cell in _measured(client, query))]


def _measured(client: httpx.Client, query: str) -> tuple[str, str, str]:
    """Return how many tasks a filter takes, the time for its first page, and that for its count."""
    start = time.perf_counter()
    count = client.get(f"project/1/tasks/count/?{query}").raise_for_status().json()["count"]
    counting = f"{1000 * (time.perf_counter() - start):,.0f}"
    return f"{count:,}", _milliseconds(client, query, min(count, 50)), counting


def _milliseconds(client: httpx.Client, query: str, rows: int = 50) -> str:
    times = []
    for _ in range(_REPEATS):
        start = time.perf_counter()
        page = client.get(f"project/1/tasks/?{query}").raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
    if (shown := page.text.count("data-task=")) != rows:
        raise RuntimeError(f"{query} shows {shown} tasks, and should show {rows}.")
    return f"{median(times):,.0f}"
