import pytest

from crowdqa.formats import FormatError

VOTES = [("1", "a", "x"), ("1", "b", "x"), ("1", "c", "y"), ("2", "a", "y")]
SHAPES = {
    "arrays": [
        {"id": 1, "annotators": ["a", "b", "c"], "labels": ["x", "x", "y"]},
        {"id": 2, "annotators": ["a"], "labels": ["y"]},
    ],
    "commas, beside the majority's label": {
        "1": {"label": "x", "annotations": "x,x,y", "annotators": "a,b,c"},
        "2": {"label": "y", "annotations": "y", "annotators": "a"},
    },
    "python": "id,raters,tone\n1,\"['a', 'b', 'c']\",\"['x', 'x', 'y']\"\n2,['a'],['y']\n",
    "numpy": "id,worker_ids,votes\n1,['a' 'b' 'c'],['x' 'x' 'y']\n2,['a'],['y']\n",
    "singular headers": "id,worker,label\n1,a; b; c,x|x|y\n2,a,y\n",
    "lines": 'id,workers,labels\n1,"a\nb\nc","x\nx\ny"\n2,a,y\n',
    "objects, beside the majority's label": [
        {
            "id": task,
            "label": "z",
            "crowd": [{"rater": w, "label": x} for t, w, x in VOTES if t == task],
        }
        for task in "12"
    ],
    "an object of lists": [
        {"id": 1, "annotators": {"annotator_id": ["a", "b", "c"], "label": ["x", "x", "y"]}},
        {"id": 2, "annotators": {"annotator_id": ["a"], "label": ["y"]}},
    ],
    "numbered workers": "task,worker1,label1,worker2,label2,worker3,label3\n1,a,x,b,x,c,y\n2,a,y\n",
    "one-hot": "task,worker,x,y\n1,a,1,0\n1,b,1,0\n1,c,0,1\n2,a,0,1\n",
}


@pytest.mark.parametrize("expect", ["labels", None])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_is_taken_apart(votes, shape, expect):
    assert votes(SHAPES[shape], expect) == VOTES


def test_lists_that_options_name_are_taken_apart_too(votes):
    content = 'id,who,said\n1,"a,b,c","x,x,y"\n2,a,y\n'
    assert votes(content, worker_column="who", label_column="said") == VOTES


def test_a_comma_in_a_name_is_no_list(votes):
    content = 'task,worker,label\n1,"Lee, Kim","good, mostly"\n1,"Bo, Al",bad\n'
    assert votes(content) == [("1", "Lee, Kim", "good, mostly"), ("1", "Bo, Al", "bad")]


def test_several_items_in_a_row(votes):
    content = "id,worker,item_1,label_1,item_2,label_2\n1,a,p,x,q,y\n2,b,q,y,p,x\n"
    assert votes(content) == [("p", "a", "x"), ("q", "a", "y"), ("q", "b", "y"), ("p", "b", "x")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,workers,labels\n1,a;b,x;y\n2,a;b;c,x;y\n", {}, "Row 3 lists 3 workers but 2 labels"),
        ([{"id": 1, "label": ["x", "x", "y"]}], {"source_worker": "a"}, "no set of picks"),
        ([{"task": 1, "worker": "a", "label": ["x", "x", "y"]}], {}, "no set of picks"),
        ("task,x,y\n1,3,0\n2,1,2\n3,0,3\n", {}, "tallies of choices"),
        ("task,x,y\n1,0.9,0.1\n2,0.5,0.5\n3,0.1,0.9\n", {}, "tallies of choices"),
        ("task,worker,joy,anger\n1,a,1,1\n2,a,0,1\n", {}, "--label-column"),
    ],
)
def test_what_cannot_be_taken_apart_is_refused(load, content, options, message):
    with pytest.raises(FormatError, match=message):
        load(content, **options)


def test_picks_on_several_lines_are_one_label_in_any_order(load):
    dataset = load('task,worker,label\n1,a,"y\nx"\n1,b,"x\r\ny"\n1,c,"x\nand free text"\n')
    assert dataset.labels.label == ["x|y", "x|y", "x\nand free text"]


@pytest.mark.parametrize(
    ("rows", "note"),
    [("1,a,x|y\n1,b,y|x\n", "differ only in order"), ("1,a,x|x|y\n", "several workers' labels")],
)
def test_what_may_be_a_list_is_noted(load, rows, note):
    assert note in load("task,worker,label\n" + rows).notes[0]
