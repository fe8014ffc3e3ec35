"""The decorators that compile a function with numba."""

from collections.abc import Callable

import numba

from opinionmill.system.compile_cache import CompileCache

# Floats may be reordered and fused, which vectorises sums; infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled[Function: Callable](function: Function) -> Function:
    """Compile on first call and cache on disk. Never parallel: numba's threads do not survive a fork.

    Each compiled caller gets its own copy (`forceinline`). A shared one would be whichever copy was loaded
    first, and copies order their sums differently, so results would depend on the state of the cache.
    A function that calls numpy's reductions (`max`, `argmax`, `any`) imports SciPy when it is loaded.
    """
    dispatcher = numba.njit(nogil=True, forceinline=True, error_model="numpy", fastmath=_FAST_MATH)(function)
    dispatcher._cache = CompileCache(dispatcher)  # what `cache=True` would set
    return dispatcher


def inlined[Function: Callable](function: Function) -> Function:
    """A small helper of compiled functions, copied into each caller."""
    return numba.njit(inline="always", error_model="numpy", fastmath=_FAST_MATH)(function)
