"""Measures the curves and sheets that the ridge and medial axis filters return."""

from typing import Any

import numpy as np
from bridge import array, lines_of, output, points_of, triangles_of
from numpy.typing import NDArray
from scipy import ndimage
from shapes import distance_to_polyline


def euler_characteristic(mask: NDArray) -> int:
    """Of the union of the closed voxels, by counting their corners, edges, faces and cubes."""
    total = 0
    for shape in np.ndindex(2, 2, 2):
        cells = ndimage.maximum_filter(np.pad(mask, 1), np.add(shape, 1))
        total += (-1) ** (3 - sum(shape)) * int(cells.sum())
    return total


class Skeleton:
    def __init__(self, proxy: Any) -> None:
        self.data, self.table = output(proxy), output(proxy, 2)
        self.points = points_of(self.data)
        self.lines, self.triangles = lines_of(self.data), triangles_of(self.data)
        self.on_curves = np.unique(np.concatenate([np.zeros(0, int), *self.lines]))
        self.on_sheets = np.unique(self.triangles)
        self.components = len(np.unique(self["ComponentId"]))
        self.sheets = int(np.sum(self.column("Dimension") == 2))

    def __getitem__(self, name: str) -> NDArray:
        return array(self.data, name)

    def column(self, name: str) -> NDArray:
        return array(self.table, name)

    @property
    def counts(self) -> tuple[int, int, int]:
        """Components, branches and sheets."""
        return self.components, len(self.lines), self.sheets

    def distances_to(self, *curves: NDArray) -> NDArray:
        """Of the points on curves, to the nearest of some polylines."""
        xyz = list(self.points[self.on_curves].T)
        return np.minimum.reduce([distance_to_polyline(xyz, curve) for curve in curves])

    def edges(self) -> tuple[NDArray, NDArray, NDArray]:
        """The triangles' edges, how many triangles share each, and the sum of their senses."""
        directed = np.stack([self.triangles, np.roll(self.triangles, -1, axis=1)], -1).reshape(
            -1, 2
        )
        edges, which, uses = np.unique(
            np.sort(directed), axis=0, return_inverse=True, return_counts=True
        )
        return edges, uses, np.bincount(which, np.sign(directed[:, 0] - directed[:, 1]))

    def euler_characteristic(self) -> int:
        links = sum(len(line) - 1 for line in self.lines)
        return len(self.points) - links - len(self.edges()[0]) + len(self.triangles)

    def normals(self) -> NDArray:
        a, b, c = self.points[self.triangles.T]
        normals = np.cross(b - a, c - a)
        return normals / np.linalg.norm(normals, axis=1, keepdims=True)

    def changes_of_dimension(self) -> int:
        """How often, along x, a stretch of curve alone gives way to a sheet, or the reverse."""
        slices = np.floor(self.points[:, 0]).astype(int)
        is_sheet = np.isin(np.unique(slices), slices[self.on_sheets])
        return int(np.count_nonzero(np.diff(is_sheet)))
