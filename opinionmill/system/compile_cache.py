"""A disk cache for compiled functions, keyed on everything that is compiled into them.

numba's own key is the function's source file. It misses a change to a helper or a constant in another
file, and then runs stale code. Here the key is a digest of the function's bytecode and, recursively, of
every global that it reads. The folder and the file format are numba's, so NUMBA_CACHE_DIR applies.
"""

import hashlib
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys


class CompileCache(NullCache):
    """One function's cache. Where it cannot be read or written, the function is compiled in memory."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            numba_cache = self._numba_cache(signature, context.codegen())
        except RuntimeError:  # numba found no writable folder
            _warn_uncached()
            return None
        try:
            # `load_overload` would first import all that compiling needs, a third of the time to start.
            rtsys.initialize(context)
            return numba_cache._load_overload(signature, context)
        except Exception:  # a truncated file can raise anything
            with suppress(OSError):
                numba_cache.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            numba_cache = self._numba_cache(signature, result.codegen)
            numba_cache.save_overload(signature, result)
            for file in Path(numba_cache.cache_path).glob(f"{self._name}-*.nb[ic]"):
                if self._code_digest not in file.name:
                    file.unlink(missing_ok=True)
        except RuntimeError, OSError:
            _warn_uncached()

    def _numba_cache(self, signature: Any, codegen: Any) -> FunctionCache:
        """Each signature has its own index, since numba updates an index without a lock."""
        argument_fields = [getattr(each, "fields", None) for each in getattr(signature, "args", signature)]
        target = _digest(str((signature, argument_fields, codegen.magic_tuple(), numba.__version__)))
        stem = f"{self._name}-{self._code_digest}-{target}.{sys.implementation.cache_tag}"
        numba_cache = FunctionCache(self._dispatcher.py_func)
        numba_cache._cache_file = IndexDataCacheFile(numba_cache.cache_path, stem, self._code_digest)
        return numba_cache

    @cached_property
    def _name(self) -> str:
        function = self._dispatcher.py_func
        return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"

    @cached_property
    def _code_digest(self) -> str:
        """Computed at the first call, when the helpers below the function have been defined."""
        package = self._dispatcher.py_func.__module__.partition(".")[0]
        return _digest("\n".join(_describe(self._dispatcher, {package, "opinionmill"}, (), set())))


def _describe(value: Any, packages: set[str], names: tuple[str, ...], seen: set[Any]) -> Iterator[str]:
    """Lines that change whenever `value` would compile differently, and are the same in every process.

    Only the code of `packages` is followed. Of a module, only the attributes in `names` count.
    """

    def each(values: Any, names: tuple[str, ...] = names) -> Iterator[str]:
        for inner in values:
            yield from _describe(inner, packages, names, seen)

    if isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.partition(".")[0] in packages and (value, names) not in seen:
            seen.add((value, names))
            yield from each(vars(value)[name] for name in names if name in vars(value))
    elif hasattr(value, "py_func"):  # compiled or inlined
        yield from each([sorted(value.targetoptions.items()), value.py_func])
    elif hasattr(value, "_defn"):  # an intrinsic
        yield from each([value._defn])
    elif isinstance(value, FunctionType):
        yield f"{value.__module__}.{value.__qualname__}"
        if value.__module__.partition(".")[0] in packages and value not in seen:
            seen.add(value)
            used = tuple(_names(value.__code__))
            read = [value.__globals__[name] for name in used if name in value.__globals__]
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            yield from each([value.__code__, value.__defaults__, cells, read], used)
    elif isinstance(value, type) and value.__module__.partition(".")[0] in packages:
        yield repr((value, getattr(value, "_fields", None)))
        yield from each(member for member in vars(value).values() if isinstance(member, FunctionType))
    elif isinstance(value, CodeType):
        yield repr((value.co_code, value.co_names, value.co_varnames[: value.co_argcount]))
        yield from each(value.co_consts)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()))
    elif isinstance(value, tuple | list):
        yield repr((len(value), getattr(value, "_fields", None)))
        yield from each(value)
    elif isinstance(value, set | frozenset):
        yield repr(sorted(map(repr, value)))
    else:
        yield repr(value)


def _names(code: CodeType) -> Iterator[str]:
    """The global and attribute names of a function and of those nested in it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def _warn_uncached() -> None:
    warnings.warn(
        "Compiled code cannot be saved, so every start will be slow. "
        "Set NUMBA_CACHE_DIR to a writable folder with free space.",
        stacklevel=1,
    )
