"""Spans and boxes in other tools' files, in and out."""

import io
import json
import zipfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO
from seqeval.metrics.sequence_labeling import get_entities

from crowdqa.formats import FormatError, Options, read
from crowdqa.formats.errors import Notes
from crowdqa.formats.media import shown_size
from crowdqa.formats.write.regions import REGION_FORMATS, Marked, Picture, region_chunks
from crowdqa.kinds import KINDS, TaskContent

TEXT = " 😀 Zorla Quim left\r\nBlip-co's 北京 office. "
SPANS = KINDS["spans"](id=0, name="label", choices=["PER", "ORG", "LOC"], overlaps=True)
BOXES = KINDS["boxes"](id=0, name="label", choices=["owl", "no: 1"])
BOX = {"x": 20, "y": 10, "width": 60, "height": 30, "label": "no: 1"}


def span(words, label, text=TEXT):
    return {"start": (at := text.index(words)), "end": at + len(words), "label": label}


MARKS = [span("Zorla Quim", "PER"), span("Blip-co", "ORG"), span("北京", "LOC")]


def load(content, name="", expect=None, asked=(), **options):
    if isinstance(content, list | dict):
        content = json.dumps(content)
    if not isinstance(content, Path):
        content = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return read(content, name=name, expect=expect, options=Options(**options), asked=asked)


def answers(dataset):
    """Return the regions of each label, or else of each task's gold."""
    cells = [next(iter(own.values())) for own in dataset.labels.answers]
    cells = cells or [
        cell for task in dataset.tasks.values() for cell in task.gold_answers.values()
    ]
    return list(map(json.loads, cells))


def quotes(dataset):
    texts = [dataset.tasks[key].text for key in dataset.labels.task or dataset.tasks]
    return [
        [(text[one["start"] : one["end"]], one["label"]) for one in own]
        for text, own in zip(texts, answers(dataset), strict=True)
    ]


def written(name, tasks, question, **options):
    notes = Notes()
    return b"".join(region_chunks(name, tasks, question, notes, **options)), notes.as_list()


def photo(orientation=1):
    """Return a picture that is shown 200 wide and 100 high."""
    exif, size = Image.Exif(), (100, 200) if orientation > 4 else (200, 100)
    exif[0x0112] = orientation
    Image.new("RGB", size).save(file := io.BytesIO(), "JPEG", exif=exif)
    return file.getvalue()


@pytest.fixture(scope="module")
def studio(shared_data):
    return shared_data.parent / "label-studio"


@pytest.fixture
def with_pictures(studio, zipped):
    def pack(name):
        paths = [
            *studio.glob(f"{name}/**/*.*"),
            *studio.glob(name + ".json"),
            *studio.glob("images/*"),
        ]
        return zipped({str(path.relative_to(studio)): path.read_bytes() for path in paths})

    return pack


@pytest.mark.parametrize("name", ["json", "snapshot.json", "min.json", "csv", "conll"])
def test_label_studios_real_spans(studio, name):
    dataset = load(studio / f"ner.{name}")
    assert sorted(quotes(dataset)) == [
        [],
        [("Vexa Drun", "PER")],
        [("Vexa Drun", "PER"), ("Blipco", "ORG")],
        [("Zorla", "PER"), ("Blipco", "ORG"), ("Nortavia", "ORG")],
        [("Zorla Quim", "PER"), ("Blipco", "ORG"), ("Nortavia", "LOC")],
    ]
    assert (len(dataset.tasks), len(dataset.predictions)) == (3, "snapshot" in name)
    assert [(q.kind, q.choices) for q in dataset.questions] == [("spans", ("LOC", "ORG", "PER"))]


def test_spans_beside_other_questions(studio):
    dataset = load(studio / "mixed.snapshot.json")
    assert [question.kind for question in dataset.questions] == ["spans", "choice", "multi"]
    assert dataset.labels.answers[2] == {"label": "[]", "sentiment": "Negative", "topics": "[]"}
    assert read(studio / "mixed.json", expect="labels", kind="spans").labels.label[2] == "[]"
    with pytest.raises(FormatError, match="Give --kind spans"):
        read(studio / "ner.json", expect="labels")


@pytest.mark.parametrize(("name", "expect"), [("rect", None), ("rect-yolo_obb", "gold")])
def test_a_rotated_box_becomes_the_box_around_it_and_is_named(with_pictures, name, expect):
    dataset = load(with_pictures(name), expect=expect)
    [box] = [box for own in answers(dataset) for box in own if box["height"] > 50]
    assert list(box.values()) == pytest.approx([24.9, 20.0, 67.1, 56.1, "Box"], abs=0.05)
    assert sum("box around it" in note for note in dataset.notes) == 1
    assert sorted(task.media.name for task in dataset.tasks.values()) == [
        f"images/shapes{n}.png" for n in "12"
    ]


