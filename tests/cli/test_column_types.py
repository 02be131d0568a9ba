import json
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from crowdqa.cli import aggregate

FEATURES = {
    "label": {"names": ["2", "unused", "1"], "_type": "ClassLabel"},
    "topic": {"names": ["sport", "art"], "_type": "ClassLabel"},
}
EXTRAS = {"topic": 1, "words": 7, "seen": True, "day": date(2024, 2, 29), "code": "007"}


@pytest.mark.parametrize(
    ("options", "label", "classes"),
    [(["--model", "majority"], 2, ["label", "topic"]), (["--kind", "multi"], "1", ["topic"])],
)
def test_aggregate_writes_columns_as_they_came(tmp_path, options, label, classes):
    rows = [{"task": "t", "worker": worker, "label": 2, **EXTRAS} for worker in "abc"]
    described = {"huggingface": json.dumps({"info": {"features": FEATURES}})}
    table = pa.Table.from_pylist(rows).replace_schema_metadata(described)
    pq.write_table(table, tmp_path / "in.parquet")
    aggregate.main([str(tmp_path / "in.parquet"), *options, "-o", str(tmp_path / "out.parquet")])
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(["label", *EXTRAS]).to_pylist() == [{"label": label, **EXTRAS}]
    features = json.loads(written.schema.metadata[b"huggingface"])["info"]["features"]
    assert features == {name: FEATURES[name] for name in classes}
