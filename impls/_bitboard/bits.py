"""Operations on words of cells."""

from collections.abc import Callable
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

# For a function that only compiled code calls. It compiles sooner without a way in from Python.
inner = jit(no_cpython_wrapper=True, no_cfunc_wrapper=True)
GAVE_UP = -2  # a search's answer if the board does not suit it
_BYTE, _INDEX, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


@inner
def bit(cell: int | u) -> u:
    return u(1) << (u(cell) & u(63))


# Three shift-and-or steps spread a frontier over all six faces.
@inner
def up(bits: u) -> u:
    bits |= bits << u(1)
    bits |= bits << u(2)
    return (bits | bits << u(2)) << u(1)


@inner
def down(bits: u) -> u:
    bits |= bits >> u(1)
    bits |= bits >> u(2)
    return (bits | bits >> u(2)) >> u(1)


@inner
def roll_back(low: u, high: u, into_low: u, into_high: u) -> tuple[u, u]:
    """Add to a two-word set the cells that can roll onto one of `into`."""
    return low | down(into_low) | down(into_high << u(6)) << u(58), high | down(into_high)


def _intrinsic(plain: Callable[..., Any]) -> Callable[[Any], Any]:
    """`plain` does the same when numba's compiler is off, as it is for `profile`."""
    if numba.config.DISABLE_JIT:
        return lambda _: plain
    decorate: Callable[[Any], Any] = intrinsic(prefer_literal=True)
    return decorate


def _members(cells: Numbers, low: u, high: u) -> u:
    bits = np.unpackbits(np.array([low, high]).view(np.uint8), bitorder="little")
    return u(np.packbits(np.isin(cells, np.flatnonzero(bits)), bitorder="little").view(u)[0])


@_intrinsic(lambda bits: u((int(bits) & -int(bits)).bit_length() - 1))
def lowest(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set. There must be one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return numba.uint64(numba.uint64), emit


@_intrinsic(lambda end, first, low, high: _members(end[first:][:64], low, high))
def leading(_: Any, end: Any, first: Any, low: Any, high: Any) -> Any:
    """Bit i says whether cell `end[first + i]` is in the set (low, high), for i from 0 to 63."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _look_up(context, builder, signature, arguments, lambda cells, _: cells)

    return numba.uint64(end, first, low, high), emit


@_intrinsic(
    lambda by, first, low, high, at: _members(by[first:][:64] + at + np.arange(64), low, high)
)
def leading_by(_: Any, length: Any, first: Any, low: Any, high: Any, place: Any) -> Any:
    """The same of cell `place + i + length[first + i]`, which may lie outside the two words."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def cells(lengths: Any, part: range) -> Any:
            return builder.add(lengths, lengths.type([place.literal_value + at for at in part]))

        return _look_up(context, builder, signature, arguments, cells)

    return numba.uint64(length, first, low, high, place), emit


@_intrinsic(lambda: np.empty(128, np.uint8))
def on_the_stack(_: Any) -> Any:
    """An array of 128 bytes. To allocate them would take as long as a small search."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, one = context.make_array(signature.return_type)(context, builder), _WORD(1)
        data = cgutils.alloca_once(builder, _BYTE, size=128)
        context.populate_array(
            table, data=data, shape=[_WORD(128)], strides=[one], itemsize=one, meminfo=None
        )
        return table._getvalue()

    return numba.core.typing.signature(numba.uint8[::1]), emit


def _look_up(
    context: Any,
    builder: Any,
    signature: Any,
    arguments: Any,
    cells_of: Callable[[Any, range], Any],
) -> Any:
    """Test 64 cells against a set, as many at once as a vector holds.

    `cells_of` turns a vector of the table's bytes, and their places, into cells.
    """
    features = context.codegen().magic_tuple()[2].split(",")
    # The processors that had AVX-512 before VBMI slow their clocks for it.
    width = 64 if "+avx512vbmi" in features else 32
    vector = ir.VectorType(_BYTE, width)

    def shuffle(table: Any, keys: Any) -> Any:
        """table[key % 16], or 0 for a negative key. The table repeats every 16 bytes."""
        if "+avx2" in features:
            name = {32: "llvm.x86.avx2.pshuf.b", 64: "llvm.x86.avx512.pshuf.b.512"}[width]
            kind = ir.FunctionType(vector, [vector, vector])
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, name), [table, keys]
            )
        values = vector(None)
        for at in map(_INDEX, range(width)):
            key = builder.and_(builder.extract_element(keys, at), _BYTE(15))
            values = builder.insert_element(values, builder.extract_element(table, key), at)
        return builder.select(builder.icmp_signed("<", keys, vector(None)), vector(None), values)

    table, first, low, high = arguments[:4]
    data = builder.gep(context.make_array(signature.args[0])(context, builder, table).data, [first])
    words = ir.VectorType(_WORD, width // 8)(None)
    for at, word in enumerate([low, high] * (width // 16)):
        words = builder.insert_element(words, word, _INDEX(at))
    found = _WORD(0)
    for at in range(0, 64, width):
        place = builder.bitcast(builder.gep(data, [_INDEX(at)]), vector.as_pointer())
        cells = cells_of(builder.load(place, align=1), range(at, at + width))
        byte = shuffle(builder.bitcast(words, vector), builder.lshr(cells, vector([3] * width)))
        bit = shuffle(vector([1 << each % 8 for each in range(width)]), cells)
        flags = builder.icmp_unsigned("!=", builder.and_(byte, bit), vector(None))
        mask = builder.zext(builder.bitcast(flags, ir.IntType(width)), _WORD)
        found = builder.or_(found, builder.shl(mask, _WORD(at)))
    return found
