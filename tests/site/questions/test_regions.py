"""What spans and boxes accept as an answer, and how two answers are compared."""

import json

import numpy as np
import pytest

from crowdqa.kinds import KINDS, TaskContent

TEXT = TaskContent("😀 Ada met Bob in Cape Town")
SPANS = KINDS["spans"](id=0, name="names", choices=["person", "place"])
BOXES = KINDS["boxes"](id=0, name="things", choices=["cat", "dog"])


def span(start, end, label="person", **more):
    return {"start": start, "end": end, "label": label, **more}


def box(x, y=0, width=10, height=10, label="cat", **more):
    return {"x": x, "y": y, "width": width, "height": height, "label": label, **more}


def test_equal_answers_have_equal_cells():
    cell = SPANS.clean([span(10, 13.0, text="Bob"), span(2, 5), span(2, 5, score=0.3)], TEXT)
    assert SPANS.value(cell) == [span(2, 5), span(10, 13)]
    assert SPANS.read(json.dumps([span(10, 13, " Person"), span(2, 5)])) == cell
    assert SPANS.for_task(TEXT).describe(cell) == "Ada (person), Bob (person)"
    assert BOXES.clean([box(1.0)], TEXT) == '[{"x":1,"y":0,"width":10,"height":10,"label":"cat"}]'
    assert BOXES.describe(BOXES.clean([], TEXT)) == "Nothing to mark"


@pytest.mark.parametrize(
    ("question", "value", "cause"),
    [
        (SPANS, "Ada", "Give a list of objects, each with start, end and label"),
        (SPANS, [span(2, 5), {"start": 1}], "Span 2: It has no 'end'"),
        (SPANS, [span(5, 5)], "must be after its start"),
        (SPANS, [span(-1, 5)], "whole number from 0 up"),
        (SPANS, [span(17, 27)], "outside the task's text, which has 26 characters"),
        (SPANS, [span(3, 6, text="Ada")], "has 'da '. Count code points"),
        (SPANS, [span(2, 9), span(6, 13)], "'Ada met' .2 to 9. and 'met Bob' .6 to 13. overlap"),
        (SPANS, [span(2, 5, "dog")], "'dog' is not one of the choices"),
        (BOXES, [box(1, width=0)], "Box 1: It has no area"),
        (BOXES, [box(-10)], "outside the picture"),
        (BOXES, [box(float("nan"))], "number of pixels"),
        (BOXES, [box(1, rotation=30)], "'rotation' is not known"),
    ],
)
def test_a_wrong_answer_is_refused_with_its_cause(question, value, cause):
    with pytest.raises(ValueError, match=cause):
        question.clean(value, TEXT)


def test_spans_match_exactly_apart_from_white_space():
    asked = SPANS.for_task(TEXT)
    answer = asked.cell([span(2, 6), span(10, 13, "place"), span(17, 21, "place")])
    truth = asked.cell([span(2, 5), span(10, 13), span(17, 26, "place")])
    assert list(map(len, asked.compare(answer, truth))) == [1, 2, 2]


@pytest.mark.parametrize("copies", [1, 100])
def test_the_closest_boxes_are_matched_first_and_only_once(copies):
    def cell(*boxes):
        return BOXES.cell([{**one, "y": 50 * row} for one in boxes for row in range(copies)])

    found = BOXES.compare(cell(box(0), box(2), box(40), box(80)), cell(box(2), box(44), box(83)))
    assert [{one.x for one in part} for part in found] == [{2, 80}, {44}, {0, 40}]
    assert found.f1 == pytest.approx(4 / 7)
    assert not BOXES.agrees(cell(box(0)), cell(box(0, label="dog")))


def test_agreement_is_1_if_workers_agree_and_below_0_if_they_agree_only_across_tasks():
    one, other, tasks = BOXES.cell([box(0)]), BOXES.cell([box(50)]), np.arange(40) // 2
    assert BOXES.alpha(tasks, [one, one, other, other] * 10) == 1
    assert BOXES.alpha(tasks, [one, other] * 20) < 0
