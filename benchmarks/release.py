"""The last release, to be run beside today's code."""

import io
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

COMMIT = "ec100d4"
# The release needs these, and today's code does not.
_ITS_OWN_PACKAGES = ("chardet==7.8.0",)
# An editable install would supply today's module wherever the release has none of that name.
_WITHOUT_EDITABLE = """
import sys
sys.meta_path[:] = [one for one in sys.meta_path if "__editable__" not in one.__module__]
"""


@contextmanager
def checked_out() -> Iterator[Path]:
    """Give a temporary folder with the release's source, to be put on PYTHONPATH.

    The release runs on the dependencies that are installed now.
    """
    archive = subprocess.run(
        ["git", "archive", COMMIT], cwd=Path(__file__).parents[1], check=True, capture_output=True
    )
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        Path(folder, "sitecustomize.py").write_text(_WITHOUT_EDITABLE)
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder]
        subprocess.run([*install, *_ITS_OWN_PACKAGES], check=True)
        yield Path(folder)