@pytest.mark.parametrize(("name", "expect"), [("rect-coco", None), ("rect-yolo", "gold")])
def test_label_studios_coco_and_yolo(with_pictures, name, expect):
    dataset = load(with_pictures(name), expect=expect)
    assert [{"x": 140, "y": 50, "width": 40, "height": 40, "label": "Ball"}] in answers(dataset)
    assert [bool(task.media) for task in dataset.tasks.values()] == [True, True]


def studio_task(start, end, quote, text=TEXT):
    value = {"start": start, "end": end, "text": quote, "labels": ["PER"]}
    result = [{"from_name": "label", "type": "labels", "value": value}]
    return [
        {"id": 1, "data": {"ner": text}, "annotations": [{"completed_by": 1, "result": result}]}
    ]


def test_label_studios_quotes_show_how_it_counts():
    for task, words in [
        (studio_task(4, 9, "Zorla"), "Zorla"),
        (studio_task(2, 5, "b\\nc", "a\r\nb\r\nc"), "b\r\nc"),
    ]:
        dataset = load(task)
        assert quotes(dataset) == [[(words, "PER")]]
        assert any("were converted" in note for note in dataset.notes)
    [cell] = load(studio_task(9, 14, "Zorla")).labels.answers[0].values()
    with pytest.raises(ValueError, match="said to be 'Zorla'"):
        SPANS.for_task(TaskContent(TEXT)).check(cell)


@pytest.mark.parametrize(("start", "how"), [(4, "two characters"), (3, "one character")])
def test_doccano_counts_an_emoji_twice_but_a_script_does_not(start, how):
    entity = {"id": 1, "label": "PER", "start_offset": start, "end_offset": start + 5}
    for more in ({"label": [[start, start + 5, "PER"]]}, {"entities": [entity], "relations": [1]}):
        dataset = load([{"id": 1, "text": TEXT, **more}], expect="gold")
        assert quotes(dataset) == [[("Zorla", "PER")]]
        assert any(how in note for note in dataset.notes)
    assert any("'relations' was left out" in note for note in dataset.notes)


def test_doccanos_empty_rows_are_no_answers_unless_the_user_says_so(zipped):
    def lines(*labels):
        rows = (
            {"id": n, "text": f"Ann {n}", "label": one, "Comments": []}
            for n, one in enumerate(labels)
        )
        return "\n".join(map(json.dumps, rows))

    content = zipped({"al.jsonl": lines([], []), "bo.jsonl": lines([[0, 3, "PER"]], [])})
    dataset = load(content)
    assert (dataset.labels.worker, quotes(dataset)) == (["bo"], [[("Ann", "PER")]])
    assert len(load(content, **dataset.ways["It says that there is nothing to mark"]).labels) == 4


def test_prodigy():
    base = {"text": TEXT, "_input_hash": 1, "_view_id": "ner_manual", "answer": "accept"}
    examples = [
        base | {"_task_hash": 5, "_annotator_id": "al", "spans": [MARKS[0] | {"token_start": 1}]},
        base | {"_task_hash": 6, "_annotator_id": "bo"},
        base | {"_task_hash": 6, "_annotator_id": "cy", "spans": MARKS, "answer": "reject"},
    ]
    dataset = load(examples)
    assert (list(dataset.tasks), quotes(dataset)) == (["1"], [[("Zorla Quim", "PER")], []])
    assert "Row 3 is 'not accepted': not counted." in dataset.notes


@pytest.mark.parametrize(
    "tags", ["I-PER I-PER B-PER O", "B-PER E-PER S-PER O", "B-PER L-PER U-PER O"]
)
def test_conll_in_any_scheme(tags):
    lines = map("{}\tNN\tB-NP\t{}\r\n".format, ["#Al", "Bo", "Cy", '"'], tags.split())
    sentence = "# a comment\r\n" + "".join(lines) + "\r\n"
    dataset = load(f"-DOCSTART- -X- O O\r\n\r\n{sentence * 2}", "train.txt", "gold")
    assert quotes(dataset) == [[("#Al Bo", "PER"), ("Cy", "PER")]] * 2
    assert any("'column 3' was left out" in note for note in dataset.notes)


COCO_FILE = {
    "images": [{"id": 7, "file_name": "a.jpg", "width": 200, "height": 100}],
    "categories": [{"id": 1, "name": "owl"}],
}


