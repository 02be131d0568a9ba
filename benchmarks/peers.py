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


def program(name: str, package: str) -> Path:
    """Return a peer's program. It gets an environment to itself, since it pins its dependencies."""
    _install([package], _HOME / name)
    return _HOME / name / "bin" / name


def _install(packages: Sequence[str], home: Path = _HOME) -> None:
    if not (python := home / "bin" / "python").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
    if missing := [name for name in packages if not (home / f"{name}.ready").exists()]:
        subprocess.run([python, "-m", "pip", "install", "--quiet", *missing], check=True)
        for name in missing:
            (home / f"{name}.ready").touch()
