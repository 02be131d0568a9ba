"""An empty SQLite database that is migrated once, because that takes seconds, and then copied."""

import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from .wheel import CHECKOUT

_KEPT = CHECKOUT / ".pytest_cache" / "databases"


def migrated_sqlite() -> Path:
    """Return the database's file. It is made again whenever a migration changes."""
    digest = hashlib.sha256(django.__version__.encode())
    for migration in sorted((CHECKOUT / "crowdqa" / "migrations").glob("*.py")):
        digest.update(migration.name.encode() + migration.read_bytes())
    path = _KEPT / f"{digest.hexdigest()[:16]}.sqlite3"
    _KEPT.mkdir(parents=True, exist_ok=True)
    with (_KEPT / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Other test runs may want it at the same time.
        if not path.exists():
            _make(path)
    return path


def _make(path: Path) -> None:
    with TemporaryDirectory(dir=_KEPT) as folder:
        environment = os.environ | {"CROWDQA_DATA_DIR": folder, "DATABASE_URL": ""}
        migrate = ["-m", "django", "migrate", "--settings=crowdqa.standalone.settings", "-v0"]
        subprocess.run([sys.executable, *migrate], env=environment, cwd=CHECKOUT, check=True)
        Path(folder, "crowdqa.sqlite3").replace(path)