def coco(**annotation):
    own = {"image_id": 7, "category_id": 1, "bbox": [0, 0, 4, 2]} | annotation
    return json.dumps(COCO_FILE | {"annotations": [own]})


def test_what_coco_has_besides_upright_boxes_is_named():
    for more, said in [
        ({"iscrowd": 1}, "marks a crowd"),
        ({"segmentation": [[0, 0, 4, 2]]}, "segmentation of 1"),
        ({"attributes": {"rotation": 90}}, "rotated by 90°"),
    ]:
        dataset = read(io.BytesIO(coco(**more).encode()), expect="gold", kind="boxes")
        assert any(said in note for note in dataset.notes)
    [box] = json.loads(dataset.tasks["a.jpg"].gold)
    assert box == {"x": 1, "y": -1, "width": 2, "height": 4, "label": "owl"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.conll": "Al B-PER\nBo\n"}, "Line 2 is 'Bo'"),
        (
            {"a.json": '{"id": 1, "tokens": ["a", "b"], "ner_tags": ["B-X"]}'},
            "2 tokens, but 1 tags",
        ),
        ({"a.json": '{"id": 1, "tokens": ["a"], "ner_tags": [3]}'}, "'ner_tags' are numbers"),
        ({"a.json": coco(category_id=2)}, "Annotation 1 is of the category '2'"),
        ({"a.json": coco(bbox=[1, 2, 3])}, "no bbox of four numbers"),
        ({"a.json": coco().replace("200", "300"), "a.jpg": photo()}, "drawn on 300 by 100"),
        ({"classes.txt": "owl", "labels/a.txt": "0 .5 .5 .1 .1"}, "has no picture"),
        ({"classes.txt": "owl", "a.txt": "1 .5 .5 .1 .1", "a.jpg": photo()}, "has the class 1"),
        ({"labels/a.txt": "0 50 50 10 10", "images/a.jpg": photo()}, "shares from 0 to 1"),
        (
            {
                "a.json": json.dumps(
                    [{"task": 1, "text": text, "label": MARKS} for text in (TEXT, TEXT[1:])]
                )
            },
            "another text than row 1|different tasks",
        ),
    ],
    ids=range(10),
)
def test_refusals(zipped, files, message):
    with pytest.raises(FormatError, match=message):
        load(zipped(files), expect="gold")


@pytest.mark.parametrize("name", ["huggingface", "doccano", "prodigy", "label-studio"])
def test_spans_come_back_exactly(name):
    tasks = [Marked("a", {"al": MARKS, "bo": []}, TEXT), Marked("b", {"al": []}, "Hi")]
    content, notes = written(name, tasks, SPANS)
    dataset = load(content)
    assert (notes, dataset.tasks["a"].text, dataset.labels.worker) == ([], TEXT, ["al", "bo", "al"])
    assert answers(dataset) == [MARKS, [], []]


def test_seqeval_reads_our_tags_and_an_overlap_is_named():
    tasks = [Marked("a", {"al": [span("Zorla", "ORG"), *MARKS]}, TEXT)]
    content, [note] = written("conll", tasks, SPANS)
    assert "'Zorla' (ORG, from 3 to 8) overlaps another span" in note
    words, tags = zip(*map(str.split, content.decode().strip().split("\n")), strict=True)
    assert words == ("😀", "Zorla", "Quim", "left", "Blip-co", "'s", "北", "京", "office", ".")
    assert get_entities(list(tags)) == [("PER", 1, 2), ("ORG", 4, 4), ("LOC", 6, 7)]
    table = pq.read_table(io.BytesIO(written("huggingface", tasks, SPANS)[0]))
    features = json.loads(table.schema.metadata[b"huggingface"])["info"]["features"]
    [row], names = table.to_pylist(), features["ner_tags"]["feature"]["names"]
    assert (row["tokens"], [names[n] for n in row["ner_tags"]]) == (list(words), list(tags))


def test_a_corpus_keeps_its_own_tokens():
    corpus = "U.S. B-LOC\n's O\n(1996) O\n\n"
    dataset = load(corpus, expect="gold")
    [task] = dataset.tasks.values()
    marked = Marked(task.key, {"al": answers(dataset)[0]}, task.text, task.extra)
    assert written("conll", [marked], SPANS) == (corpus.encode(), [])


