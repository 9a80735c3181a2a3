"""Closed forms for Sliding, Moment, Bearing and heat, and for solids without supports."""

from collections.abc import Callable
from functools import partial
from typing import Any

import closed_solids
import numpy as np
from bridge import field
from known_answers import Answer
from numpy.typing import NDArray
from simple_solids import ASKEW, Solid, block, tube

E, NU = 1e6, 0.3


def solve(solid: Solid, **more: Any) -> Any:
    return closed_solids.solved(solid.last, **{"YoungsModulus": E, **more})


def turn_of(kind: str) -> tuple[float, float, float]:
    return (0, 0, 0) if kind == "scan" else ASKEW


def lame(radii: tuple[float, float], r: Any) -> Any:
    """The radial displacement of an open tube under an inner pressure of 1."""
    a, b = radii
    return a**2 / (E * (b**2 - a**2)) * ((1 - NU) * r + (1 + NU) * b**2 / r)


def ring_of(kind: str, angles: Any) -> Solid:
    return tube(kind, (2, 4), 1, angles, cell=0.5 if "ron" in kind else 1)


def mean_widening(ring: Solid, result: Any, profile: Callable[[Any], Any]) -> float:
    """Of the outer wall, without the waves around it. Points near it are scaled by the profile."""
    places, moved = ring.moved(result)
    r, angle = np.hypot(*places.T[:2]), np.arctan2(places[:, 1], places[:, 0])
    outer = r > 3.85
    angles = np.outer(angle[outer], [2, 4])
    waves: NDArray = np.column_stack([np.ones(outer.sum()), np.cos(angles), np.sin(angles)])
    radial = (moved[outer, :2] * places[outer, :2]).sum(axis=1) / r[outer]
    radial *= profile(4) / profile(r[outer])
    return float(np.linalg.lstsq(waves, radial, rcond=None)[0][0])


def shrunk_ring(kind: str, angles: Any = None) -> Answer:
    """A scan has the pin's radius to a voxel."""
    ring = ring_of(kind, angles or turn_of(kind)).around_z("Sliding", 2.15)

    def expected(r: Any) -> Any:
        return 1e-3 * (2 * lame((2, 4), r) / lame((2, 4), 2) - r)

    found = mean_widening(ring, solve(ring, TemperatureChange=-1, ThermalExpansion=1e-3), expected)
    return Answer(
        f"Ring cooled on a pin; {kind}", found, expected(4), 0.05 if kind == "scan" else 0.005
    )


def pulled_ring(kind: str, angles: Any = None) -> Answer:
    """By reciprocity with Lame's tube, the mean widening tells the sum of the radial forces. That
    is 4 F / pi for a cosine on one half, and 0 for a Force."""
    ring = ring_of(kind, angles or turn_of(kind))
    ring.around_z("Bearing", 2.15, (0.6, 0.8, 0)).around_z("Bearing", 2.15, (-0.6, -0.8, 0))
    expected = 2 * 4 / np.pi / (2 * np.pi * 2) * lame((2, 4), 4)
    found = mean_widening(ring, solve(ring), partial(lame, (2, 4)))
    return Answer(
        f"Ring between Bearings; {kind}", found, expected, 0.05 if kind == "scan" else 0.01
    )


def twisted_tube(kind: str) -> Answer:
    pipe = tube(kind, (1, 2), 6, turn_of(kind))
    pipe.add("Moment", (1.5, 0, 0), (0, 0, -1)).add("Moment", (1.5, 0, 6), (0, 0, 1))
    energy = 6 / (E / (2 + 2 * NU) * np.pi / 2 * (2**4 - 1)) / 2
    return Answer(f"Tube between Moments; {kind}", field(solve(pipe), "StrainEnergy"), energy, 0.02)


def heated_bar(kind: str) -> Answer:
    bar = block(kind, (4, 2, 1), turn_of(kind))
    bar.add("Sliding", (0, 1, 0.5)).add("Sliding", (4, 1, 0.5))
    found = field(solve(bar, TemperatureChange=50, ThermalExpansion=1e-5), "MaximumVonMises")
    return Answer(f"Bar heated between walls; {kind}", found, E * 5e-4, 0.001)


CASES = [shrunk_ring, pulled_ring, twisted_tube, heated_bar]
