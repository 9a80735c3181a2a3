"""Grids whose cells have very different sizes, and fields of cores on them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bridge import add_array, cell_array, polydata
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import (
    VTK_HEXAHEDRON,
    VTK_QUAD,
    vtkRectilinearGrid,
    vtkStructuredGrid,
    vtkUnstructuredGrid,
)
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter

Field = Callable[[NDArray], NDArray]


def stretched(count: int = 61, rate: float = 5.53) -> NDArray:
    """From -10 to 10. By default the steps grow from 0.015 in the middle to 1.7."""
    return 10 * np.sinh(rate * np.linspace(-1, 1, count)) / np.sinh(rate)


def rectilinear(x: NDArray, y: NDArray, z: NDArray | Sequence[float] = (0.0,)) -> Any:
    grid = vtkRectilinearGrid()
    grid.SetDimensions(len(x), len(y), len(z))
    for axis, along in zip("XYZ", (x, y, z), strict=True):
        getattr(grid, f"Set{axis}Coordinates")(numpy_to_vtk(np.array(along, float), deep=True))
    return grid


def positions_in(grid: Any) -> NDArray:
    if not grid.IsA("vtkRectilinearGrid"):
        return vtk_to_numpy(grid.GetPoints().GetData())
    axes = [vtk_to_numpy(getattr(grid, f"Get{axis}Coordinates")()) for axis in "ZYX"]
    return np.stack(np.meshgrid(*axes, indexing="ij")[::-1], -1).reshape(-1, 3)


def curvilinear(grid: Any, move: Field) -> Any:
    bent = vtkStructuredGrid()
    bent.SetDimensions(grid.GetDimensions())
    bent.SetPoints(polydata(move(positions_in(grid))).GetPoints())
    return bent


def simplices(grid: Any) -> Any:
    split = vtkDataSetTriangleFilter()
    split.SetInputData(grid)
    split.Update()
    return split.GetOutput()


def recut(grid: Any, kind: int, corners: Sequence[Sequence[int]]) -> Any:
    """Each hexahedron or quad of an unstructured grid as cells with these of its corners."""
    ids = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).reshape(grid.GetNumberOfCells(), -1)
    cut = vtkUnstructuredGrid()
    cut.SetPoints(grid.GetPoints())
    cut.SetCells(kind, cell_array(np.concatenate([ids[:, own] for own in corners])))
    return cut


def refined(size_at: Field, dimension: int = 3, side: float = 8) -> Any:
    """The leaves of an octree or a quadtree around the origin, each no larger than is asked for."""
    square = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    corners = np.array(square + [[x, y, 1] for x, y, _ in square] * (dimension == 3), float)
    middle = corners.mean(axis=0)
    lower, cells = -side * middle[None], []
    while len(lower):
        is_leaf = size_at(lower + side * middle) >= side
        cells.append(lower[is_leaf, None] + side * corners)
        side /= 2
        lower = (lower[~is_leaf, None] + side * corners).reshape(-1, 3)
    points, ids = np.unique(np.concatenate(cells).reshape(-1, 3), axis=0, return_inverse=True)
    grid = vtkUnstructuredGrid()
    grid.SetPoints(polydata(points).GetPoints())
    kind = VTK_HEXAHEDRON if dimension == 3 else VTK_QUAD
    grid.SetCells(kind, cell_array(ids.reshape(-1, len(corners))))
    return grid


def filled(grid: Any, field: Field, on_cells: bool = False) -> Any:
    """With the field as the array Value."""
    centres = vtkCellCenters()
    centres.SetInputData(grid)
    if on_cells:
        centres.Update()
    values = field(positions_in(centres.GetOutput() if on_cells else grid))
    add_array(grid.GetCellData() if on_cells else grid.GetPointData(), "Value", values)
    return grid


def off_line(points: NDArray, through: Sequence[float], along: Sequence[float]) -> NDArray:
    offsets, heading = points - through, np.divide(along, np.linalg.norm(along))
    return np.linalg.norm(offsets - np.outer(offsets @ heading, heading), axis=1)


def cores(*lines: tuple[Sequence[float], Sequence[float], float]) -> Field:
    """Each has a point, a direction, and the radius at which it has half of its height."""
    return lambda p: np.sum([np.exp2(-((off_line(p, a, b) / r) ** 2)) for a, b, r in lines], axis=0)