@given(st.text("ab .'\n😀\u200d\u0301北א\xa0", min_size=1, max_size=12), st.data())
def test_any_span_survives_tags_or_is_named(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    one = {"start": start, "end": data.draw(st.integers(start + 1, len(text))), "label": "PER"}
    content, notes = written("conll", [Marked("a", {"al": [one]}, text)], SPANS)
    pairs = [line.split(" ") for line in content.decode().split("\n") if line]
    assert "".join(word for word, _ in pairs) == "".join(text.split())
    marked = "".join(word for word, tag in pairs if tag != "O")
    assert marked == "".join(text[start : one["end"]].split())
    assert bool(notes) != bool(marked)


@pytest.mark.parametrize("name", [n for n, one in REGION_FORMATS.items() if "boxes" in one.kinds])
def test_boxes_come_back_with_their_pictures(name, tmp_path):
    picture = Picture(".jpg", lambda: (200, 100), lambda: [photo(orientation=6)])
    tasks = [Marked(key, {"al": own}, picture=picture) for key, own in (("../a", [BOX]), ("A", []))]
    content, notes = written(name, tasks, BOXES, zipped=True)
    dataset = load(content, expect="gold")
    assert (notes, sorted(answers(dataset), key=len)) == ([], [[], [BOX]])
    assert sorted(task.media.name for task in dataset.tasks.values()) == [
        "images/A-1.jpg",
        "images/a.jpg",
    ]
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    if name == "yolo":
        assert yaml.safe_load((tmp_path / "data.yaml").read_text())["names"] == BOXES.choices
        assert list(map(float, (tmp_path / "labels/a.txt").read_text().split())) == [
            1,
            0.25,
            0.25,
            0.3,
            0.3,
        ]
    elif name == "coco":
        theirs = COCO(tmp_path / "annotations.json")
        [box] = theirs.loadAnns(theirs.getAnnIds(catIds=theirs.getCatIds(["no: 1"]), iscrowd=False))
        [image] = theirs.loadImgs(box["image_id"])
        assert (box["bbox"], box["area"], image["width"]) == ([20, 10, 60, 30], 1800, 200)
        assert (tmp_path / "images" / image["file_name"]).exists()


def test_boxes_that_a_format_cannot_hold_are_named():
    linked = Marked("a", {"al": [BOX]}, url="https://example.com/a.png")
    for name in ("coco", "yolo", "label-studio"):
        [note] = written(name, [linked], BOXES)[1]
        assert "picture of task 'a' is not known" in note
    content, [note] = written(
        "yolo", [linked._replace(extra={"image_width": "50", "image_height": "100"})], BOXES
    )
    assert "cut at the edge" in note
    assert zipfile.ZipFile(io.BytesIO(content)).read("labels/a.txt").split()[1] == b"0.70000000"


def test_a_text_that_was_normalised_after_prodigy_marked_it_is_refused():
    marked = Marked("a", {"al": [span("Bo", "PER", "Zoë, Bo")]}, "Zoë, Bo")
    content = written("prodigy", [marked], SPANS)[0].replace(b"\\u00eb", b"e\\u0308")
    with pytest.raises(FormatError, match="has been changed since its spans were marked"):
        load(content)


@pytest.mark.parametrize(("name", "size"), [("JPEG", (1, 2)), ("PNG", (1, 2)), ("WEBP", (2, 1))])
def test_a_turned_picture_has_the_size_that_chromium_shows(name, size):
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (2, 1)).save(file := io.BytesIO(), name, exif=exif)
    assert shown_size(file.getvalue()) == size


def test_label_studios_keys_may_come_in_any_order(studio):
    rows = json.loads((studio / "ner.min.json").read_bytes())
    assert quotes(load([dict(reversed(row.items())) for row in rows])) == quotes(load(rows))


def test_a_box_that_a_program_made_takes_its_pictures_size_from_another():
    value = {"x": 10, "y": 10, "width": 30, "height": 30, "rectanglelabels": ["no: 1"]}
    bare = {"result": [{"from_name": "label", "value": value}]}
    drawn = {"result": [bare["result"][0] | {"original_width": 200, "original_height": 100}]}
    tasks = [
        {"id": key, "data": {"image": f"https://a.invalid/{key}.png"}, "predictions": [bare]}
        for key in "ab"
    ]
    tasks[0]["annotations"] = [drawn | {"completed_by": 1}, bare | {"completed_by": 2}]
    dataset = load(tasks)
    assert answers(dataset) == [[BOX], [BOX]]
    assert [json.loads(said.label) for said in dataset.predictions] == [[BOX]]
    assert any("left out. A box in row 2 needs" in note for note in dataset.notes)
    tasks[1]["annotations"] = [bare | {"completed_by": 1}]
    with pytest.raises(FormatError, match="row 2 needs a number for each of 'original_width'"):
        load(tasks)
