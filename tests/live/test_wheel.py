"""The wheel on its own, away from the checkout."""

import re
import subprocess

import httpx

from tests.stack.processes import Process
from tests.stack.wheel import CHECKOUT


def files(root):
    paths = (
        path for name in ("crowdqa", "inference", "tasks") for path in (root / name).rglob("*")
    )
    return {p.relative_to(root) for p in paths if p.is_file() and "__pycache__" not in p.parts}


def test_the_wheel_holds_every_file_and_is_what_gets_imported(installed, tmp_path):
    assert files(installed.packages) == files(CHECKOUT)
    where = [installed.bin / "python", "-c", "import crowdqa; print(crowdqa.__file__)"]
    found = subprocess.check_output(where, env=installed.environment, cwd=tmp_path, text=True)
    assert found.startswith(str(installed.packages))


def test_its_templates_and_static_files_hide_none_of_a_hosts(installed):
    for folder in ("templates", "static", "templatetags"):
        root = installed.packages / "crowdqa" / folder
        names = [str(path.relative_to(root)) for path in root.rglob("*.*")]
        own = ("crowdqa", "admin/crowdqa/", "__")
        assert [name for name in names if not name.startswith(own)] == []


def test_aggregate(installed, tmp_path):
    (tmp_path / "in.csv").write_text("task,worker,label\n1,a,x\n1,b,x\n1,c,y\n2,a,y\n2,b,y\n")
    command = [installed.bin / "crowdqa", "aggregate", "in.csv"]
    table = subprocess.check_output(command, env=installed.environment, cwd=tmp_path, text=True)
    assert [line[:3] for line in table.splitlines()[1:]] == ["1,x", "2,y"]


def test_demo(installed, tmp_path):
    demo = Process(
        [str(installed.bin / "crowdqa"), "demo", "--port", "0"],
        tmp_path / "log",
        env={**installed.environment, "TMPDIR": str(tmp_path)},
        cwd=tmp_path,
    )
    demo.start()
    try:
        demo.wait_until(lambda: "Ctrl-C" in demo.log.read_text())
        links = re.findall(r"^(?:Label|Watch|API): +(\S+)", demo.log.read_text(), re.MULTILINE)
        assert len(links) == 3
        for link in links:
            page = httpx.get(link, follow_redirects=True, timeout=60).raise_for_status()
            assets = re.findall(r'(?:href|src)="([^"]+\.(?:css|js|svg))"', page.text)
            assert assets
            for asset in assets:
                httpx.get(page.url.join(asset), timeout=60).raise_for_status()
    finally:
        demo.stop()
