"""Ordinary files give their right result, or a question with an answer that does."""

import io

import pytest

from crowdqa.formats import FormatError, Options, read
from crowdqa.formats.comparisons import read_comparisons


def way(load, content, caption):
    with pytest.raises(FormatError) as refusal:
        load(content)
    return refusal.value.ways[caption]


@pytest.mark.parametrize("headers", ["fold,r1,r2,r3", "is_retweet,Maria,Tom,Li"])
def test_a_flag_among_numeric_labels_is_asked_about(load, headers):
    content = f"id,text,{headers}\n1,Hi,0,1,1,0\n2,Ho,1,0,0,0\n3,Ha,0,1,0,1\n"
    odd, *workers = headers.split(",")
    kept = load(content, **way(load, content, "Keep as details"))
    assert set(kept.labels.worker) == set(workers)
    assert kept.tasks["2"].extra == {odd: "1"}
    assert len(load(content, **way(load, content, "Count as workers")).labels) == 12


@pytest.mark.parametrize(
    "headers", ["Maria,Tom,label_agg", "Maria,Tom,MajorityVote", "ann1,ann2,label"]
)
def test_a_column_that_sums_up_the_workers_is_not_one(load, headers):
    content = f"id,text,{headers}\n1,Hi,x,x,x\n2,Ho,y,x,y\n3,Ha,y,y,y\n"
    assert set(load(content).labels.worker) == set(headers.split(",")[:2])


@pytest.mark.parametrize("headers", ["Maria,annotator_1,annotator_2", "llm_label,Maria,Tom"])
def test_a_column_that_answers_like_the_workers_under_another_sort_of_header_is_asked_about(
    load, headers
):
    content = f"task,{headers}\n1,y,x,x\n2,y,x,y\n3,x,y,y\n"
    everyone = headers.split(",")
    for caption, workers in (("Keep as details", everyone[1:]), ("Count as workers", everyone)):
        assert set(load(content, **way(load, content, caption)).labels.worker) == set(workers)


def test_an_id_that_is_not_taken_for_the_task_is_pointed_out(load):
    content = "ticket_id,text\nT-1,Hi there\nT-2,Ho there\n"
    [note] = load(content, expect="tasks").notes
    assert "ticket_id" in str(note)
    assert list(load(content, expect="tasks", task_column="ticket_id").tasks) == ["T-1", "T-2"]


def picks(*cells, **options):
    rows = "".join(f"t{n}\tann\t{cell}\n" for n, cell in enumerate(cells))
    stream = io.BytesIO(f"task\tworker\tlabel\n{rows}".encode())
    return read(stream, expect="labels", kind="multi", options=Options(**options)).labels.label


@pytest.mark.parametrize(
    "cells",
    [("{owl,fox}", "{owl}"), ("('owl', 'fox')", "('owl',)"), ('c("owl", "fox")', "owl")],
)
def test_picks_as_databases_and_languages_write_them(cells):
    assert picks(*cells) == ["fox|owl", "owl"]


def test_a_mark_that_may_be_part_of_a_name_is_asked_about():
    assert picks("AI/ML", "art", "(a) law, (b) tax (EU)", "(a) law")[::2] == [
        "AI/ML",
        "(a) law|(b) tax (EU)",
    ]
    with pytest.raises(FormatError) as refusal:
        picks("owl / fox", "owl", "fox")
    joins = refusal.value.ways["'/' joins picks"]
    assert picks("owl / fox", "owl", "fox", **joins) == ["fox|owl", "owl", "fox"]


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("winner,loser\nowl,fox\n", "left"),
        ("model_a,model_b,rank_a,rank_b\nowl,fox,1,2\n", "left"),
        ("model_a,model_b,label\nowl,fox,1 - B is much better\n", "right"),
    ],
)
def test_outcomes(content, answer):
    [row] = read_comparisons(io.BytesIO(content.encode()), Options()).rows
    assert (row.left, row.right, row.answer) == ("owl", "fox", answer)
