import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdqa.formats import FormatError, limits
from tests.formats import samples

LABELS = {"task": [7, 7], "worker": ["a", "b"], "label": ["x", None]}
CLASSES = {"_type": "ClassLabel", "names": ["owl", "fox"]}


def saved(columns, form="parquet", **features):
    metadata = {"huggingface": json.dumps({"info": {"features": features}})} if features else None
    table, sink = pa.table(columns, metadata=metadata), pa.BufferOutputStream()
    new = {"parquet": pq.ParquetWriter, "file": pa.ipc.new_file, "stream": pa.ipc.new_stream}[form]
    with new(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def gold(dataset):
    return [task.gold for task in dataset.tasks.values()]


@pytest.mark.parametrize("form", ["parquet", "file", "stream"])
def test_every_form_gives_the_same_labels(load, votes, form):
    assert votes(saved(LABELS, form)) == [("7", "a", "x")]
    with pytest.raises(FormatError, match=r"(Parquet|Arrow) file is damaged or cut short"):
        load(saved(LABELS, form)[:-30])


def test_typed_values_show_as_they_were_written(load):
    columns = {
        "text": pa.array(["Hi"]).dictionary_encode(),
        "weight": pa.array([0.1], pa.float32()),
        "seen": pa.array([10**18 + 1], pa.timestamp("ns")),
        "tags": [["a", "b"]],
        "source": [b"web"],
    }
    assert load(saved(columns), "tasks").tasks["Hi"].extra == {
        "weight": "0.1",
        "seen": "2001-09-09T01:46:40",
        "tags": '["a", "b"]',
        "source": "web",
    }


def test_classes_get_their_names_under_any_header(load):
    content = saved({"text": ["a", "b", "c"], "animal": [1, 0, -1]}, animal=CLASSES)
    with pytest.raises(FormatError, match="'animal' may hold gold") as refusal:
        load(content, None)
    as_gold, to_check, _ = ({"expect": None} | way for way in refusal.value.ways.values())
    assert gold(load(content, **as_gold)) == ["fox", "owl", ""]
    assert load(content, **to_check).labels.label == ["fox", "owl"]


@pytest.mark.parametrize("feature", [[CLASSES], {"_type": "List", "feature": CLASSES}])
def test_classes_in_lists_get_their_names(votes, feature):
    content = saved({"id": [1], "raters": [["a", "b"]], "labels": [[1, 0]]}, labels=feature)
    assert votes(content) == [("1", "a", "fox"), ("1", "b", "owl")]


def test_embedded_files_are_the_tasks_media(load):
    files = [samples.picture("PNG", seed) for seed in range(3)]
    cells = [
        {"bytes": data, "path": p}
        for data, p in zip(files, ["a/1.png", "b/1.png", None], strict=True)
    ]
    cells.append({"bytes": None, "path": "https://a.example/4.png"})
    *stored, linked = load(saved({"pixels": cells}), None).tasks.values()
    assert [task.media.read() for task in stored] == files
    assert all(task.media.name.endswith(".png") and not task.link for task in stored)
    assert (stored[0].key, linked.image) == ("1.png", "https://a.example/4.png")


def test_a_broken_embedded_sound_can_be_left_out(load):
    content = saved({"id": [1, 2], "clip": [samples.wav(), samples.wav()[:99]]})
    with pytest.raises(FormatError, match="in row 2, is damaged"):
        load(content, None)
    [task] = load(content, None, broken_media="skip").tasks.values()
    assert task.media.kind == "audio"


@pytest.mark.parametrize(
    ("form", "name"),
    [("stream", "{}/data-0000{}-of-00002.arrow"), ("parquet", "data/{}-0000{}-of-00002.parquet")],
)
def test_shards_and_splits_are_one_dataset(load, zipped, form, name):
    parts = {("train", 0): ("a", 0), ("train", 1): ("b", 1), ("test", 0): ("c", -1)}
    files = {
        name.format(*part): saved({"text": [text], "label": [label]}, form, label=CLASSES)
        for part, (text, label) in parts.items()
    }
    content = zipped(files | {"dataset_dict.json": "{}", "train/state.json": "{}"})
    with pytest.raises(FormatError, match="may hold gold"):
        load(content, None)
    tasks = load(content, None, gold_column="label").tasks.values()
    assert [(task.key, task.gold, task.extra["split"]) for task in tasks] == [
        ("c", "", "test"),
        ("a", "owl", "train"),
        ("b", "fox", "train"),
    ]


@pytest.mark.parametrize("form", ["parquet", "stream"])
@pytest.mark.parametrize("limit", ["ROWS", "COLUMNS", "CELLS", "UNPACKED_BYTES"])
def test_limits_are_checked_before_any_row_is_read(load, monkeypatch, form, limit):
    monkeypatch.setattr("crowdqa.formats.sources.arrow._records", None)
    monkeypatch.setattr(limits, f"MAX_{limit}", 1)
    with pytest.raises(FormatError, match=r"more than (the )?1 "):
        load(saved(LABELS, form))


def test_a_repeated_value_counts_in_full(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(FormatError, match="unpacks to more"):
        load(saved({"text": ["x" * 1000] * 100}), "tasks")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved({"text": pa.array([], pa.string())}), "empty"),
        (saved({"text": ["a"], "label": [2]}, label=CLASSES), "class 2, but names only 2"),
        (saved({"text": ["a"], "label": [0]}, label={"_type": "ClassLabel"}), "metadata"),
        (b"version https://git-lfs.github.com/spec/v1\n", "never downloaded"),
    ],
    ids=["empty", "class", "metadata", "pointer"],
)
def test_refusals(load, content, message):
    with pytest.raises(FormatError, match=message):
        load(content, "tasks")


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    form=st.sampled_from(["parquet", "file", "stream"]),
    at=st.integers(0, 2000),
    byte=st.integers(0, 255),
)
def test_a_damaged_file_gives_labels_or_a_refusal(load, form, at, byte):
    content = bytearray(saved(LABELS, form))
    content[at % len(content)] = byte
    try:
        outcome = load(bytes(content)).labels
    except FormatError as error:
        outcome = str(error)
    assert outcome


def test_other_files_do_not_wait_for_pyarrow_to_load():
    code = "import sys, crowdqa.formats; print({'pyarrow', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
