"""Closed surfaces made of a few faces, and conditions that follow them wherever they are turned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bridge import array, field, output, polydata, source
from checks import LOG
from numpy.typing import NDArray
from paraview import simple
from scipy.spatial.transform import Rotation

Shell = tuple[NDArray, list[list[int]]]
Point = Sequence[float]
STEEL = 210e3


def prism(outline: Sequence[Point] | NDArray, low: float, high: float) -> Shell:
    """An outline in X and Y, which runs anticlockwise, between two heights."""
    n = len(outline)
    points = np.array([(x, y, z) for z in (low, high) for x, y in outline], float)
    sides = [[i, (i + 1) % n, (i + 1) % n + n, i + n] for i in range(n)]
    return points, [list(range(n - 1, -1, -1)), list(range(n, 2 * n)), *sides]


def block(low: Point, high: Point) -> Shell:
    (x, y, z), (u, v, w) = low, high
    return prism([(x, y), (u, y), (u, v), (x, v)], z, w)


def circle(radius: float, sides: int = 64, centre: Point = (0, 0)) -> NDArray:
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.array(radius * np.column_stack([np.cos(angles), np.sin(angles)]) + centre)


def revolved(outline: Sequence[Point] | NDArray, sides: int = 64) -> Shell:
    """An outline of radius and Z, about Z. It may touch the axis."""
    n = len(outline)
    points = np.array([(r * x, r * y, z) for x, y in circle(1, sides) for r, z in outline])
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    faces = [
        [(k + a) % sides * n + (i + b) % n for a, b in corners]
        for k in range(sides)
        for i in range(n)
    ]
    return points, [half for a, b, c, d in faces for half in ([a, b, c], [a, c, d])]


def inside_out(shell: Shell) -> Shell:
    return shell[0], [face[::-1] for face in shell[1]]


class Placed:
    """Shells as one surface in float, turned by angles in degrees and then moved."""

    def __init__(self, *shells: Shell, angles: Point = (0, 0, 0), offset: Point = (0, 0, 0)):
        self.rotation, self.offset = Rotation.from_euler("xyz", angles, degrees=True), offset
        starts = np.cumsum([0, *(len(points) for points, _ in shells)])
        faces = [
            [start + k for k in face]
            for start, shell in zip(starts[:-1], shells, strict=True)
            for face in shell[1]
        ]
        points = self.place(np.vstack([points for points, _ in shells]))
        self.last = source(polydata(points.astype("f4"), faces))

    def place(self, points: Point | NDArray) -> NDArray:
        return np.array(self.rotation.apply(points) + self.offset)

    def add(self, kind: str, at: Point, vector: Point = (0, 0, 0), **more: Any) -> "Placed":
        where = {"Region": "Face", "FacePoint": self.place(at)}
        self.last = simple.BoundaryCondition(
            self.last, Type=kind, Vector=self.rotation.apply(vector), **where, **more
        )
        return self

    def solve(self, **properties: Any) -> Any:
        return solved(self.last, **properties)


def solved(loaded: Any, **properties: Any) -> Any:
    """The surface at rest, with its results. Only a singular peak may be warned of."""
    options = {"YoungsModulus": STEEL, "DisplacementScale": 0, **properties}
    result = output(simple.ElasticDeformation(loaded, **options))
    for message in LOG.take():
        assert all("keeps growing" in line for line in message.strip().splitlines()[1:]), message
    assert field(result, "MaximumVonMises") >= array(result, "VonMises").max() * (1 - 1e-6)
    return result


def deflection(result: Any) -> float:
    return float(np.linalg.norm(array(result, "Displacement"), axis=1).max())
