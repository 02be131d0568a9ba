from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.stack.processes import wait_for


@pytest.mark.parametrize("progress", [0.1, 0.4])
def test_an_import_killed_half_way_is_all_or_nothing_and_is_done_again(site, slug, progress):
    site.post("/projects", {"slug": slug, "choices": ["a", "b"]})
    rows = "".join(f"{n // 4},w{n % 4},{'ab'[n // 4 % 2]}\n" for n in range(24_000))
    response = site.api.post(
        f"/projects/{slug}/imports", files={"file": ("big.csv", f"task,worker,label\n{rows}")}
    )
    assert response.status_code == 202

    def status():
        return site.api.get(f"/projects/{slug}/imports/{response.json()['id']}").json()

    wait_for(lambda: status()["progress"] > progress, "the import to begin")
    (site.worker if site.postgres else site.web).stop()
    ours = f"project_id = (SELECT id FROM crowdqa_project WHERE slug = '{slug}')"
    [(committed,)] = site.sql(f"SELECT committed FROM crowdqa_upload WHERE {ours}")
    assert committed or site.sql(f"SELECT count(*) FROM crowdqa_task WHERE {ours}") == [(0,)]
    (site.worker.start if site.postgres else site.start_web)()
    wait_for(lambda: status()["state"] == "done", "the import to be done again")
    site.wait_for_model(slug)
    assert (site.progress(slug)["tasks"], site.progress(slug)["labels"]) == (6000, 24_000)


def test_a_project_moves_from_sqlite_to_postgres(embedded, celery_site, slug, tmp_path):
    embedded.post("/projects", {"slug": slug, "choices": ["oui", "لا"], "price": "0.0125"})
    embedded.post(
        f"/projects/{slug}/tasks",
        [{"id": f"0{n}", "text": 'a,"b"\n', "extra": {"n": str(n)}} for n in range(5)],
    )
    for turn in range(8):
        lease = embedded.post(f"/projects/{slug}/assignments", {"worker": f"simulated {turn % 2}"})
        embedded.api.put(f"/assignments/{lease['id']}/label", json={"label": "لا"})
    embedded.wait_for_model(slug)
    embedded.command("export", slug, "archive", "-o", str(tmp_path / "project.zip"))
    celery_site.command("restore", str(tmp_path / "project.zip"))
    assert celery_site.table(slug, "labels") == embedded.table(slug, "labels")
    assert [row["owed"] for row in celery_site.table(slug, "workers")] == ["0.05", "0.05"]
    for moved, original in zip(celery_site.table(slug), embedded.table(slug), strict=True):
        assert [moved[name] for name in ("task", "label", "labels", "n")] == [
            original[name] for name in ("task", "label", "labels", "n")
        ]
        assert float(moved["confidence"] or 0) == pytest.approx(
            float(original["confidence"] or 0), abs=0.01
        )


def test_a_running_site_delivers_webhooks(site, slug):
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as receiver:
        receiver.timeout = 60
        site.post("/projects", {"slug": slug, "choices": ["a", "b"]})
        site.post(
            f"/projects/{slug}/webhooks", {"url": f"http://127.0.0.1:{receiver.server_port}/"}
        )
        site.post(f"/projects/{slug}/tasks", [{"id": "only", "gold": "a"}])
        receiver.handle_request()
        receiver.handle_request()
    assert [b"tasks.closed" in bodies[0], b"project.finished" in bodies[1]] == [True, True]
