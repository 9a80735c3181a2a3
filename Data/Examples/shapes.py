"""Synthetic volumes and surfaces with known answers, as numpy arrays. Volumes are [z, y, x]."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]


def coordinates(size: Sequence[int], spacing: Sequence[float] = (1, 1, 1)) -> list[Floats]:
    """x, y and z of each sample, measured from the middle of the grid, ready to broadcast."""
    axes = [
        ((np.arange(n) - (n - 1) / 2) * h).astype(np.float32)
        for n, h in zip(size, spacing, strict=True)
    ]
    return [axes[0][None, None, :], axes[1][None, :, None], axes[2][:, None, None]]


def profile(distance: Floats, sigma: float) -> Floats:
    return np.exp(-0.5 * (distance / sigma) ** 2).astype(np.float32)


def torus_in_shell(size: int, width: float = 2.0) -> Floats:
    """A circle of radius 0.2 size inside a sphere of radius 0.4 size, with Gaussian profiles."""
    x, y, z = coordinates([size] * 3)
    to_circle = np.hypot(np.hypot(x, y) - 0.2 * size, z)
    to_sphere = np.sqrt(x * x + y * y + z * z) - 0.4 * size
    return profile(to_circle, width) + profile(to_sphere, width)


def distance_to_polyline(xyz: Sequence[Floats], points: Floats) -> Floats:
    x, y, z = xyz
    nearest = np.full(np.broadcast(x, y, z).shape, np.inf, np.float32)
    for start, end in pairwise(points):
        way = end - start
        offset = [x - start[0], y - start[1], z - start[2]]
        along = np.clip(sum(o * w for o, w in zip(offset, way, strict=True)) / (way @ way), 0, 1)
        squared = sum((o - along * w) ** 2 for o, w in zip(offset, way, strict=True))
        nearest = np.minimum(nearest, squared)
    return np.sqrt(nearest)


def plate_with_rods(size: int = 96) -> Floats:
    """A wavy plate from which a forked rod grows, beside a helix."""
    xyz = coordinates([size] * 3)
    x, y, z = (axis / size for axis in xyz)
    volume = profile(size * (z + 0.3 - 0.03 * np.sin(9 * x) * np.cos(7 * y)), 1.5)
    turn = np.linspace(0, 5 * np.pi, 60)
    curves = [
        np.array([[-0.2, 0, -0.33], [-0.2, 0, 0.05], [-0.38, 0.1, 0.38]]),
        np.array([[-0.2, 0, 0.05], [-0.04, -0.15, 0.38]]),
        np.column_stack([0.24 + 0.13 * np.cos(turn), 0.13 * np.sin(turn), turn / 30 - 0.15]),
    ]
    for curve in curves:
        volume = np.maximum(volume, profile(distance_to_polyline(xyz, size * curve), 2))
    return volume


def disk(rings: int) -> tuple[Floats, Integers]:
    """The flat unit disk, with 6 r evenly spaced points on ring r, counter-clockwise."""
    points = [np.zeros((1, 2))]
    triangles = []
    for ring in range(1, rings + 1):
        step = np.arange(6 * ring)
        angle = 2 * np.pi * step / (6 * ring)
        points.append(np.column_stack([np.cos(angle), np.sin(angle)]) * ring / rings)
        first, inner_count = 1 + 3 * ring * (ring - 1), max(6 * (ring - 1), 1)
        below = step - step // ring
        inner = first - inner_count + below % inner_count
        inner_next = first - inner_count + (below + 1) % inner_count
        outer_next = first + (step + 1) % (6 * ring)
        triangles.append(np.column_stack([first + step, outer_next, inner]))
        triangles.append(np.column_stack([inner, outer_next, inner_next])[step % ring < ring - 1])
    flat = np.concatenate(points)
    return np.column_stack([flat, np.zeros(len(flat))]), np.concatenate(triangles)


def hills(rings: int) -> tuple[Floats, Integers]:
    """A disk with a wavy outline and three hills."""
    points, triangles = disk(rings)
    x, y = points[:, 0].copy(), points[:, 1].copy()
    points[:, :2] *= (1 + 0.12 * (x * x + y * y) * np.cos(5 * np.arctan2(y, x)))[:, None]
    for cx, cy, height in [(-0.35, 0.2, 0.6), (0.4, 0.25, 0.4), (0.05, -0.4, 0.3)]:
        points[:, 2] += height * np.exp(-((x - cx) ** 2 + (y - cy) ** 2) / 0.06)
    return points, triangles


def shuffled(points: Floats, triangles: Integers) -> tuple[Floats, Integers, Integers]:
    """Points and triangles in random order, and the new number of each point."""
    random = np.random.default_rng(1)
    new_number = random.permutation(len(points))
    return points[np.argsort(new_number)], new_number[random.permutation(triangles)], new_number


def gyroid(size: int, periods: float = 2) -> Floats:
    """A porous solid, where the values are 0 or more."""
    x, y, z = (2 * np.pi * periods * axis / size for axis in coordinates([size] * 3))
    return np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x) - 0.6
