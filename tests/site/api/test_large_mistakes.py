"""A body that is full of mistakes is refused without building an error for each of them."""

import pytest

from crowdqa.api import api as routes

MANY = 3000
MISPLACED = {f"column {n}": "x" for n in range(8)}
WIDE = {f"column {n}": None for n in range(MANY)}
NULLS = [None] * MANY


@pytest.fixture
def errors_built(monkeypatch):
    """The number of errors that validation hands over for each request."""
    counts, convert = [], routes.validation_error_from_error_contexts

    def count(contexts):
        counts.append(sum(one.pydantic_validation_error.error_count() for one in contexts))
        return convert(contexts)

    monkeypatch.setattr(routes, "validation_error_from_error_contexts", count)
    return counts


@pytest.mark.parametrize("route", ["tasks", "labels", "predictions", "outputs"])
@pytest.mark.parametrize("body", [[MISPLACED] * MANY, [WIDE]], ids=["long", "wide"])
def test_a_batch_is_checked_only_as_far_as_it_is_reported(api, project, errors_built, route, body):
    response = api.post(f"/projects/p/{route}", body)
    assert (response.status_code, len(response.json()["detail"])) == (422, 100)
    assert errors_built[0] <= 200


@pytest.mark.parametrize(
    ("method", "route", "body", "place"),
    [
        ("post", "/tasks", [{"id": "a", "choices": NULLS}], [0, "choices", 0]),
        (
            "post",
            "/tasks",
            [{"id": "a", "question_choices": WIDE}],
            [0, "question_choices", "column 0"],
        ),
        (
            "post",
            "/predictions",
            [{"task": "0", "model": "m", "probabilities": WIDE}],
            [0, "probabilities", "column 0"],
        ),
        ("post", "/assignments", {"worker": "ann", "among": NULLS}, ["among", 0]),
        ("post", "/assignments/batch", {"worker": "ann", **WIDE}, ["column 0"]),
        (
            "post",
            "/assignments/batch",
            {"worker": "ann", "answers": [{"id": 1, **WIDE}] * 3},
            ["answers", 0, "column 0"],
        ),
        ("post", "/relabellings", {"tasks": NULLS}, ["tasks", 0]),
        ("patch", "", {"choice_examples": {"no": NULLS}}, ["choice_examples", "no", 0]),
        ("patch", "", {"questions": [{"choices": NULLS}] * 3}, ["questions", 0, "choices", 0]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_inside_one_item_are_bounded_too(
    api, project, errors_built, method, route, body, place
):
    response = getattr(api, method)(f"/projects/p{route}", body)
    assert response.json()["detail"][0]["loc"] == ["body", *place]
    assert errors_built[0] <= 200


def test_a_few_mistakes_far_apart_are_all_reported_in_their_places(api, project):
    batch = [{"id": f"new {n}"} for n in range(450)]
    batch[3], batch[100], batch[449] = {"id": "a", "txt": "{x}"}, {}, 7
    assert api.post("/projects/p/tasks", batch).json()["detail"] == [
        {"loc": ["body", 3, "txt"], "msg": "Extra inputs are not permitted"},
        {"loc": ["body", 100, "id"], "msg": "Field required"},
        {"loc": ["body", 449], "msg": "Input should be a valid dictionary or instance of TaskSpec"},
    ]
    assert project.tasks.count() == 4


def test_a_batch_that_is_not_a_list_says_so(api, project):
    detail = api.post("/projects/p/tasks", {"id": "a"}).json()["detail"]
    assert detail == [{"loc": ["body"], "msg": "Input should be a valid list"}]
