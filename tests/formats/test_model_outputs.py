import csv
import io
import json
import math

import pytest

from crowdqa.formats import FormatError, read_predictions


def predicted(records):
    text = "".join(json.dumps(record) + "\n" for record in records)
    found, notes = read_predictions(io.BytesIO(text.encode()), name="run.jsonl")
    return [(r.task, r.model, r.label, r.confidence, r.probabilities) for r in found], notes


def chat(task, content, **more):
    choice = {"message": {"role": "assistant", "content": content}, **more}
    body = {"model": "mini", "choices": [choice]}
    return {"id": "req", "custom_id": task, "response": {"status_code": 200, "body": body}}


def test_a_batch_gives_each_reply_as_a_prediction_and_names_the_failures():
    output = [{"type": "reasoning"}, {"type": "message", "content": [{"text": "hare"}]}]
    found, notes = predicted(
        [
            {"custom_id": "t0", "response": None, "error": {"message": "Too long."}},
            chat("t1", " owl.\n", logprobs={"content": [{"logprob": math.log(0.8)}]}),
            chat("t2", '```json\n{"reason": "Red.", "animal": "fox", "confidence": 0.7}\n```'),
            {"custom_id": "t3", "response": {"body": {"model": "mini", "output": output}}},
        ]
    )
    assert found == [
        ("t1", "mini", "owl", 0.8, None),
        ("t2", "mini", "fox", 0.7, None),
        ("t3", "mini", "hare", None, None),
    ]
    assert "Row 1, for 't0', failed with 'Too long.', and was left out." in notes


SCORES = [{"label": "owl", "score": 0.25}, {"label": "fox", "score": 0.75}]


@pytest.mark.parametrize(
    "result",
    [
        {"output": SCORES},
        {"prediction": [SCORES]},
        {"output": [one | {"score": str(one["score"])} for one in SCORES]},
        {"labels": ["fox", "owl"], "scores": [0.75, 0.25]},
        {"sequence": "A red tail.", "labels": ["fox", "owl"], "scores": [0.75, 0.25]},
    ],
)
def test_a_pipeline_gives_each_labels_probability(result):
    found, _ = predicted([{"id": "t1", **result}, {"id": "t2", **result}])
    assert found[1] == ("t2", "run", "fox", None, {"owl": 0.25, "fox": 0.75})


def test_a_pipelines_best_label_comes_with_its_confidence():
    found, _ = predicted([{"id": "t1", "output": SCORES[1:]}])
    assert found == [("t1", "run", "fox", 0.75, None)]


@pytest.mark.parametrize("write", [json.dumps, repr])
def test_a_pipelines_results_are_read_from_a_spreadsheets_cells(write):
    rows = [("id", "output"), ("t0", ""), ("t1", write(SCORES)), ("t2", write(SCORES[1:]))]
    csv.writer(text := io.StringIO()).writerows(rows)
    found, _ = read_predictions(io.BytesIO(text.getvalue().encode()), name="run.csv")
    assert [(r.task, r.label or None, r.confidence, r.probabilities) for r in found] == [
        ("t1", None, None, {"owl": 0.25, "fox": 0.75}),
        ("t2", "fox", 0.75, None),
    ]


def test_scores_are_never_matched_with_tasks_by_their_order():
    with pytest.raises(FormatError, match="task"):
        predicted([SCORES, SCORES])


def test_emphasis_and_class_numbers_are_no_part_of_a_label():
    assert predicted([chat("t1", "**owl**.")])[0][0][2] == "owl"
    numbered = [one | {"index": n} for n, one in enumerate(SCORES)]
    assert predicted([{"id": "t1", "output": numbered}])[0][0][2] == "fox"
