"""docker-compose.yml's own commands, changed only as sharing one machine demands."""

import re
import shlex
from pathlib import Path

import yaml

_SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())[
    "services"
]


def environment() -> dict[str, str]:
    """The variables that the file has a default for."""
    given = _SERVICES["web"]["environment"].items()
    return {name: found[1] for name, value in given if (found := re.search(r":-(.*)}$", value))}


def command(service: str, port: int) -> list[str]:
    words = _SERVICES[service]["command"]
    if replicas := _SERVICES[service].get("deploy", {}).get("replicas"):
        # Under one shell, so that a signal reaches them all. Containers would differ in name.
        copies = [f"{words} --hostname celery@{service}{n} &" for n in range(replicas)]
        return ["sh", "-c", " ".join([*copies, "wait"])]
    return _on_loopback(shlex.split(words) if isinstance(words, str) else words, port)


def health_check(service: str, port: int) -> list[str]:
    kind, *words = _SERVICES[service]["healthcheck"]["test"]
    if kind == "CMD-SHELL":
        words = ["sh", "-c", words[0].replace("$$HOSTNAME", f"{service}1")]
    return _on_loopback(words, port)


def _on_loopback(words: list[str], port: int) -> list[str]:
    return [re.sub(r"[\d.]+:8000", f"127.0.0.1:{port}", word) for word in words]
