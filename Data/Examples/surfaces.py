"""Synthetic surfaces that are no disks, as points and triangles."""

from collections.abc import Callable, Sequence

import numpy as np
from shapes import Floats, Integers, disk

Surface = tuple[Floats, Integers]


def sheet(columns: int, rows: int, place: Callable[[Floats, Floats], Sequence[Floats]]) -> Surface:
    """A grid over s and t from 0 to 1. Rounding lets its sides meet exactly where it closes."""
    t, s = (axis.ravel() for axis in np.mgrid[0 : 1 : (rows + 1) * 1j, 0 : 1 : (columns + 1) * 1j])
    low = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    high = low + columns + 1
    triangles = np.concatenate(
        [np.column_stack([low, low + 1, high + 1]), np.column_stack([low, high + 1, high])]
    )
    return np.column_stack(place(s, t)).round(12), triangles


def tube(length: float = 6) -> Surface:
    return sheet(24, 40, lambda s, t: (np.cos(2 * np.pi * s), np.sin(2 * np.pi * s), length * t))


def torus() -> Surface:
    def place(s: Floats, t: Floats) -> Sequence[Floats]:
        reach = 3 + np.cos(2 * np.pi * t)
        return reach * np.cos(2 * np.pi * s), reach * np.sin(2 * np.pi * s), np.sin(2 * np.pi * t)

    return sheet(60, 24, place)


def moebius_band() -> Surface:
    def place(s: Floats, t: Floats) -> Sequence[Floats]:
        reach = 3 + (2 * t - 1) * np.cos(np.pi * s)
        return (
            reach * np.cos(2 * np.pi * s),
            reach * np.sin(2 * np.pi * s),
            (2 * t - 1) * np.sin(np.pi * s),
        )

    return sheet(60, 6, place)


def finger(length: float = 12) -> Surface:
    """A disk with a long, thin limb in its middle."""
    points, triangles = disk(60)
    radius = np.linalg.norm(points, axis=1)
    points[:, 2] = 0.15 * length * np.clip(1 - radius / 0.7, 0, None)
    narrowed = np.interp(radius, [0, 0.05, 0.7, 1], [0, 0.15, 0.15, 1])
    points[:, :2] *= (narrowed / np.maximum(radius, 1e-9))[:, None]
    return points, triangles


def without(surface: Surface, is_gone: Callable[[Floats, Floats], np.ndarray]) -> Surface:
    """Without the triangles whose centres' x and y pass a test."""
    points, triangles = surface
    return points, triangles[~is_gone(*points[triangles].mean(axis=1).T[:2])]


def joined(*parts: Surface) -> Surface:
    firsts = np.cumsum([0] + [len(points) for points, _ in parts[:-1]])
    return (
        np.concatenate([points for points, _ in parts]),
        np.concatenate(
            [triangles + first for (_, triangles), first in zip(parts, firsts, strict=True)]
        ),
    )
