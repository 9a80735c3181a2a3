"""Blocks and tubes as closed surfaces, meshes and scans, with conditions that turn with them."""

from collections.abc import Callable, Sequence
from typing import Any

import closed_solids
import numpy as np
import solid_meshes
from bridge import add_array, array, image, output, points_of, source
from numpy.typing import NDArray
from paraview import simple
from scipy.spatial.transform import Rotation
from vtkmodules.util.numpy_support import vtk_to_numpy

Point = Sequence[float]
KINDS = ["surface", "hexahedron 8", "tetrahedron 4", "scan"]
SMOOTH_KINDS = KINDS[:3]
ASKEW = (20, -35, 50)


class Solid:
    """Its methods take and give places and vectors as they were before it was turned."""

    def __init__(self, given: Any, angles: Point = (0, 0, 0)) -> None:
        self.last, self.rotation = given, Rotation.from_euler("xyz", angles, degrees=True)

    def add(self, kind: str, at: Point, vector: Point = (0, 0, 0), **more: Any) -> "Solid":
        where = {"Region": "Face", "FacePoint": self.rotation.apply(at), **more}
        self.last = simple.BoundaryCondition(
            self.last, Type=kind, Vector=self.rotation.apply(vector), **where
        )
        return self

    def beyond(self, kind: str, origin: Point, normal: Point, vector: Point = (0, 0, 0)) -> "Solid":
        region = {"Origin": self.rotation.apply(origin), "Normal": self.rotation.apply(normal)}
        return self.add(kind, (0, 0, 0), vector, Region="Plane", **region)

    def around_z(self, kind: str, radius: float, vector: Point = (0, 0, 0), **more: Any) -> "Solid":
        region = {"Center": [0, 0, 0], "Axis": self.rotation.apply([0, 0, 1]), "Length": 1e4}
        return self.add(kind, (0, 0, 0), vector, Region="Cylinder", Radius=radius, **region, **more)

    def with_array(self, name: str, value: Callable[..., NDArray]) -> "Solid":
        data = output(self.last)
        copy = data.NewInstance()
        copy.DeepCopy(data)
        add_array(copy.GetPointData(), name, value(*self.places(data).T))
        self.last = source(copy)
        return self

    def solve(self, **properties: Any) -> Any:
        return simple.ElasticDeformation(self.last, **{"DisplacementScale": 0, **properties})

    def back(self, vectors: NDArray) -> NDArray:
        return np.array(self.rotation.inv().apply(vectors))

    def places(self, data: Any) -> NDArray:
        if data.IsA("vtkPointSet"):
            return self.back(points_of(data))
        return self.back(np.array([data.GetPoint(i) for i in range(data.GetNumberOfPoints())]))

    def moved(self, data: Any) -> tuple[NDArray, NDArray]:
        """The places within the solid, and their displacements."""
        flags = data.GetPointData().GetArray("Solid")
        inside = vtk_to_numpy(flags) > 0 if flags else slice(None)
        return self.places(data)[inside], self.back(array(data, "Displacement"))[inside]


def turned_mesh(mesh: solid_meshes.Mesh, angles: Point) -> Solid:
    points = Rotation.from_euler("xyz", angles, degrees=True).apply(mesh.points)
    return Solid(solid_meshes.Mesh(points, mesh.cells, mesh.kind).source(), angles)


def scanned(inside: Callable[..., NDArray], box: NDArray, spacing: float, angles: Point) -> Solid:
    """The grid stays along the world's axes, so a turned solid is a staircase."""
    rotation = Rotation.from_euler("xyz", angles, degrees=True)
    corners = rotation.apply(np.array(np.meshgrid(*box.T)).reshape(3, -1).T) / spacing
    low, high = np.floor(corners.min(axis=0) - 0.5), np.ceil(corners.max(axis=0) + 0.5)
    centres = spacing * (np.indices((high - low).astype(int)[::-1])[::-1].T + low + 0.5)
    values = inside(*np.moveaxis(centres @ rotation.as_matrix(), -1, 0)).T
    return Solid(source(image(values.astype("u1"), [spacing] * 3, spacing * (low + 0.5))), angles)


def block(kind: str, size: Point, angles: Point = (0, 0, 0), cell: float = 1) -> Solid:
    """From the origin. `cell` is the side of a mesh's cubes, and of eight voxels."""
    if kind == "surface":
        return Solid(
            closed_solids.Placed(closed_solids.block((0, 0, 0), size), angles=angles).last, angles
        )
    if kind == "scan":
        return scanned(
            lambda *p: np.all(
                [(x > 0) & (x < end) for x, end in zip(p, size, strict=True)], axis=0
            ),
            np.array([(0, 0, 0), size]),
            cell / 8,
            angles,
        )
    counts = [max(round(side / cell), 1) for side in size]
    return turned_mesh(solid_meshes.block(kind, counts, size), angles)


def tube(
    kind: str, radii: Point, height: float, angles: Point = (0, 0, 0), cell: float = 1
) -> Solid:
    """About Z, from 0 up."""
    inner, outer = radii
    if kind == "surface":
        outline = [(inner, 0), (outer, 0), (outer, height), (inner, height)]
        return Solid(
            closed_solids.Placed(closed_solids.revolved(outline, 96), angles=angles).last, angles
        )
    if kind == "scan":
        return scanned(
            lambda x, y, z: (
                (abs(np.hypot(x, y) - np.mean(radii)) < (outer - inner) / 2)
                & (abs(z - height / 2) < height / 2)
            ),
            np.array([(-outer, -outer, 0), (outer, outer, height)]),
            cell / 8,
            angles,
        )
    counts = [max(round((outer - inner) / cell), 1), 128, max(round(height / cell), 1)]
    ring = solid_meshes.lattice(kind, counts).mapped(
        lambda r, a, z: (
            (inner + r * (outer - inner)) * np.cos(2 * np.pi * a),
            (inner + r * (outer - inner)) * np.sin(2 * np.pi * a),
            z * height,
        )
    )
    return turned_mesh(solid_meshes.joined([ring]), angles)
