"""Prometheus metrics.

They are read from the database when asked for, so every process gives the same answer, and from
counters, so that no label is read.
"""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ...models import Change, Project
from ..background import failures
from ..ledger import money
from ..reports import progress


def exposition() -> bytes:
    return generate_latest(_Site())


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _counts()
        yield _lag()
        failed = CounterMetricFamily(
            "crowdqa_job_failures", "Runs of a job that ended in an error.", labels=["job_name"]
        )
        for job, count in failures.totals().items():
            failed.add_metric([job], count)
        yield failed


def _counts() -> list[CounterMetricFamily | GaugeMetricFamily]:
    families: list[CounterMetricFamily | GaugeMetricFamily] = [
        CounterMetricFamily("crowdqa_labels", "Labels bought.", labels=["project"]),
        GaugeMetricFamily("crowdqa_tasks", "Tasks, open or closed.", labels=["project"]),
        GaugeMetricFamily("crowdqa_closed_tasks", "Tasks that have closed.", labels=["project"]),
    ]
    rows = money.with_bought(Project.objects.order_by("slug"))
    for slug, *counts in rows.values_list(
        "slug", "bought", "ledger__tasks", "model_state__closed_tasks"
    ):
        for family, count in zip(families, counts, strict=True):
            family.add_metric([slug], count or 0)
    return families


def _lag() -> Metric:
    family = GaugeMetricFamily(
        "crowdqa_inference_lag_seconds",
        "How long the oldest change has waited for the model.",
        labels=["project"],
    )
    seconds = dict.fromkeys(Project.objects.order_by("slug").values_list("slug", flat=True), 0.0)
    behind = Exists(Change.objects.filter(project=OuterRef("pk"))) | Q(
        model_state__consistent=False
    )
    for project in Project.objects.filter(behind).select_related("model_state"):
        seconds[project.slug] = progress.lag(project).total_seconds()
    for slug, lag in seconds.items():
        family.add_metric([slug], lag)
    return family
