"""How often what the product states is true, over many simulations of the cases that mislead it.

Each case is a module named `claims_...`, with a function `run` that takes the data's folder.
"""

from importlib import import_module
from pathlib import Path


def run(data: Path) -> None:
    for path in sorted(Path(__file__).parent.glob("claims_*.py")):
        print(f"\n### {path.stem.removeprefix('claims_')}", flush=True)
        import_module(f"benchmarks.{path.stem}").run(data)
