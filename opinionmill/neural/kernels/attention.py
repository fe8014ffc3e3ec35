"""Self-attention and layer normalisation over sequences laid end to end, with their backward passes."""

import numpy as np

from opinionmill.system.compiled import compiled, inlined

HEAD_WIDTH = 64
_SCALE = np.float32(HEAD_WIDTH**-0.5)


@inlined
def _dot(left: np.ndarray, row: int, right: np.ndarray, other: int) -> np.float32:
    total = np.float32(0)
    for unit in range(HEAD_WIDTH):
        total += left[np.uint64(row), unit] * right[np.uint64(other), unit]
    return total


@inlined
def _add_scaled(target: np.ndarray, row: int, factor: np.float32, source: np.ndarray, other: int) -> None:
    for unit in range(HEAD_WIDTH):
        target[np.uint64(row), unit] += factor * source[np.uint64(other), unit]


@inlined
def _softmax_row(
    parts: np.ndarray, query: int, key: int, stride: int, count: int, shares: np.ndarray
) -> None:
    """One query's attention to `count` keys, which are `stride` rows apart."""
    top = np.float32(-np.inf)
    for other in range(count):
        shares[other] = _SCALE * _dot(parts, query, parts, key + other * stride)
        top = max(top, shares[other])
    total = np.float32(0)
    for other in range(count):
        shares[other] = np.exp(shares[other] - top)
        total += shares[other]
    for other in range(count):
        shares[other] /= total


@compiled
def attend(projected: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Each row of `projected` is a piece's queries, then its keys, then its values."""
    stride = projected.shape[1] // HEAD_WIDTH
    heads, parts = stride // 3, projected.reshape(-1, HEAD_WIDTH)
    mixed = np.zeros((len(projected) * heads, HEAD_WIDTH), np.float32)
    shares = np.empty(np.max(bounds[1:] - bounds[:-1]), np.float32)
    for sequence in range(len(bounds) - 1):
        first, count = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        for head in range(heads):
            key = first * stride + heads + head
            for piece in range(first, first + count):
                _softmax_row(parts, piece * stride + head, key, stride, count, shares)
                for other in range(count):
                    _add_scaled(
                        mixed, piece * heads + head, shares[other], parts, key + heads + other * stride
                    )
    return mixed.reshape(len(projected), -1)


@compiled
def attend_backward(projected: np.ndarray, bounds: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    stride = projected.shape[1] // HEAD_WIDTH
    heads, parts, at_mixed = stride // 3, projected.reshape(-1, HEAD_WIDTH), gradient.reshape(-1, HEAD_WIDTH)
    at_parts = np.zeros_like(parts)
    longest = np.max(bounds[1:] - bounds[:-1])
    shares, at_shares = np.empty(longest, np.float32), np.empty(longest, np.float32)
    for sequence in range(len(bounds) - 1):
        first, count = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        for head in range(heads):
            key = first * stride + heads + head
            for piece in range(first, first + count):
                query, output, mean = piece * stride + head, piece * heads + head, np.float32(0)
                _softmax_row(parts, query, key, stride, count, shares)
                for other in range(count):
                    value = key + heads + other * stride
                    at_shares[other] = _dot(at_mixed, output, parts, value)
                    mean += shares[other] * at_shares[other]
                    _add_scaled(at_parts, value, shares[other], at_mixed, output)
                for other in range(count):
                    slope = _SCALE * shares[other] * (at_shares[other] - mean)
                    _add_scaled(at_parts, query, slope, parts, key + other * stride)
                    _add_scaled(at_parts, key + other * stride, slope, parts, query)
    return at_parts.reshape(projected.shape)


@compiled
def add_and_normalise(
    values: np.ndarray, residual: np.ndarray, gain: np.ndarray, bias: np.ndarray, epsilon: float
) -> tuple[np.ndarray, np.ndarray]:
    """The layer norm of `values + residual`, and each row's 1 / deviation. `values` gets the z-scores."""
    outputs, scales = np.empty_like(values), np.empty(len(values), np.float32)
    width = values.shape[1]
    for row in range(len(values)):
        line, mean, variance = values[row], np.float32(0), np.float32(0)
        for unit in range(width):
            line[unit] += residual[row, unit]
            mean += line[unit]
        mean /= np.float32(width)
        for unit in range(width):
            variance += (line[unit] - mean) * (line[unit] - mean)
        scale = scales[row] = np.float32(1 / np.sqrt(variance / width + epsilon))
        for unit in range(width):
            line[unit] = (line[unit] - mean) * scale
            outputs[row, unit] = line[unit] * gain[unit] + bias[unit]
    return outputs, scales


@compiled
def normalise_backward(
    scores: np.ndarray, scales: np.ndarray, gain: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    found, width = np.empty_like(gradient), gradient.shape[1]
    for row in range(len(gradient)):
        mean, along = np.float32(0), np.float32(0)
        for unit in range(width):
            mean += gradient[row, unit] * gain[unit]
            along += gradient[row, unit] * gain[unit] * scores[row, unit]
        mean, along, scale = mean / np.float32(width), along / np.float32(width), scales[row]
        for unit in range(width):
            found[row, unit] = scale * (gradient[row, unit] * gain[unit] - mean - scores[row, unit] * along)
    return found
