import json
import zipfile
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from crowdqa.formats import certificate
from crowdqa.models import Project
from crowdqa.models.setting_groups import SHORTHAND
from crowdqa.services.transfer import archives
from tests.site.furnished import aptitude_project, form_project, labelling_project, unpacked
from tests.site.helpers import ask, content, fresh, joined, present_task, results

# Written by the first release, from `labelling_project`. It must always open.
FORMAT_1 = Path(__file__).parents[2] / "archive-format-1.zip"
# The same for the second and third, from `form_project`.
FORMAT_2 = FORMAT_1.with_name("archive-format-2.zip")
FORMAT_3 = FORMAT_1.with_name("archive-format-3.zip")


def test_a_restored_project_is_the_same_project(api, owner, tmp_path):
    used = labelling_project(owner)
    ask(used, "still working")
    original = content(api.get("/projects/p/archive.zip"))
    (tmp_path / "p.zip").write_bytes(original)
    with pytest.raises(CommandError, match="exists already"):
        call_command("crowdqa_restore", tmp_path / "p.zip")
    call_command("crowdqa_restore", tmp_path / "p.zip", "--slug", "copy", "--requester", "owner")
    copy = Project.objects.get(slug="copy")
    assert unpacked(content(api.get("/projects/copy/archive.zip"))) == unpacked(original)
    assert {key: row.label for key, row in results(copy).items()} == {
        key: row.label for key, row in results(used).items()
    }
    assert (copy.ledger.spent, copy.workers.get(name="ann").spent) == (3, 2)
    assert sum(copy.tasks.values_list("taken", flat=True)) == 5


def in_older_shapes(entries):
    """Add the keys under which formats 1 and 2 kept the main question, whose id is 0 in these."""
    main = entries["questions"][0]
    entries["project"][0] |= {name: main[setting] for name, setting in SHORTHAND.items()}
    for row in (*entries["labels"], *entries["former_labels"], *entries["practice"]):
        others = dict(row["answers"])
        row |= {"label": others.pop("0", ""), "other_answers": others or None}
    for row in entries["guidelines"]:
        own = row["questions"].get("0", {})
        row |= {f"choice_{name}": own.get(name, {}) for name in ("descriptions", "examples")}
    for row in entries["tasks"]:
        row |= {"choices": row["choices"].get("0", []), "gold": "", "gold_source": ""}
    for row in [row for row in entries["gold"] if row["question"] == 0]:
        entries["tasks"][row["task"]] |= {"gold": row["cell"], "gold_source": row["source"]}
        entries["gold"].remove(row)
    entries["audits"] = [row for row in entries["samples"] if row["purpose"] == "audit"]
    items = [row | {"auditor": row["reviewer"]} for row in entries["sampled"]]
    audits = len(entries["audits"])
    entries["audited"] = [row | {"audit": row["sample"]} for row in items if row["sample"] < audits]
    entries["frozen"] = [
        row | {"certification": row["sample"] - audits} for row in items if row["sample"] >= audits
    ]
    for row in entries["certifications"]:
        sample = entries["samples"][row["sample"]]
        row |= sample | {"size": sample["population"]}
    return entries


@pytest.mark.parametrize(
    ("path", "rule", "reshape"),
    [
        (FORMAT_1, ("confidence", None), in_older_shapes),
        (FORMAT_2, ("balanced", 30), in_older_shapes),
        (FORMAT_3, ("balanced", 30), dict),
    ],
    ids=[1, 2, 3],
)
def test_a_released_format_opens_whole(path, rule, reshape):
    project = archives.restore(path=path)
    assert (project.stopping, project.wait_minutes) == rule
    again = reshape(unpacked(b"".join(archives.chunks(fresh(project)))))
    for name, rows in unpacked(path.read_bytes()).items():
        for was, now in zip(rows, again[name], strict=True):
            assert was.items() <= now.items()  # Later formats may add keys.


def test_an_older_archive_gives_its_main_question_its_guides_and_text_model(tmp_path):
    guides = {"choice_descriptions": {"no": "Not spam"}, "choice_examples": {"yes": ["Buy!"]}}
    with zipfile.ZipFile(FORMAT_2) as old, zipfile.ZipFile(tmp_path / "f.zip", "w") as edited:
        changed = {name: old.read(name) for name in old.namelist()}
        head = json.loads(changed["project.json"])
        head["settings"] |= {**guides, "text_model": "classifier"}
        changed["project.json"] = json.dumps(head)
        changed["guidelines.jsonl"] = json.dumps({"version": 2, **guides})
        for name, data in changed.items():
            edited.writestr(name, data)
    project = fresh(archives.restore(path=tmp_path / "f.zip"))
    spam = project.form.named("spam")
    assert (spam.descriptions, spam.examples) == tuple(guides.values())
    assert project.guidelines.get().questions["0"]["examples"] == {"yes": ["Buy!"]}
    assert (spam.text_model, project.sources.filter(is_text_model=True).count()) == (
        "classifier",
        1,
    )


