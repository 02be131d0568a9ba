"""A callback that slow work calls to show that it is alive. It may raise to stop the work."""

from collections.abc import Callable
from typing import TypeAlias

Heartbeat: TypeAlias = Callable[[], None]


def no_heartbeat() -> None:
    pass
