"""The wheel, installed where the checkout can't be seen."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


class Installation:
    def __init__(self, folder: Path) -> None:
        self.bin = folder / "venv" / "bin"
        ours = ("PYTHONPATH", "DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL", "CROWDQA_")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        venv.create(folder / "venv", symlinks=True)
        install = ("--python", self.bin / "python", "install", "--no-deps", "--no-index")
        self._pip(*install, self._build(folder))
        [self.packages] = folder.glob("venv/lib/*/site-packages")
        # The dependencies, but not the editable crowdqa: .pth files are not followed from here.
        (self.packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
        self._lend_compiled_kernels()

    def _build(self, folder: Path) -> Path:
        # From a copy of what the image is built from, so that no stale build folder plays a part.
        source = folder / "source"
        source.mkdir()
        for line in (CHECKOUT / ".dockerignore").read_text().splitlines():
            if line.startswith("!") and (path := CHECKOUT / line[1:]).is_dir():
                shutil.copytree(
                    path, source / path.name, ignore=shutil.ignore_patterns("__pycache__")
                )
            elif line.startswith("!"):
                shutil.copy2(path, source)
        self._pip("wheel", "--no-deps", "--wheel-dir", folder, source)
        return next(folder.glob("*.whl"))

    def _pip(self, *arguments: str | Path) -> None:
        subprocess.run([sys.executable, "-m", "pip", *arguments], env=self.environment, check=True)

    def _lend_compiled_kernels(self) -> None:
        """It saves 10 seconds. numba takes a cache whose source has the same size and time."""
        old, new = CHECKOUT / "inference" / "engine", self.packages / "inference" / "engine"
        shutil.copystat(old / "kernels.py", new / "kernels.py")
        for path in old.glob("__pycache__/*.nb?"):
            shutil.copy(path, new / "__pycache__")
