"""LLVM vector operations for the matrix kernels, since no plain loop compiles to them."""

from collections.abc import Iterable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

CACHE_LINE = 16  # 32-bit words
_INDEX, _WORD = ir.IntType(64), ir.IntType(32)
# The x86 instruction behind `dot_bytes`: the feature that it needs, its name, and the bytes that it takes.
_PMADDUBSW = (("+avx512bw", "avx512.pmaddubs.w.512", 64), ("+avx2", "avx2.pmadd.ub.sw", 32))


class Vectors:
    """Emits code on vectors of `size` 32-bit words. Places in an array are counted in such words."""

    def __init__(self, context: Any, builder: Any, size: int) -> None:
        self._context, self._builder, self._size = context, builder, size
        self.bytes, self.halves, self.words = (
            ir.VectorType(ir.IntType(bits), 32 * size // bits) for bits in (8, 16, 32)
        )
        self.floats = ir.VectorType(ir.FloatType(), size)

    def arrays(self, kinds: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
        """The first arguments of an intrinsic, which are arrays of these numba types."""
        if any(kind.layout != "C" or kind.dtype.bitwidth > 32 for kind in kinds):
            raise TypeError("a matrix kernel needs contiguous arrays of at most 32 bits")
        make = self._context.make_array
        return [
            make(kind)(self._context, self._builder, each)
            for kind, each in zip(kinds, arguments, strict=False)
        ]

    def place(self, *terms: Any) -> Any:
        """`row * length + column`, where the column may be left out."""
        row, length, column = (_INDEX(term) if isinstance(term, int) else term for term in (*terms, 0)[:3])
        return self._builder.add(self._builder.mul(row, length), column)

    def load(self, array: Any, kind: Any, place: Any) -> Any:
        return self._builder.load(self.address(array, kind, place), align=4)

    def store(self, vector: Any, array: Any, place: Any) -> None:
        self._builder.store(vector, self.address(array, vector.type, place), align=4)

    def broadcast(self, array: Any, kind: Any, place: Any) -> Any:
        """One word of an array in every word of a vector."""
        one = self._builder.insert_element(self.words(None), self.load(array, _WORD, place), _WORD(0))
        return self._builder.bitcast(self._lanes([0] * self._size, one), kind)

    def dot_halves(self, left: Any, right: Any) -> Any:
        """Products of signed 16-bit lanes, with neighbours added, in 32 bits."""
        wide = ir.VectorType(_WORD, 2 * self._size)
        return self._add_pairs(
            self._builder.mul(self._builder.sext(left, wide), self._builder.sext(right, wide))
        )

    def dot_bytes(self, unsigned: Any, signed: Any) -> Any:
        """Products of bytes, with neighbours added, in 16 bits. The caller keeps each sum in range."""
        builder, count = self._builder, self.bytes.count
        features = self._context.codegen().magic_tuple()[2].split(",")
        for feature, name, size in _PMADDUBSW:
            if feature in features:
                operand, result = ir.VectorType(ir.IntType(8), size), ir.VectorType(ir.IntType(16), size // 2)
                signature = ir.FunctionType(result, [operand, operand])
                function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.x86.{name}")
                parts = [
                    builder.call(
                        function, [self._lanes(range(at, at + size), each) for each in (unsigned, signed)]
                    )
                    for at in range(0, count, size)
                ]
                return self._lanes(range(count // 2), *parts)
        wide = ir.VectorType(ir.IntType(16), count)
        return self._add_pairs(builder.mul(builder.zext(unsigned, wide), builder.sext(signed, wide)))

    def multiply_add(self, left: Any, right: Any, addend: Any) -> Any:
        """Of vectors of floats. A Python number stands in every lane."""
        left, right, addend = map(self._floats, (left, right, addend))
        flags = ("contract", "nsz")
        return self._builder.fadd(self._builder.fmul(left, right, flags=flags), addend, flags=flags)

    def divide(self, left: Any, right: Any) -> Any:
        return self._builder.fdiv(left, right)

    def clipped(self, vector: Any, limit: float) -> Any:
        for order, bound in (("<", self._floats(limit)), (">", self._floats(-limit))):
            vector = self._builder.select(self._builder.fcmp_ordered(order, vector, bound), vector, bound)
        return vector

    def rounded_halves(self, vector: Any) -> Any:
        """Small floats as the nearest 16-bit integers, which adding 1.5 * 2**23 leaves in their low bits."""
        shifted = self._builder.bitcast(self._builder.fadd(vector, self._floats(1.5 * 2**23)), self.words)
        return self._builder.trunc(shifted, ir.VectorType(ir.IntType(16), self._size))

    def _floats(self, value: Any) -> Any:
        return self.floats([float(value)] * self._size) if isinstance(value, int | float) else value

    def _add_pairs(self, vector: Any) -> Any:
        return self._builder.add(
            *(self._lanes(range(start, vector.type.count, 2), vector) for start in (0, 1))
        )

    def _lanes(self, numbers: Iterable[int], first: Any, second: Any = None) -> Any:
        chosen = list(numbers)
        return self._builder.shuffle_vector(first, second or first, ir.VectorType(_WORD, len(chosen))(chosen))

    def address(self, array: Any, kind: Any, place: Any) -> Any:
        start = self._builder.bitcast(array.data, _WORD.as_pointer())
        return self._builder.bitcast(self._builder.gep(start, [place]), kind.as_pointer())


@intrinsic
def prefetch(_: Any, array: Any, place: Any) -> tuple:
    """Start loading a contiguous array's memory at `place`, which is counted in 32-bit words."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        simd = Vectors(context, builder, 1)
        [data] = simd.arrays([array], arguments)
        address = simd.address(data, ir.IntType(8), arguments[1])
        kind = ir.FunctionType(ir.VoidType(), [address.type, _WORD, _WORD, _WORD])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _WORD(0), _WORD(3), _WORD(1)])  # to read, kept near, as data

    return types.void(array, types.int64), generate
