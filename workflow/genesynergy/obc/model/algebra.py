"""Small matrices, one for each gene set, written out entry by entry.

A vector is a list of arrays, and a symmetric or triangular matrix a list of the rows of its lower triangle. Sets lie on
the last axis of every entry, so each step is elementwise. The entries may be NumPy's arrays or JAX's.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import isqrt
from operator import add, mul
from typing import Any

Array = Any
Vector = list[Array]
Triangle = list[list[Array]]


def namespace(array: Array) -> Any:
    """`numpy` or `jax.numpy`, whichever the array belongs to."""
    return array.__array_namespace__()


def triangle(size: int, entry: Callable[[int, int], Array]) -> Triangle:
    return [[entry(i, j) for j in range(i + 1)] for i in range(size)]


def unpack(entries: Iterable[Array]) -> Triangle:
    """The rows of a triangle whose entries are given in order."""
    flat = list(entries)
    return triangle(isqrt(2 * len(flat)), lambda i, j: flat[i * (i + 1) // 2 + j])


def diagonal(matrix: Triangle) -> Vector:
    return [row[-1] for row in matrix]


def plus(left: Triangle, right: Triangle) -> Triangle:
    return triangle(len(left), lambda i, j: left[i][j] + right[i][j])


def plus_diagonal(matrix: Triangle, extra: Vector) -> Triangle:
    return [[*row[:-1], row[-1] + value] for row, value in zip(matrix, extra, strict=True)]


def symmetric_row(matrix: Triangle, i: int) -> Vector:
    return [matrix[max(i, j)][min(i, j)] for j in range(len(matrix))]


def submatrix(matrix: Triangle, kept: Sequence[int]) -> Triangle:
    return triangle(len(kept), lambda i, j: matrix[kept[i]][kept[j]])


def dot(left: Iterable[Array], right: Iterable[Array]) -> Array:
    """The inner product, over the length of the shorter vector."""
    return reduce(add, map(mul, left, right))


def cholesky(matrix: Triangle) -> Triangle:
    xp = namespace(matrix[0][0])
    root: Triangle = []
    for row in matrix:
        new = solve_lower(root, row[:-1])
        # Rounding can take the pivot of two all but identical genes below zero.
        pivot = xp.maximum(row[-1] - dot(new, new), 1e-6 * row[-1]) if new else row[-1]
        root.append([*new, xp.sqrt(pivot)])
    return root


def solve_lower(root: Triangle, vector: Vector) -> Vector:
    """L⁻¹ v."""
    solution: Vector = []
    for row, value in zip(root, vector, strict=True):
        solution.append((value - dot(row, solution) if solution else value) / row[-1])
    return solution


def invert_lower(root: Triangle) -> Triangle:
    inverse: Triangle = []
    for i, row in enumerate(root):
        pivot = 1 / row[i]
        inverse.append([-dot(row[j:i], column(inverse, j)) * pivot for j in range(i)] + [pivot])
    return inverse


def column(lower: Triangle, j: int) -> Vector:
    """Column j of a triangular matrix, from its diagonal down."""
    return [row[j] for row in lower[j:]]


def times(lower: Triangle, vector: Vector) -> Vector:
    """L v."""
    return [dot(row, vector) for row in lower]


def transposed_times(lower: Triangle, vector: Vector) -> Vector:
    """Lᵀ v."""
    return [dot(column(lower, j), vector[j:]) for j in range(len(lower))]


def solve(matrix: Triangle, vector: Vector) -> Vector:
    """A⁻¹ v, for a symmetric A."""
    whitening = invert_lower(cholesky(matrix))
    return transposed_times(whitening, times(whitening, vector))


def gram(lower: Triangle) -> Triangle:
    """Lᵀ L. Of an inverted Cholesky factor, that is the inverse of the matrix."""
    return triangle(len(lower), lambda i, j: dot(column(lower, i), column(lower, j)[i - j :]))


def log_determinant(root: Triangle) -> Array:
    """log |L|, which is half the log determinant of L Lᵀ."""
    return namespace(root[0][0]).log(reduce(mul, diagonal(root)))
