import random
import time


def test_rte_fed_in_over_time_ends_as_a_cold_fit(site, slug, shared_data, read_rows):
    folder = shared_data / "crowd" / "rte"
    labels = read_rows(folder / "labels.csv")
    random.Random(0).shuffle(labels)
    site.post("/projects", {"slug": slug, "choices": ["0", "1"], "max_labels": 10})
    site.post(
        f"/projects/{slug}/tasks",
        [{"id": r["task"], "text": r["text"]} for r in read_rows(folder / "tasks.csv")],
    )
    for start in range(0, len(labels), 80):
        site.post(f"/projects/{slug}/labels", labels[start : start + 80])
        time.sleep(0.15)
    site.wait_for_model(slug)

    exported = {row["task"]: row for row in site.table(slug)}
    cold = site.cold_fit(folder / "labels.csv")
    right = sum(
        exported[row["task"]]["label"] == row["label"] for row in read_rows(folder / "truth.csv")
    )
    agreed = sum(exported[row["task"]]["label"] == row["label"] for row in cold)
    [(jobs,)] = site.sql(
        f"SELECT fence FROM crowdqa_modelstate JOIN crowdqa_project ON id = project_id "
        f"WHERE slug = '{slug}'"
    )
    print(f"{right} right and {agreed} as the cold fit, of {len(exported)}, after {jobs} jobs")
    assert sum(int(row["labels"]) for row in exported.values()) == 8000
    assert jobs > 10
    assert right >= 0.92 * 800
    assert agreed >= 0.99 * 800
