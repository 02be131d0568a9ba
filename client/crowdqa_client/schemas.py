"""The shapes of what the site sends, under the names that its OpenAPI schema gives them."""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


class SpanValue(TypedDict):
    start: int
    end: int
    label: str


class BoxValue(TypedDict):
    x: float
    y: float
    width: float
    height: float
    label: str


# A choice or a text, a number on a scale, the picks of a multi-select, or regions.
Value: TypeAlias = str | float | list[str] | list[SpanValue] | list[BoxValue] | None
RestsOn: TypeAlias = Literal["models", "people", "both", "gold"] | None


class TasksAdded(TypedDict):
    created: int
    updated: int
    kept: int


class LabelsAdded(TypedDict):
    created: int
    changed: int


class PredictionsAdded(TypedDict):
    created: int
    changed: int


class Import(TypedDict):
    id: int
    state: Literal["preview", "queued", "done", "failed"]
    progress: float
    message: str
    notes: list[str]
    full_mapping: dict[str, Any] | None
    ways: list[dict[str, Any]]


class Progress(TypedDict):
    status: str
    tasks: int
    open: int
    closed: dict[str, int]
    stuck: int
    labels: int
    bought: int
    leased: int
    cost: str
    workers: int
    model_updated_at: str | None
    lag_seconds: float
    stale: bool


class Finished(TypedDict):
    closed: int
    unlabelled: int


class QuestionResult(TypedDict):
    label: Value
    confidence: float | None
    labels: int
    closed: str | None
    rests_on: RestsOn
    confidence_checked: bool
    posterior: NotRequired[dict[str, float] | None]
    score: NotRequired[float | None]
    low: NotRequired[float | None]
    high: NotRequired[float | None]
    regions: NotRequired[list[dict[str, Any]] | None]
    texts: NotRequired[list[dict[str, str]] | None]


class Result(TypedDict):
    task: str
    label: Value
    confidence: float | None
    labels: int
    difficulty: float | None
    difficulty_sd: float | None
    posterior: dict[str, float] | None
    closed: str | None
    rests_on: RestsOn
    confidence_checked: bool
    updated_at: str
    extra: dict[str, Any]
    answers: dict[str, QuestionResult]
    text: NotRequired[str | None]
    image: NotRequired[str | None]
    audio: NotRequired[str | None]
    video: NotRequired[str | None]


class WorkersTask(TypedDict):
    id: str
    text: str
    fields: dict[str, str]
    image: str | None
    audio: str | None
    video: str | None
    choices: list[str]
    descriptions: dict[str, str]
    questions: list[dict[str, Any]]


class Waiting(TypedDict):
    question: str
    waiting: int
    next: WorkersTask | None


class Measured(TypedDict):
    value: float
    low: float
    high: float


class AccuracyRecord(TypedDict):
    question: str
    accuracy: float | None
    low: float | None
    high: float | None
    claimed: float | None
    precision: Measured | None
    recall: Measured | None
    checks: int
    right: int
    unclear: int
    covered: int
    uncovered: int
    waiting: int


class Share(TypedDict):
    group: str | None
    label: str
    share: float | None
    low: float
    high: float
    measure: Literal["share", "mean", "win_rate"]
    counted: float | None
    tasks: int
    checks: int
    uncovered: int
    against: str | None
    difference: float | None
    difference_low: float | None
    difference_high: float | None
    more_checks: int | None


class CertificationRecord(TypedDict):
    id: int
    question: str | None
    accuracy: float
    risk: float
    created_at: str
    tasks: int
    state: Literal["checking", "ready", "failed", "issued", "abandoned"]
    checked: int
    expected_left: int
    next: list[WorkersTask]
    for_others: list[str]
    changes: dict[str, int] | None
