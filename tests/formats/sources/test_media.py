import pytest

from crowdqa.formats import FormatError, read
from crowdqa.formats.media import SIGNATURE_BYTES, damage, media_kind
from tests.formats import samples

PNG, WAV = samples.picture("PNG"), samples.wav()


def test_a_zip_of_media_is_tasks(load, zipped):
    files = {"b/1.png": PNG, "a.dat": WAV, "fake.png": "<svg/>", "__MACOSX/._1.png": PNG}
    dataset = load(zipped(files), "tasks")
    found = {key: (task.media.kind, task.media.read()) for key, task in dataset.tasks.items()}
    assert found == {"a.dat": ("audio", WAV), "b/1.png": ("image", PNG)}
    [note] = dataset.notes
    assert "'fake.png'" in note


def test_a_folder_is_read_lazily_and_without_links(tmp_path):
    (tmp_path / "1.png").write_bytes(PNG)
    (tmp_path / "link.png").symlink_to(tmp_path / "1.png")
    [task] = read(tmp_path).tasks.values()
    assert task.media.read() == PNG
    (tmp_path / "1.png").write_text("<html>")
    with pytest.raises(FormatError, match="no longer an image"):
        task.media.read()


@pytest.mark.parametrize("table", ["id,image,gold\nt,1.png,cat\n", "file,gold\n1.png,cat\n"])
def test_a_table_describes_the_media_beside_it(load, zipped, table):
    [task] = load(zipped({"tasks.csv": table, "pets/1.png": PNG}), "tasks").tasks.values()
    assert (task.gold, task.image, task.media.name) == ("cat", "", "pets/1.png")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"../1.png": PNG}, "outside its folder"),
        ({"/1.png": PNG}, "outside its folder"),
        ({"a\\..\\..\\1.png": PNG}, "outside its folder"),
        ({"1.svg": "<svg/>"}, "No table, image or audio"),
        ({"t.csv": "id,image\n1,2.png\n", "1.png": PNG}, "Row 2 names '2.png'"),
        ({"l.csv": "task,worker,label\n1,a,x\n", "g.csv": "task,label\n1,x\n"}, "one at a time"),
    ],
)
def test_refusals(load, zipped, files, message):
    with pytest.raises(FormatError, match=message):
        load(zipped(files), None)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(FormatError, match=r"'gone\.csv' can't be read"):
        read(tmp_path / "gone.csv")


def test_a_zip_on_disk_stays_readable_after_the_study_is_read(tmp_path, zipped):
    (tmp_path / "pets.zip").write_bytes(zipped({"1.png": PNG}))
    assert read(tmp_path / "pets.zip").tasks["1.png"].media.read() == PNG


FILES = {
    **{form: ("image", samples.picture(form)) for form in ("PNG", "JPEG", "GIF", "WEBP", "BMP")},
    "wav": ("audio", WAV),
    "mp3": ("audio", samples.mp3()),
    "ogg": ("audio", samples.ogg()),
    "flac": ("audio", samples.flac()),
    "m4a": ("audio", samples.mp4(b"M4A ")),
    "mp4": ("video", samples.mp4()),
    "webm": ("video", samples.webm()),
}


@pytest.mark.parametrize("form", FILES)
def test_a_file_that_is_cut_short_is_damaged(form):
    kind, data = FILES[form]
    assert (media_kind(data[:SIGNATURE_BYTES]), damage(data)) == (kind, "")
    assert damage(data[: len(data) * 7 // 10]) == "is damaged or cut short"
    assert all(damage(data[:size]) for size in range(40))


@pytest.mark.parametrize(
    "data", [b"<html>", samples.mp4(b"heic"), samples.webm().replace(b"\x84webm", b"\x88matroska")]
)
def test_what_browsers_do_not_show_is_no_media(data):
    assert (media_kind(data), "browsers" in damage(data)) == (None, True)


def test_a_table_names_its_videos(load, zipped):
    dataset = load(zipped({"t.csv": "id,video\n1,a.mp4\n", "a.mp4": samples.mp4()}), None)
    assert (dataset.tasks["1"].media.kind, dataset.tasks["1"].video) == ("video", "")


def test_all_broken_and_missing_files_are_listed_and_can_be_left_out(load, zipped):
    names = ["good.png", "cut.png", "gone.png", "lost.png", "page.png"]
    table = "file,worker,label\n" + "".join(f"{name},a,x\n" for name in names)
    files = {"good.png": PNG, "cut.png": PNG[:99], "page.png": "<html>", "extra.wav": WAV[:99]}
    content = zipped({"labels.csv": table, **files})
    with pytest.raises(FormatError, match=r"(?s)5 of 6 tasks.*--broken-media skip") as refusal:
        load(content)
    assert refusal.value.cause.splitlines()[1:] == [
        "Row 4 names 'gone.png': it is missing.",
        "Row 5 names 'lost.png': it is missing.",
        "Row 6 names 'page.png': it is no image, sound or video that browsers show.",
        "'cut.png', in row 3, is damaged or cut short.",
        "'extra.wav' is damaged or cut short.",
    ]
    [way] = refusal.value.ways.values()
    dataset = load(content, **way)
    assert list(dataset.tasks) == dataset.labels.task == ["good.png"]
    assert "5 of 6 tasks were left out, with their 4 labels" in dataset.notes[-1]


def test_skipping_is_not_offered_if_nothing_would_be_left(load, zipped):
    with pytest.raises(FormatError, match="Every task's file") as refusal:
        load(zipped({"cut.png": PNG[:99]}), None, broken_media="skip")
    assert refusal.value.ways == {}


def test_a_refusal_inside_a_zip_names_the_file_and_keeps_its_ways(load, zipped):
    content = zipped({"t.csv": b"image,text\n1.png,caf\xe9\n", "1.png": PNG})
    with pytest.raises(FormatError, match=r"In 't\.csv': Line 2") as refusal:
        load(content, None)
    way = next(iter(refusal.value.ways.values()))
    assert [task.text for task in load(content, None, **way).tasks.values()] == ["café"]
