import gzip

import pytest

from crowdqa.formats import FormatError, limits

CSV = "id,text,lang\n1,a,en\n2,b,en\n3,c,en\n"
JSON = [{"id": n, "text": "a", "lang": "en"} for n in range(3)]


@pytest.mark.parametrize("content", [CSV, JSON], ids=["csv", "json"])
@pytest.mark.parametrize("limit", ["FILE_BYTES", "ROWS", "COLUMNS", "CELLS", "CELL_CHARS"])
def test_table_limits(load, monkeypatch, content, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 1)
    with pytest.raises(FormatError, match=r"(over|more than) 1 "):
        load(content, "tasks")


@pytest.mark.parametrize("limit", ["ENTRIES", "UNPACKED_BYTES", "MEDIA_BYTES"])
def test_zip_limits(load, zipped, monkeypatch, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 1)
    with pytest.raises(FormatError, match=r" 1 (files|bytes)"):
        load(zipped({"1.gif": b"GIF89a", "2.gif": b"GIF89a"}), "tasks")


def test_archives_that_swell_are_refused(load, zipped):
    padding = bytes(limits.PACKING_RATIO_FROM_BYTES + 1)
    for content in (zipped({"a.csv": padding}), gzip.compress(padding)):
        with pytest.raises(FormatError, match="unpacks to more"):
            load(content)


@pytest.mark.parametrize("depth", [limits.MAX_NESTING + 1, 100_000])
def test_deep_json_is_refused(load, depth):
    with pytest.raises(FormatError, match="nested more than"):
        load("[" * depth + "]" * depth)


def test_a_cell_may_fill_the_limit_but_not_pass_it(load):
    text = "x" * limits.MAX_CELL_CHARS
    assert load(f"id,text\n1,{text}\n", "tasks").tasks["1"].text == text
    with pytest.raises(FormatError, match="Row 2 has a cell of over"):
        load(f"id,text\n1,{text}x\n", "tasks")
