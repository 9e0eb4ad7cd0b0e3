"""Products with a block: a C-ordered array of BLOCK columns. BLAS is slow on matrices so thin."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils
from numba.extending import intrinsic

from replication.jit import kernel

BLOCK = 8  # doubles in a cache line, so that a block's row costs what one number would


@intrinsic
def _add_multiple(context: Any, target: Any, to_row: Any, factor: Any, source: Any, from_row: Any) -> Any:
    """target[to_row] += factor * source[from_row] in vector instructions, which Numba misses on so short a row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), BLOCK)

        def row(at: int) -> Any:
            data = context.make_array(signature.args[at])(context, builder, arguments[at]).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[at + 1]])

        factors = ir.Constant(vector, None)
        for lane in range(BLOCK):
            factors = builder.insert_element(factors, arguments[2], ir.IntType(32)(lane))
        product = builder.fmul(factors, builder.load(row(3), align=8), flags=["contract"])
        total = builder.fadd(builder.load(row(0), align=8), product, flags=["contract"])
        builder.store(total, row(0), align=8)

    return types.void(target, types.uint64, types.float64, source, types.uint64), generate


@intrinsic
def _on_stack(context: Any) -> Any:
    """Room for BLOCK × BLOCK zeros that no array can overlap, so the compiler keeps them in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.ArrayType(ir.DoubleType(), BLOCK * BLOCK), zfill=True)
        return builder.bitcast(room, ir.DoubleType().as_pointer())

    return types.CPointer(types.float64)(), generate


@kernel()
def project_out(block: np.ndarray, basis: np.ndarray, weights: np.ndarray) -> None:
    """Take from `block` its part along the orthonormal `basis`, and add that part's coordinates to `weights`."""
    sums, row = carray(_on_stack(), (BLOCK, BLOCK)), carray(_on_stack(), (1, BLOCK))
    for i in range(len(block)):
        for j in range(BLOCK):
            _add_multiple(sums, j, basis[i, j], block, i)
    for i in range(len(block)):
        for lane in range(BLOCK):
            row[0, lane] = 0.0
        for j in range(BLOCK):
            _add_multiple(row, 0, basis[i, j], sums, j)
        _add_multiple(block, i, -1.0, row, 0)
    for j in range(BLOCK):
        _add_multiple(weights, j, 1.0, sums, j)


@kernel()
def gram_product(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    left: np.ndarray,
    shift: np.ndarray,
    block: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    """In one pass over the sparse X, add XᵀZ to `out`, for Z = X·block − left·shift. Returns leftᵀZ."""
    z, along_left = carray(_on_stack(), (1, BLOCK)), np.zeros((1, BLOCK))
    for i in range(len(left)):
        start, stop = np.uint64(indptr[i]), np.uint64(indptr[i + 1])
        for lane in range(BLOCK):
            z[0, lane] = -left[i] * shift[0, lane]
        for at in range(start, stop):
            _add_multiple(z, 0, data[at], block, indices[at])
        for at in range(start, stop):
            _add_multiple(out, indices[at], data[at], z, 0)
        _add_multiple(along_left, 0, left[i], z, 0)
    return along_left


@kernel()
def add_product(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, block: np.ndarray, out: np.ndarray) -> None:
    """Add X·block to `out`, for a sparse X."""
    z = carray(_on_stack(), (1, BLOCK))
    for i in range(len(out)):
        for lane in range(BLOCK):
            z[0, lane] = 0.0
        for at in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            _add_multiple(z, 0, data[at], block, indices[at])
        _add_multiple(out, i, 1.0, z, 0)


@kernel()
def add_transposed_product(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, block: np.ndarray, out: np.ndarray
) -> None:
    """Add Xᵀ·block to `out`, for a sparse X."""
    for i in range(len(block)):
        for at in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            _add_multiple(out, indices[at], data[at], block, i)
