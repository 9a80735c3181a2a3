"""Volumes of tubes and sheets whose centres are known. All are [z, y, x], centred on the origin."""

from collections.abc import Sequence

import numpy as np
from shapes import Floats, coordinates, distance_to_polyline, profile

FORK_ENDS = np.array([[0.3, -40, 1.2], [-27, 27.4, -6], [30, 22, 9.3]])
FORK_CENTRE = np.array([0.4, 0.2, 0.1])
FORK_ARMS = [np.array([FORK_CENTRE, end]) for end in FORK_ENDS]
FORK_GRID = (80, 96, 40)

TURN = np.linspace(-2.5 * np.pi, 2.5 * np.pi, 161)
HELIX = np.column_stack([18 * np.cos(TURN), 18 * np.sin(TURN), 3.2 * TURN])
HELIX_GRID = (60, 60, 72)


def distance_to_curves(
    curves: Sequence[Floats], size: Sequence[int], spacing: Sequence[float] = (1, 1, 1)
) -> Floats:
    xyz = coordinates(size, spacing)
    return np.minimum.reduce([distance_to_polyline(xyz, curve) for curve in curves])


def solid(distance: Floats, radius: float) -> Floats:
    """1 within the radius, with the partial volume of a scan at the rim."""
    return np.clip(radius + 0.5 - distance, 0, 1).astype(np.float32)


def with_noise(volume: Floats, deviation: float, seed: int = 1) -> Floats:
    noise = np.random.RandomState(seed).normal(0, deviation, volume.shape)
    return (volume + noise).astype(np.float32)


def ribbon(length: int = 400, widest: float = 4.5) -> Floats:
    """Along x, a Gaussian cross-section widens in y from round (sigma 1.5) to flat."""
    x, y, z = coordinates([length, 40, 24])
    return profile(np.hypot((y - 0.3) / (1.5 + (widest - 1.5) * (x / length + 0.5)), z / 1.5), 1)


def moebius_band(radius: float = 24, half_width: float = 9) -> Floats:
    """The distance to the band."""
    x, y, z = coordinates([84, 84, 36])
    outward, half_turn = np.hypot(x, y) - radius, np.arctan2(y, x) / 2
    across = outward * np.cos(half_turn) + z * np.sin(half_turn)
    through = z * np.cos(half_turn) - outward * np.sin(half_turn)
    return np.hypot(through, np.maximum(np.abs(across) - half_width, 0))


PLATE_LEVEL, ROD_AXIS = -14.3, (3.2, -2.4)


def plate_and_rod() -> tuple[Floats, Floats]:
    """The distances to a plate across a 64^3 volume, and to a rod that rises from it."""
    x, y, z = coordinates([64] * 3)
    to_axis = np.hypot(x - ROD_AXIS[0], y - ROD_AXIS[1])
    to_rod = np.hypot(to_axis, np.maximum(PLATE_LEVEL - z, 0))
    return np.abs(z - PLATE_LEVEL) + 0 * to_rod, to_rod
