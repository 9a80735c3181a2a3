"""Plates and their junctions, each as the distance from positions to its mid-surface."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from phantoms import solid, with_noise
from scipy import ndimage
from scipy.spatial.transform import Rotation
from shapes import coordinates


def turned(turn: int, side: int = 56, spacing: Sequence[float] = (1, 1, 1)) -> NDArray:
    """x, y and z of a cube's samples. Turn 0 keeps the axes, and the others are random."""
    size = [round(side / h) for h in spacing]
    xyz = np.stack(np.broadcast_arrays(*coordinates(size, spacing))) + 0.1
    rotation = Rotation.random(random_state=turn).as_matrix() if turn else np.eye(3)
    return np.tensordot(rotation, xyz, 1)


def scan_of(distance: NDArray, half_thickness: float, noise: float = 0) -> NDArray:
    return with_noise(ndimage.gaussian_filter(solid(distance, half_thickness), 0.7), noise)


def half_plane(xyz: NDArray, degrees: float) -> NDArray:
    """It begins at the z axis."""
    place = (xyz[0] + 1j * xyz[1]) * np.exp(-1j * np.radians(degrees))
    return np.hypot(place.imag, np.minimum(place.real, 0))


def fan(*angles: float) -> Callable[[NDArray], NDArray]:
    return lambda xyz: np.minimum.reduce([half_plane(xyz, angle) for angle in angles])


def shell(xyz: NDArray) -> NDArray:
    return abs(np.linalg.norm(xyz, axis=0) - 20)


def pipe(xyz: NDArray) -> NDArray:
    return abs(np.hypot(xyz[0], xyz[1]) - 8)


def corrugated(xyz: NDArray) -> NDArray:
    return abs(xyz[2] - 4 * np.sin(xyz[0] / 4)) / np.hypot(1, np.cos(xyz[0] / 4))


def sieve(xyz: NDArray) -> NDArray:
    return np.hypot(xyz[2], np.maximum(4.5 - np.linalg.norm(xyz[:2] % 16 - 8, axis=0), 0))


def moebius(xyz: NDArray) -> NDArray:
    x, y, z = xyz
    place = (np.hypot(x, y) - 17 + 1j * z) * np.exp(-0.5j * np.arctan2(y, x))
    return np.hypot(place.imag, np.maximum(abs(place.real) - 7, 0))
