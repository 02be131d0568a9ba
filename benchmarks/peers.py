"""Other tools, run in an environment of their own so that their dependencies stay out of ours."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_HOME = Path(__file__).parents[1] / ".peers"
_PYTHON = _HOME / "bin" / "python"


def run_peer(script: str, packages: Sequence[str], *arguments: object, given: str = "") -> str:
    """Run one of this folder's scripts on `given`, and return the last line that it prints."""
    _install(packages)
    command = list(map(str, (_PYTHON, "-P", Path(__file__).with_name(script), *arguments)))
    return subprocess.check_output(command, input=given, text=True).splitlines()[-1]


def installed_python(package: str) -> Path | None:
    """Return the peers' Python, if an earlier benchmark has installed the package there."""
    return _PYTHON if (_HOME / f"{package}.ready").exists() else None


def _install(packages: Sequence[str]) -> None:
    if not _PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", _HOME], check=True)
    if missing := [name for name in packages if not (_HOME / f"{name}.ready").exists()]:
        subprocess.run([_PYTHON, "-m", "pip", "install", "--quiet", *missing], check=True)
        for name in missing:
            (_HOME / f"{name}.ready").touch()
