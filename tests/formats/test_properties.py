import dataclasses
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdqa.formats import WRITERS, FormatError, xlsx_chunks

pytestmark = pytest.mark.slow

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)

AWKWARD = st.sampled_from([*"\"',;|\t\r\n =+-@[]{}<&1é😀\x01\u2028", "_x0041_", "_x005F_", "```"])
TEXT = st.lists(AWKWARD | st.characters(codec="utf-8", min_codepoint=1), max_size=8).map("".join)
KNOWN = """task worker label id text gold choices name Timestamp q1 q2 a A 1.0 1 HITId WorkerId
    Answer.x INPUT:x OUTPUT:x ASSIGNMENT:worker_id annotation_id annotator lead_time data result
    annotations from_name value completed_by answer accept options _input_hash columns
    workers labels worker1 label1 worker2 label2 KEY NA true false a;b [1,2] _unit_id _worker_id
    x_gold x StartDate EndDate ResponseId V1 V2 fields responses x.responses Answer.x.a Input.x1"""
WORDS = st.sampled_from([*KNOWN.split(), "", "\0", "\ud800", '["\\ud800"]'])
JSON = st.recursive(
    WORDS | st.none() | st.integers() | st.floats() | st.booleans(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=5),
    max_leaves=15,
)
TABLES = st.integers(1, 5).flatmap(
    lambda width: st.lists(st.lists(WORDS, min_size=width, max_size=width).map(",".join))
)
FILES = st.one_of(
    st.binary(),
    JSON.map(lambda value: json.dumps(value).encode()),
    TABLES.map(lambda rows: "\n".join(rows).replace("\0", "").encode(errors="ignore")),
)
WORKBOOK = b"".join(xlsx_chunks(["task", "worker", "label"], [[1, "a", "x"]]))


@pytest.mark.parametrize("form", WRITERS)
@quick
@given(texts=st.lists(TEXT.filter(str.strip), min_size=1, max_size=4))
def test_text_round_trips(load, form, texts):
    rows = [[f"-t{n}", text, text] for n, text in enumerate(texts)]
    dataset = load(b"".join(WRITERS[form][1](["id", "text", "=x"], rows)), "tasks")
    assert [[t.key, t.text, t.extra["=x"]] for t in dataset.tasks.values()] == rows


def assert_study_or_refusal(load, content, expect, **options):
    try:
        dataset = load(content, expect, **options)
    except FormatError as error:
        text = str(error)
    else:
        labels = dataset.labels
        assert set(labels.task) <= dataset.tasks.keys()
        assert len(set(zip(labels.task, labels.worker, strict=True))) == len(labels)
        assert all([*dataset.tasks, *labels.worker, *labels.label])
        text = json.dumps(
            dataclasses.asdict(dataset),
            ensure_ascii=False,
            default=lambda mapping: mapping.as_json(),
        ).replace("\\\\", "")
        assert "\\u0000" not in text
    assert "\0" not in text
    assert text.encode()


@settings(quick, max_examples=400)
@given(
    content=FILES,
    expect=st.sampled_from([None, "labels", "tasks", "gold"]),
    layout=st.sampled_from([None, None, "long", "tasks-in-rows", "workers-in-rows"]),
)
def test_any_bytes_give_a_study_or_a_refusal(load, content, expect, layout):
    assert_study_or_refusal(load, content, expect, layout=layout)


@quick
@given(workbook=st.booleans(), at=st.integers(0, 5000), byte=st.integers(0, 255))
def test_a_damaged_archive_gives_a_study_or_a_refusal(load, zipped, workbook, at, byte):
    content = bytearray(WORKBOOK if workbook else zipped({"a.csv": "id,text\n1,Hi\n"}))
    content[at % len(content)] = byte
    assert_study_or_refusal(load, bytes(content), None)
