"""The `.mill` container: a JSON header and raw arrays, under one checksum. Nothing in it is code.

magic (8 bytes) | format version (uint32) | header size (uint32) | SHA-256 of the rest | header | arrays
"""

import hashlib
import math
import struct
from typing import Any

import numpy as np
import orjson

from opinionmill.errors import ModelFileError
from opinionmill.system.overwriting import MODEL_MAGIC

FORMAT_VERSION = 3
_PREFIX = struct.Struct("<8sII32s")
_ALIGNMENT = 16
_TYPES = frozenset({"|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8"})


def pack(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> bytes:
    """The same header and arrays always give the same bytes."""
    names = sorted(arrays)
    index = [(name, arrays[name].dtype.str, arrays[name].shape) for name in names]
    head = _padded(orjson.dumps({**header, "arrays": index}, option=orjson.OPT_SORT_KEYS), b" ")
    body = b"".join([head, *(_padded(arrays[name].tobytes(), b"\0") for name in names)])
    return _PREFIX.pack(MODEL_MAGIC, FORMAT_VERSION, len(head), hashlib.sha256(body).digest()) + body


def unpack(data: bytes, source: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header with its `format`, and read-only arrays over `data`. `source` names the file in errors."""
    if len(data) < _PREFIX.size or not data.startswith(MODEL_MAGIC):
        raise ModelFileError(f"{source} is not an opinionmill model.")
    _, version, head_size, checksum = _PREFIX.unpack_from(data)
    if version > FORMAT_VERSION:
        raise ModelFileError(
            f"{source} has model format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade opinionmill."
        )
    body = memoryview(data)[_PREFIX.size :]
    if hashlib.sha256(body).digest() != checksum:
        raise ModelFileError(f"{source} is damaged or incomplete: its checksum does not match.")
    try:
        header = orjson.loads(body[:head_size])
        arrays, offset = {}, head_size
        for name, dtype, shape in header.pop("arrays"):
            if dtype not in _TYPES or min(shape, default=0) < 0:
                raise ValueError(f"array {name!r} has type {dtype!r} and shape {shape}")
            arrays[name] = np.frombuffer(body, dtype, math.prod(shape), offset).reshape(shape)
            offset += arrays[name].nbytes + -arrays[name].nbytes % _ALIGNMENT
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise ModelFileError(f"{source} is damaged: {error}") from error
    return {**header, "format": version}, arrays


def under(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % _ALIGNMENT)
