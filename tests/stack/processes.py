import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

_Result = TypeVar("_Result")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_for(condition: Callable[[], _Result], what: str, seconds: float = 120) -> _Result:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return result


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A command in a process group of its own, so that its children can be signalled with it."""

    def __init__(self, command: list[str], log: Path, **options: Any) -> None:
        self.command, self.log, self._options = command, log, options
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )

    def wait_until(self, ready: Callable[[], object], seconds: float = 120) -> None:
        def check() -> object:
            if self._child is None or self._child.poll() is not None:
                raise RuntimeError(f"{self.command} ended:\n{self.log.read_text()[-3000:]}")
            return ready()

        wait_for(check, f"{self.command} to be ready", seconds)

    @property
    def pid(self) -> int:
        assert self._child
        return self._child.pid

    def signal(self, number: int) -> None:
        if self._child:
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, number)

    def stop(self, number: int = 9) -> None:
        if self._child:
            self.signal(number)
            self.signal(signal.SIGCONT)
            self._child.wait()
            self._child = None
