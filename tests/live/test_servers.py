"""Working with the servers that a site is run on, as they really behave."""

import io
import json
import os
import socket
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from tests.stack.processes import Process, free_port, listening
from tests.stack.servers import find
from tests.stack.site import Site


def test_the_built_in_server_answers_with_1000_connections_open(embedded):
    hold = (
        "import resource, socket, sys, httpx\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))\n"
        f"address = ('127.0.0.1', {embedded.port})\n"
        "held = [socket.create_connection(address, 30) for _ in range(1000)]\n"
        f"httpx.get('{embedded.url}/healthz', timeout=30).raise_for_status()"
    )
    done = subprocess.run([sys.executable, "-c", hold], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_large_body_is_refused_before_it_is_sent(site):
    head = (
        "POST /api/v1/projects HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {site.token}\r\n"
        "Content-Type: application/json\r\nContent-Length: 60000000\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", site.port), 30) as connection:
        connection.sendall(head.encode())
        assert b" 413 " in connection.recv(100)


def test_a_chunked_body_and_the_longest_id_are_taken(site, slug):
    key = "𠮷漢" * 250
    site.post("/projects", {"slug": slug, "choices": ["a", "b"]})
    body = json.dumps([{"id": key}]).encode()
    site.api.post(
        f"/projects/{slug}/tasks",
        content=iter([body[:9], body[9:]]),
        headers={"Content-Type": "application/json"},
    ).raise_for_status()
    changed = site.api.patch(f"/projects/{slug}/tasks/{quote(key)}", json={"gold": "a"})
    assert changed.json()["id"] == key


def test_it_works_behind_pgbouncer_in_transaction_mode(postgres, needs_programs, tmp_path):
    with needs_programs():
        program, site = find("pgbouncer", "pgbouncer"), Site(tmp_path, postgres)
    port, direct = free_port(), site.environment["DATABASE_URL"]
    (tmp_path / "pool.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=crowdqa\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n"
    )
    as_user = ["--user", "nobody"] if os.geteuid() == 0 else []
    pooler = site.process("pooler", [program, *as_user, str(tmp_path / "pool.ini")])
    pooler.start()
    pooler.wait_until(lambda: listening(port))
    site.environment["DATABASE_URL"] = direct.replace(f":{postgres.port}/", f":{port}/")

    def label(name):
        while lease := site.post("/projects/p/assignments", {"worker": name}):
            site.api.put(
                f"/assignments/{lease['id']}/label", json={"label": "a"}
            ).raise_for_status()

    with site, ThreadPoolExecutor(4) as pool:
        site.post("/projects", {"slug": "p", "choices": ["a", "b"], "routing": "fixed"})
        site.post("/projects/p/tasks", [{"id": str(n)} for n in range(25)])
        list(pool.map(label, "abcd"))
        site.wait_for_model("p")
        assert [(row["label"], row["labels"]) for row in site.table("p")] == [("a", "4")] * 25

        renaming = pool.submit(swap_the_choices, site, 20)
        while not renaming.done():
            with site.api.stream("GET", "/projects/p/archive.zip"):
                pass  # abandoned
            archive = zipfile.ZipFile(io.BytesIO(site.api.get("/projects/p/archive.zip").content))
            [question] = json.loads(archive.read("project.json"))["questions"]
            first = question["choices"][0]
            labels = map(json.loads, archive.read("labels.jsonl").splitlines())
            assert [row["answers"] for row in labels] == [{"0": first}] * 100
        renaming.result()


def swap_the_choices(site, times):
    for _ in range(times):
        swap = {"rename_choices": {"a": "b", "b": "a"}}
        site.api.patch("/projects/p", json=swap).raise_for_status()


def test_rediss_checks_the_certificate(needs_programs, tmp_path):
    with needs_programs():
        server, openssl = find("redis-server", "redis-server"), find("openssl", "openssl")
    make = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost"
    names = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([openssl, *make.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    port = free_port()
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no "
    options += "--tls-cert-file cert --tls-key-file key"
    redis = Process([server, *options.split()], tmp_path / "redis.log", cwd=tmp_path)

    def error(url):
        connect = "from tasks import app; app.connection().ensure_connection(max_retries=0)"
        environment = {**os.environ, "REDIS_URL": url, "CROWDQA_DATA_DIR": str(tmp_path)}
        environment["DJANGO_SETTINGS_MODULE"] = "crowdqa.standalone.settings"
        done = subprocess.run([sys.executable, "-c", connect], env=environment, capture_output=True)
        return done.returncode and done.stderr.decode()

    redis.start()
    try:
        redis.wait_until(lambda: listening(port))
        trusting = f"?ssl_ca_certs={tmp_path / 'cert'}"
        assert "CERTIFICATE_VERIFY_FAILED" in error(f"rediss://localhost:{port}")
        assert "mismatch" in error(f"rediss://127.0.0.1:{port}{trusting}")
        assert not error(f"rediss://localhost:{port}{trusting}")
    finally:
        redis.stop()
