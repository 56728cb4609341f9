"""Operations on words of cells."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import uint64 as u  # mixed with a plain int, a uint64 would turn signed or float
from numpy.typing import NDArray

from generators.jit import jit

Jumps = NDArray[np.int32]
Answers = NDArray[np.int32]
Numbers = NDArray[np.int64]
Table = NDArray[np.uint8]
Words = NDArray[np.uint64]


@jit()
def bit(cell: int | u) -> u:
    return u(1) << (u(cell) & u(63))


# Three shift-and-or steps spread a frontier over all six faces.
@jit()
def up(bits: u) -> u:
    bits |= bits << u(1)
    bits |= bits << u(2)
    return (bits | bits << u(2)) << u(1)


@jit()
def down(bits: u) -> u:
    bits |= bits >> u(1)
    bits |= bits >> u(2)
    return (bits | bits >> u(2)) >> u(1)


@intrinsic  # type: ignore[untyped-decorator]
def lowest(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set. There must be one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return numba.uint64(numba.uint64), emit


@intrinsic  # type: ignore[untyped-decorator]
def leading(_: Any, end: Any, first: Any, low: Any, high: Any) -> Any:
    """Bit i says whether cell `end[first + i]` is in the set (low, high), for i from 0 to 31."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        byte, index = ir.IntType(8), ir.IntType(32)
        vector = ir.VectorType(byte, 32)

        def look_up(table: Any, keys: Any) -> Any:
            """table[key % 16] for each key. The table is given twice over, as AVX2 wants it."""
            if "+avx2" in context.codegen().magic_tuple()[2]:
                kind, name = ir.FunctionType(vector, [vector, vector]), "llvm.x86.avx2.pshuf.b"
                shuffle = cgutils.get_or_insert_function(builder.module, kind, name)
                return builder.call(shuffle, [table, keys])
            values = vector(None)
            for at in map(index, range(32)):
                key = builder.and_(builder.extract_element(keys, at), byte(15))
                values = builder.insert_element(values, builder.extract_element(table, key), at)
            return values

        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        cells = builder.load(place, align=1)
        words = ir.VectorType(ir.IntType(64), 4)(None)
        for at in range(4):
            words = builder.insert_element(words, arguments[2 + at % 2], index(at))
        held = look_up(builder.bitcast(words, vector), builder.lshr(cells, vector([3] * 32)))
        bit = look_up(vector([1 << at % 8 for at in range(32)]), cells)
        inside = builder.icmp_unsigned("==", builder.and_(held, bit), bit)
        return builder.zext(builder.bitcast(inside, index), ir.IntType(64))

    return numba.uint64(end, first, low, high), emit
