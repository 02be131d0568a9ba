"""Check for clashes with `inference` and `tasks`, the two other packages that crowdqa installs."""

import sys
from importlib.util import find_spec
from pathlib import Path

from django.core.checks import CheckMessage, Error, Warning


def check_inference_package(**_: object) -> list[CheckMessage]:
    origin = _origin("inference")
    if origin and (origin.parent / "engine" / "kernels.py").exists():
        return []
    return [
        Error(
            f"The package `inference` is not crowdqa's: it comes from {origin}.",
            hint="Roboflow's `inference`, or a module of your own, has the same name. "
            "Remove or rename it, then reinstall crowdqa.",
            id="crowdqa.E001",
        )
    ]


def check_tasks_package(**_: object) -> list[CheckMessage]:
    """Warn if crowdqa's `tasks` package hides one of the host project's.

    The opposite does no harm, because crowdqa never imports `tasks`.
    """
    origin = _origin("tasks")
    if not origin or not _is_beside_crowdqa(origin.parent):
        return []
    for folder in (Path(entry, "tasks") for entry in sys.path):
        if any(folder.glob("*.py")) and not _is_beside_crowdqa(folder):
            return [
                Warning(
                    f"`import tasks` finds the standalone site's package, not {folder.resolve()}.",
                    hint="Give yours an __init__.py, and put its parent first on Python's path.",
                    id="crowdqa.W002",
                )
            ]
    return []


def _origin(package: str) -> Path | None:
    spec = find_spec(package)
    return Path(spec.origin) if spec and spec.origin else None


def _is_beside_crowdqa(folder: Path) -> bool:
    return (folder.parent / "crowdqa" / "standalone").is_dir()
