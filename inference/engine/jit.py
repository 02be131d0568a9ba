"""Decorators that compile the engine's loops with numba.

numba is imported when a kernel is first called, because it is slow to load and many processes
never fit anything.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from threading import Lock
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    # These are the fast-math flags, except those that assume there is no infinity, which the priors
    # use.
    "fastmath": {"contract", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    # The loops make no arrays and C never calls them. The code for those two things would take a
    # third of the time to compile.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}

_new_steps: list[Callable[..., Any]] = []
_listeners: list[Callable[[], None]] = []
_loading = Lock()


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and cache the compiled code if possible."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return _compiled(function)(*arguments)

    return cast(_Function, call)


def step(function: _Function) -> _Function:
    """Mark a part of a kernel, which is inlined into each kernel that calls it."""
    _new_steps.append(function)
    return function


@contextmanager
def when_compiling(listener: Callable[[], None]) -> Iterator[None]:
    """Within this block, call `listener` once if a kernel is not in the cache, before the wait."""
    _listeners.append(listener)
    try:
        yield
    finally:
        if listener in _listeners:
            _listeners.remove(listener)


@cache
def _compiled(function: Callable[..., Any]) -> Any:
    with _loading:
        from numba import njit
        from numba.extending import register_jitable

        _watch_the_compiler()
        while _new_steps:
            register_jitable(forceinline=True, **_OPTIONS)(_new_steps.pop())
    try:
        return njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:
        # Neither the package's folder nor the home folder is writable, so each process compiles its
        # own.
        return njit(nogil=True, **_OPTIONS)(function)


@cache
def _watch_the_compiler() -> None:
    from numba.core import event

    class Watcher(event.Listener):
        def on_start(self, _: object) -> None:
            while _listeners:
                _listeners.pop()()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Watcher())  # type: ignore[no-untyped-call]
