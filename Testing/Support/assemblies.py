"""Parts to clash, and their distances by brute force."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bridge import polydata
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from vtkmodules.vtkCommonDataModel import vtkCompositeDataSet, vtkMultiBlockDataSet

Corners = NDArray  # [triangle, corner, axis]


def hull(points: NDArray) -> Corners:
    """Wound at random."""
    return points[ConvexHull(points).simplices]


def brick(lower: Sequence[float], upper: Sequence[float]) -> Corners:
    return hull(np.where(np.indices((2, 2, 2)).reshape(3, -1).T, upper, lower).astype(float))


def ball(count: int, radius: float = 1, centre: Any = 0) -> Corners:
    """2 count - 4 triangles, on a Fibonacci spiral."""
    height, angle = 1 - (2 * np.arange(count) + 1) / count, np.pi * (3 - 5**0.5) * np.arange(count)
    around = np.sqrt(1 - height**2)
    points = np.column_stack([around * np.cos(angle), around * np.sin(angle), height])
    return radius * hull(points) + centre


def lathe(profile: Sequence[tuple[float, float]], sides: int) -> Corners:
    """Turns a line of radii and heights about z. Where it meets the axis there is a fan."""
    angles = 2 * np.pi * np.arange(sides) / sides
    rings = np.array(
        [
            np.column_stack([r * np.cos(angles), r * np.sin(angles), z + 0 * angles])
            for r, z in profile
        ]
    )
    on = np.roll(rings, -1, axis=1)
    bands = []
    for k in range(len(profile) - 1):
        if profile[k][0] > 0:
            bands.append(np.stack([rings[k], on[k], on[k + 1]], axis=1))
        if profile[k + 1][0] > 0:
            bands.append(np.stack([rings[k], on[k + 1], rings[k + 1]], axis=1))
    return np.concatenate(bands)


def quartered(corners: Corners, times: int = 1) -> Corners:
    for _ in range(times):
        six = np.concatenate([corners, (corners + np.roll(corners, -1, axis=1)) / 2], axis=1)
        corners = six[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3, 3)
    return corners


def turned(corners: Corners, seed: int) -> Corners:
    """Equal corners stay equal."""
    matrix = Rotation.random(random_state=seed).as_matrix()
    x, y, z = (corners[..., axis, None] * matrix[:, axis] for axis in range(3))
    return x + y + z


def loose(corners: Corners) -> Any:
    """With three points of its own for each triangle, as in an STL file."""
    return polydata(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))


def multiblock(parts: Any) -> Any:
    """Of a list, or of a dictionary with names, which may be nested."""
    blocks = vtkMultiBlockDataSet()
    for index, each in enumerate(parts):
        part = parts[each] if isinstance(parts, dict) else each
        if isinstance(part, np.ndarray):
            part = loose(part)
        blocks.SetBlock(index, multiblock(part) if isinstance(part, dict | list) else part)
        if isinstance(parts, dict):
            blocks.GetMetaData(index).Set(vtkCompositeDataSet.NAME(), each)
    return blocks


def rows_of(table: Any) -> list[dict[str, Any]]:
    columns = [table.GetColumn(i) for i in range(table.GetNumberOfColumns())]
    return [
        {
            each.GetName(): each.GetValue(row)
            if each.GetNumberOfComponents() == 1
            else each.GetTuple(row)
            for each in columns
        }
        for row in range(table.GetNumberOfRows())
    ]


def dot(a: NDArray, b: NDArray) -> NDArray:
    return np.einsum("...k,...k", a, b)


def point_distances(points: NDArray, corners: Corners) -> NDArray:
    """[point, triangle]"""
    edges, offsets = np.roll(corners, -1, axis=1) - corners, points[:, None, None] - corners
    along = np.clip(dot(offsets, edges) / dot(edges, edges), 0, 1)
    to_edges = np.linalg.norm(offsets - along[..., None] * edges, axis=-1).min(axis=-1)
    normals = np.cross(edges[:, 0], edges[:, 1])
    normals /= np.linalg.norm(normals, axis=1)[:, None]
    above = (dot(offsets, np.cross(normals[:, None], edges)) > 0).all(axis=-1)
    return np.where(above, abs(dot(offsets[:, :, 0], normals)), to_edges)


def triangle_distances(a: Corners, b: Corners) -> NDArray:
    """[of a, of b], for triangles that do not meet: from corners, or across edges."""
    ends = np.minimum(
        point_distances(a.reshape(-1, 3), b).reshape(len(a), 3, -1).min(axis=1),
        point_distances(b.reshape(-1, 3), a).reshape(len(b), 3, -1).min(axis=1).T,
    )
    u, v = ((np.roll(each, -1, axis=1) - each).reshape(-1, 3) for each in (a, b))
    between, normals = b.reshape(-1, 3) - a.reshape(-1, 1, 3), np.cross(u[:, None], v)
    with np.errstate(all="ignore"):
        s, t = (dot(np.cross(between, w), normals) / dot(normals, normals) for w in (v, u[:, None]))
        across = np.linalg.norm(between + t[..., None] * v - s[..., None] * u[:, None], axis=-1)
    across[~((s > 0) & (s < 1) & (t > 0) & (t < 1))] = np.inf
    return np.minimum(ends, across.reshape(len(a), 3, len(b), 3).min(axis=(1, 3)))


def packed_parts(side: int, points: int, seed: int = 1) -> list[Corners]:
    """Lumpy bodies in a jittered lattice: most are apart, and some neighbours cross."""
    random, sphere = np.random.default_rng(seed), ball(points)
    parts = []
    for index, place in enumerate(np.indices((side,) * 3).reshape(3, -1).T):
        waves = np.sin(sphere * random.uniform(2, 5, 3) + random.uniform(0, 6, 3))
        body = (
            sphere * (1 + 0.15 * waves.prod(axis=-1, keepdims=True)) * random.uniform(0.4, 0.52, 3)
        )
        parts.append(turned(body, index) + place + random.uniform(-0.06, 0.06, 3))
    return parts
