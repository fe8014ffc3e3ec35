"""The one way in which this package compiles a loop."""

from collections.abc import Callable
from typing import TypeVar

import numba

Function = TypeVar("Function", bound=Callable)

# Floats may be reordered and fused, which vectorises sums; infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Function) -> Function:
    """Compile on first call and cache on disk. Never parallel: that kills a forked worker."""
    return numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=_FAST_MATH)(function)


def inlined(function: Function) -> Function:
    """A small helper of compiled loops, copied into each so that it costs no call."""
    return numba.njit(inline="always", error_model="numpy", fastmath=_FAST_MATH)(function)
