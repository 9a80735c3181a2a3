"""The harmonic map of a disk with SciPy alone, to compare with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

# From the two edges at each triangle's first corner: weights on the half-edges (from, to).
Weights = Callable[[NDArray, NDArray], list[tuple[int, int, NDArray]]]


def cotangent(u: NDArray, v: NDArray) -> list[tuple[int, int, NDArray]]:
    half = (u * v).sum(axis=1) / np.linalg.norm(np.cross(u, v), axis=1) / 2
    return [(1, 2, half), (2, 1, half)]


def mean_value(u: NDArray, v: NDArray) -> list[tuple[int, int, NDArray]]:
    a, b = np.linalg.norm(u, axis=1), np.linalg.norm(v, axis=1)
    tangent = np.tan(np.arccos((u * v).sum(axis=1) / (a * b)) / 2)
    return [(0, 1, tangent / a), (0, 2, tangent / b)]


def uniform(u: NDArray, _: NDArray) -> list[tuple[int, int, NDArray]]:
    return [(0, 1, np.ones(len(u)))]


def border_of(triangles: NDArray) -> list[int]:
    starts, ends = (
        triangles.ravel().astype(np.int64),
        np.roll(triangles, -1, axis=1).ravel().astype(np.int64),
    )
    alone = ~np.isin(starts << 32 | ends, ends << 32 | starts)
    following = dict(zip(starts[alone], ends[alone], strict=True))
    border = [min(following)]
    while len(border) < len(following):
        border.append(following[border[-1]])
    return border


@dataclass
class DiskSystem:
    """Places are complex numbers around 0."""

    matrix: sparse.csr_matrix
    load: NDArray
    inner: NDArray
    on_border: NDArray

    def with_inner(self, solution: NDArray) -> NDArray:
        places = self.on_border.copy()
        places[self.inner] = solution
        return places

    def solve(self) -> NDArray:
        return self.with_inner(spsolve(self.matrix.astype(complex), self.load))


def disk_system(points: NDArray, triangles: NDArray, weights: Weights = cotangent) -> DiskSystem:
    pull = sparse.csr_matrix((len(points),) * 2)
    for k in range(3):
        corner = np.roll(triangles, k, axis=1).T
        for start, end, weight in weights(*(points[corner[1:]] - points[corner[0]])):
            pull += sparse.csr_matrix((weight, (corner[start], corner[end])), pull.shape)
    laplacian = (sparse.diags(pull.sum(axis=1).A1) - pull).tocsr()
    border = border_of(triangles)
    steps = np.linalg.norm(points[border] - points[np.roll(border, 1)], axis=1)
    on_border = np.zeros(len(points), complex)
    on_border[border] = 0.5 * np.exp(2j * np.pi * np.cumsum(steps) / steps.sum())
    inner = np.setdiff1d(np.unique(triangles), border)
    return DiskSystem(laplacian[inner][:, inner], -(laplacian @ on_border)[inner], inner, on_border)


def as_complex(uv: NDArray) -> NDArray:
    return (uv.astype(float) - 0.5) @ [1, 1j]


def distance_up_to_a_turn(ours: NDArray, theirs: NDArray) -> float:
    turn = np.vdot(theirs, ours)
    return float(np.abs(ours - theirs * turn / abs(turn)).max())
