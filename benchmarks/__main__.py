import os
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

# Before NumPy loads: every comparison is on one core.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

NAMES = (
    "defaults",
    "accuracy",
    "constants",
    "speed",
    "aggregate",
    "paper",
    "routing",
    "spammers",
    "visits",
    "qualification",
    "live",
    "load",
    "throughput",
    "batches",
    "label_studio",
    "round_trips",
    "upgrade",
    "scale",
    "files",
    "waits",
    "admin",
    "browser",
    "aptitude",
    "text",
    "learner",
    "learner_live",
    "kinds",
    "regions",
    "trees",
    "sources",
    "sources_simulated",
    "sources_live",
    "errors",
    "certify",
    "claims",
)


def main() -> None:
    parser = ArgumentParser(
        "python -m benchmarks", description="Print the benchmarks' tables as Markdown."
    )
    parser.add_argument("data", type=Path, help="the folder with crowd/, quiz/ and baselines.csv")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)"
    )
    given = parser.parse_args()
    if unknown := set(given.names) - set(NAMES):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    if not (given.data / "crowd").is_dir():
        parser.error(f"{given.data} has no folder crowd/")
    for name in given.names or NAMES:
        print(f"\n## {name}", flush=True)
        import_module(f"benchmarks.{name}").run(given.data)


if __name__ == "__main__":
    main()
