"""One small bar as each form of data, with the point array Value and the cell array Part."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bridge import add_array, cell_array, image, polydata
from numpy.typing import NDArray
from vtkmodules.vtkCommonDataModel import VTK_HEXAHEDRON, vtkUnstructuredGrid

SIZE = np.array([10, 8, 6])  # the bar runs from the origin to here
PART = 3
Cells = list[list[int]]


def lattice(step: int = 1) -> NDArray:
    return step * np.indices(SIZE[::-1] // step + 1, float).reshape(3, -1).T[:, ::-1]


def rod(points: NDArray) -> NDArray:
    """Whole numbers up to 100, which every scalar type holds. The rod lies along x."""
    x, y, z = points.T
    return np.round(100 * np.exp(-(((x - 5) / 4.5) ** 6) - ((y - 4) ** 2 + (z - 3) ** 2) / 4))


def with_arrays(data: Any, values: NDArray | None = None) -> Any:
    if values is not None:
        add_array(data.GetPointData(), "Value", values)
    add_array(data.GetCellData(), "Part", np.full(data.GetNumberOfCells(), float(PART)))
    return data


def samples() -> NDArray:
    return rod(lattice()).reshape(SIZE[::-1] + 1)


def scan(values: NDArray | None = None, spacing: Sequence[float] = (1, 1, 1)) -> Any:
    return with_arrays(image(samples() if values is None else values, spacing, [0, 0, 0]))


def hexahedra() -> Cells:
    ids = np.arange(np.prod(SIZE + 1)).reshape(SIZE[::-1] + 1)
    square = np.array([0, 1, SIZE[0] + 2, SIZE[0] + 1])
    return (ids[:-1, :-1, :-1].reshape(-1, 1) + np.r_[square, square + ids[1, 0, 0]]).tolist()


def grid(points: NDArray, cells: Cells) -> Any:
    """Hexahedra, lines and vertices, by their numbers of points."""
    data = vtkUnstructuredGrid()
    data.SetPoints(polydata(points).GetPoints())
    data.SetCells([{1: 1, 2: 3, 8: VTK_HEXAHEDRON}[len(c)] for c in cells], cell_array(cells))
    return with_arrays(data, rod(np.nan_to_num(points.astype(float), posinf=0)))


def squares(closed: bool) -> tuple[NDArray, Cells]:
    """The bar's faces in squares of side 2, wound outward. An open bar lacks its top."""
    corners = []
    for axis, side in list(np.ndindex(3, 2))[: 5 + closed]:
        across = np.eye(3)[[(axis + 1) % 3, (axis + 2) % 3]]
        for start in np.ndindex(*(across @ SIZE // 2).astype(int)):
            square = 2 * (start + np.array([[0, 0], [1, 0], [1, 1], [0, 1]])) @ across
            corners.append((square + side * SIZE * np.eye(3)[axis])[:: 2 * side - 1])
    points, ids = np.unique(np.concatenate(corners), axis=0, return_inverse=True)
    return points, ids.reshape(-1, 4).tolist()


def halves(quads: Cells) -> Cells:
    return [half for a, b, c, d in quads for half in ([a, b, c], [a, c, d])]


def parts(form: str) -> tuple[NDArray, Cells]:
    if form == "grid":
        return lattice(), hexahedra()
    if form == "cloud":
        return lattice(2), [[point] for point in range(len(lattice(2)))]
    points, quads = squares(closed=form == "surface")
    return points, halves(quads)


def assemble(form: str, points: NDArray, cells: Cells) -> Any:
    if form == "grid":
        return grid(points, cells)
    data = polydata(points)
    for put, sizes in ((data.SetVerts, {1}), (data.SetLines, {2}), (data.SetPolys, {3, 4})):
        if chosen := [cell for cell in cells if len(cell) in sizes]:
            put(cell_array(chosen))
    return with_arrays(data, np.ones(len(points)))


def tidy(form: str) -> Any:
    """A scan and an image are the same data, taken for its samples or for its cells."""
    return scan() if form in ("scan", "image") else assemble(form, *parts(form))
