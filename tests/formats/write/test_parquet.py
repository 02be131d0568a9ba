import json
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from crowdqa.formats import WRITERS
from crowdqa.formats.write.writers import writer

NOON = datetime(2020, 1, 2, 12, tzinfo=UTC)
LOCAL = NOON.replace(tzinfo=None)


def written(columns, rows):
    return pq.ParquetFile(pa.BufferReader(b"".join(WRITERS["parquet"][1](columns, rows))))


def test_types_do_not_depend_on_the_first_rows(monkeypatch):
    monkeypatch.setattr("crowdqa.formats.write.parquet._ROWS_IN_A_GROUP", 2)
    columns = {
        "count": [None, None, np.int64(3)],
        "share": [1, float("nan"), Decimal("0.5")],
        "closed": [None, None, True],
        "at": [None, None, NOON],
        "mixed": [1, 2**70, "007"],
        "posterior": [None, {"a": 1}, "\ud800"],
        "nothing": [None] * 3,
    }
    file = written(list(columns), iter(zip(*columns.values(), strict=True)))
    assert file.num_row_groups == 2
    assert list(map(str, file.schema_arrow.types)) == [
        *("int64", "double", "bool", "timestamp[us, tz=UTC]"),
        *["string"] * 3,
    ]
    assert file.read().to_pydict() == columns | {
        "share": [1, None, 0.5],
        "mixed": ["1", str(2**70), "007"],
        "posterior": [None, '{"a": 1}', "\\ud800"],
    }


def test_lists_and_dates_keep_their_types_unless_that_would_lose_something(monkeypatch):
    monkeypatch.setattr("crowdqa.formats.write.parquet._ROWS_IN_A_GROUP", 2)
    kept = {
        "tags": [[], None, ["a", "b"]],
        "chat": [[{"role": "user", "content": "Hi"}], [], None],
        "day": [date(2020, 1, 2), None, None],
        "local": [None, None, LOCAL],
    }
    text = {
        "long": [2**60 + 1, None, 0.5],
        "flag": [True, 0.5, None],
        "when": [date(2020, 1, 2), LOCAL, None],
        "zones": [NOON, None, LOCAL],
        "ragged": [[1], None, ["a"]],
        "hollow": [[{}], None, None],
    }
    columns = kept | text
    table = written(list(columns), iter(zip(*columns.values(), strict=True))).read()
    assert table.select(list(kept)).to_pydict() == kept
    assert {str(table.schema.field(name).type) for name in text} == {"string"}
    assert table["long"].to_pylist() == [str(2**60 + 1), None, "0.5"]


def test_classes_are_written_as_numbers_with_their_names():
    write = writer("parquet", {"label": ["owl", "fox"], "seen": ["owl", "fox"]})
    rows = [("fox", ["fox", "owl"]), (None, []), ("hare", None)]
    table = pq.read_table(pa.BufferReader(b"".join(write(["label", "seen"], rows))))
    assert table.to_pydict() == {"label": [1, None, 2], "seen": [[1, 0], [], None]}
    features = json.loads(table.schema.metadata[b"huggingface"])["info"]["features"]
    assert features["label"] == {"_type": "ClassLabel", "names": ["owl", "fox", "hare"]}
    assert features["seen"]["feature"]["names"] == ["owl", "fox"]


def test_a_table_with_no_rows_keeps_its_columns():
    assert written(["task", "label"], []).read().to_pydict() == {"task": [], "label": []}
