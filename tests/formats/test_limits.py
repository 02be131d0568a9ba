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


def never(*_, **__):
    pytest.fail("The file was parsed before it was refused.")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("<row>" + "<c/>" * 30_000 + "</row>", "20,000 columns"),
        ('<row r="20000000"><c/></row>', "1,048,576 rows"),
        ('<row><c r="XFD1"/></row>' * 4000, "50,000,000 cells"),
    ],
    ids=["wide", "far down", "far across"],
)
def test_a_workbook_is_refused_before_it_is_parsed(load, zipped, monkeypatch, rows, message):
    monkeypatch.setattr("crowdqa.formats.sources.workbook.load_workbook", never)
    sheet = f'<worksheet xmlns="http://a/main"><sheetData>{rows}</sheetData></worksheet>'
    with pytest.raises(FormatError, match=message):
        load(zipped({"[Content_Types].xml": "<a/>", "xl/sheet.xml": sheet}))


@pytest.mark.parametrize(
    ("before", "item", "after", "message"),
    [
        ("[[", "1,", "1]]", "20,000 columns"),
        ('{"data": [{', '"a":1,', '"b":1}]}', "20,000 columns"),
        ("{}\n[", "1,", "1]", "20,000 columns"),
        ('[[NaN, -Infinity, "a\tb\n", ', "1,", "1]]", "20,000 columns"),
        ("[[", "1,", "oops", "20,000 columns"),
        ("[", "{},", "{}]", "empty"),
        ("[", '"a",' * 4, '"a"]', "1,000,000 rows"),
        ("", '{"a":1}\n' * 4, "", "1,000,000 rows"),
    ],
)
def test_json_is_refused_before_it_is_parsed(load, monkeypatch, before, item, after, message):
    monkeypatch.setattr("crowdqa.formats.sources.json_tables.json_values", never)
    monkeypatch.setattr(limits, "MAX_ROWS", 1_000_000)
    with pytest.raises(FormatError, match=message):
        load(before + item * 300_000 + after, "tasks")


def test_commas_and_brackets_in_text_and_long_columns_are_no_wide_row(load):
    text = '\\"],[{' * 100_000
    assert load([{"id": 1, "text": text}], "tasks").tasks["1"].text == text
    ids = [f"task number {n}" for n in range(25_000)]
    assert len(load({"id": ids, "text": ids}, "tasks").tasks) == 25_000


@pytest.mark.parametrize(
    "value",
    ["NaN", '"a\tb"', r'"\udc00"', r'"\ud83d"', "9" * 30, "1e" + "9" * 30],
    ids=["NaN", "raw tab", "low surrogate", "high surrogate", "long integer", "huge exponent"],
)
@pytest.mark.parametrize("between", ["\n", ",\n"])
def test_the_size_check_refuses_nothing_that_the_parser_accepts(load, value, between):
    lines = [f'{{"id": {n}, "text": "{"x" * 200_000}", "more": {value}}}' for n in range(3)]
    assert list(load(between.join(lines), "tasks").tasks) == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("}", "Line 2, column 19 is not valid JSON"),
        ("9" * 5000, "from line 2 can't be read"),
        ("[" * 600_000, "from line 2 is nested more than"),
        ('"' + "x" * 13 * limits.MAX_CELL_CHARS + '"', "Row 2 has a cell of over"),
    ],
    ids=["syntax", "endless integer", "deep", "long cell"],
)
def test_a_fault_in_large_json_is_named_with_its_line(load, value, message):
    with pytest.raises(FormatError, match=message):
        load(f'{{"id": 1, "text": "{"x" * 600_000}"}}\n{{"id": 2, "text": {value}}}', "tasks")