@pytest.mark.parametrize("path", [FORMAT_2, FORMAT_3], ids=[2, 3])
def test_a_released_certificate_still_verifies(api, owner, path):
    project = archives.restore(path=path, requester=owner)
    files = f"/projects/f/certifications/{project.certifications.get().pk}/files"
    issued = certificate.read_certificate(content(api.get(f"{files}/certificate.json")))
    rows = certificate.read_export(content(api.get(f"{files}/certified.csv")))
    certificate.verify(issued, rows)
    assert issued.method == "betting-1"


def test_a_released_certification_goes_on_with_its_independent_checks(api, owner, tmp_path):
    names = ("certifications", "frozen", "tasks", "labels", "workers")
    with zipfile.ZipFile(FORMAT_2) as old, zipfile.ZipFile(tmp_path / "f.zip", "w") as edited:
        files = {name: old.read(name).decode("latin-1") for name in old.namelist()}
        read = {name: list(map(json.loads, files[f"{name}.jsonl"].splitlines())) for name in names}
        read["certifications"][0] |= {"state": "under way", "certificate": "", "card": ""}
        decided, own = read["frozen"][:2]
        next(row for row in read["tasks"] if row["id"] == decided["id"])["gold_source"] = "review"
        worker = next(row["worker"] for row in read["labels"] if row["task"] == own["task"])
        own["auditor"] = next(row["name"] for row in read["workers"] if row["number"] == worker)
        files |= {f"{name}.jsonl": "\n".join(map(json.dumps, rows)) for name, rows in read.items()}
        for name, text in files.items():
            edited.writestr(name, text.encode("latin-1"))
    project = archives.restore(path=tmp_path / "f.zip", requester=owner)
    record = api.get(f"/projects/f/certifications/{project.certifications.get().pk}").json()
    assert (record["state"], record["tasks"], record["checked"]) == ("checking", 6, 4)
    waiting = {task["id"] for task in record["next"]} | set(record["for_others"])
    assert decided["id"] in waiting <= {decided["id"], own["id"]}


def test_questions_models_and_certificates_travel(api, server, tmp_path):
    (tmp_path / "f.zip").write_bytes(
        original := b"".join(archives.chunks(form_project(api, server)))
    )
    copy = fresh(archives.restore(path=tmp_path / "f.zip", slug="copy"))
    assert unpacked(b"".join(archives.chunks(copy))) == unpacked(original)


def test_guidelines_practice_and_priorities_travel(api, project, tmp_path):
    api.patch("/projects/p", {"instructions": "New", "choice_examples": {"no": ["Nay"]}})
    api.patch("/projects/p/tasks/0", {"gold": "no", "practice": True, "explanation": "Why"})
    api.patch("/projects/p/tasks/3", {"priority": 2, "video": "https://example.invalid/a.mp4"})
    client = joined(project)
    client.post(present_task(client), {"label": "yes"})
    (tmp_path / "p.zip").write_bytes(original := content(api.get("/projects/p/archive.zip")))
    copy = fresh(archives.restore(path=tmp_path / "p.zip", slug="copy"))
    again = unpacked(b"".join(archives.chunks(copy)))
    assert again == unpacked(original)
    assert (len(again["guidelines"]), len(again["practice"]), again["tasks"][0]["explanation"]) == (
        2,
        1,
        "Why",
    )
    assert ask(copy, "bo").task.video


def test_a_restored_test_keeps_its_scores_and_verdicts(api, owner, tmp_path):
    (tmp_path / "t.zip").write_bytes(b"".join(archives.chunks(aptitude_project(owner))))
    call_command("crowdqa_restore", tmp_path / "t.zip", "--slug", "copy", "--requester", "owner")
    [was], [now] = (api.get(f"/projects/{slug}/scores").json()["results"] for slug in ("t", "copy"))
    assert was["passed"]
    assert now == pytest.approx(was, abs=0.02)


def test_every_setting_travels():
    stays = {"id", "created_at", "qualification", "choice_edits", "former_slugs"}
    stays |= {"questions", "last_question_id"}  # which have an entry of their own
    assert {field.name for field in Project._meta.fields} - stays == set(archives.layout.SETTINGS)


@pytest.mark.parametrize(
    ("entry", "replacement", "message"),
    [
        ("project.json", json.dumps({"format": 99}), "needs a newer crowdqa"),
        ("workers.jsonl", "", "not a whole crowdqa archive"),
        ("labels.jsonl", "{cut off", "not a whole crowdqa archive"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(
    tmp_path, settings, entry, replacement, message
):
    settings.MEDIA_ROOT = tmp_path / "media"
    with zipfile.ZipFile(FORMAT_1) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, replacement if name == entry else good.read(name))
    with pytest.raises(CommandError, match=message):
        call_command("crowdqa_restore", tmp_path / "bad.zip")
    assert not Project.objects.exists()
    assert not list(tmp_path.rglob("*.png"))
