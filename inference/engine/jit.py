"""Decorators that compile the engine's loops with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_Function = TypeVar("_Function", bound=Callable[..., Any])

# These are the fast-math flags, except those that assume there is no infinity, which the priors
# use.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "arcp", "nsz", "afn"},
    "error_model": "numpy",
}


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and cache the compiled code if possible."""
    try:
        return cast(_Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:
        # Neither the package's folder nor the home folder is writable, so each process compiles its
        # own.
        return cast(_Function, njit(nogil=True, **_OPTIONS)(function))


def step(function: _Function) -> _Function:
    """Compile a part of a kernel, which is inlined into each kernel that calls it."""
    return cast(_Function, njit(forceinline=True, **_OPTIONS)(function))
