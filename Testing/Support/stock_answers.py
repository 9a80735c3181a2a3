"""Each filter with its default settings, its result in figures, and the tidy form of any data."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bridge import add_array, array, field, image, output, points_of, source
from numpy.typing import NDArray
from paraview import simple
from scipy.spatial import cKDTree
from vtkmodules.vtkCommonCore import vtkIdList
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkUnstructuredGrid
from vtkmodules.vtkFiltersCore import (
    vtkAppendFilter,
    vtkCellCenters,
    vtkExtractCells,
    vtkPassThrough,
)
from vtkmodules.vtkFiltersGeneral import vtkVertexGlyphFilter
from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter
from vtkmodules.vtkFiltersHyperTree import vtkHyperTreeGridToUnstructuredGrid
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter


def through(algorithm: Any, data: Any) -> Any:
    algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutputDataObject(0)


def flagged_by_level(blocks: list[Any]) -> list[Any]:
    """Copies, in which a cell is flagged if it is a ghost or holds the centre of a finer one."""
    ghosts = [array(block, "vtkGhostType") & 1 for block in blocks]
    steps = np.array([block.GetSpacing()[0] for block in blocks])
    flagged = [through(vtkPassThrough(), block) for block in blocks]
    for block in flagged:
        block.GetCellData().RemoveArray("vtkGhostType")
    centres = [points_of(through(vtkCellCenters(), block)) for block in flagged]
    for step in np.unique(steps):
        finer = [centres[i][ghosts[i] == 0] for i in np.flatnonzero(steps < step)]
        tree = cKDTree(np.concatenate([*finer, np.full((1, 3), 1e9)]))
        for i in np.flatnonzero(steps == step):
            covered = tree.query(centres[i], p=np.inf)[0] < step / 2
            add_array(flagged[i].GetCellData(), "vtkGhostType", ghosts[i] | covered)
    return flagged


def data_sets(data: Any) -> list[Any]:
    if data.IsA("vtkHyperTreeGrid"):
        return [through(vtkHyperTreeGridToUnstructuredGrid(), data)]
    if not data.IsA("vtkCompositeDataSet"):
        return [data]
    found, each = [], data.NewIterator()
    each.InitTraversal()
    while not each.IsDoneWithTraversal():
        found += data_sets(each.GetCurrentDataObject())
        each.GoToNextItem()
    return flagged_by_level(found) if data.IsA("vtkOverlappingAMR") else found


def visible_cells(data: Any) -> Any:
    """All blocks as one unstructured grid, whose coincident points are merged."""
    joined = vtkAppendFilter()
    joined.MergePointsOn()
    joined.AddInputData(vtkUnstructuredGrid())
    for each in data_sets(data):
        ghosts, chosen, kept = each.GetCellGhostArray(), vtkExtractCells(), vtkIdList()
        for cell in range(each.GetNumberOfCells()):
            if not (ghosts and ghosts.GetValue(cell)):
                kept.InsertNextId(cell)
        chosen.SetCellList(kept)
        joined.AddInputData(through(chosen, each))
    joined.Update()
    return joined.GetOutput()


def tidied(data: Any) -> Any:
    """An image, an unstructured grid of solid cells, or polygons."""
    if data.IsA("vtkImageData"):
        return data
    if data.IsA("vtkDataSet") and data.GetNumberOfCells() == 0:
        return through(vtkVertexGlyphFilter(), data)
    cells = visible_cells(data)
    solid = any(cells.GetCell(i).GetCellDimension() == 3 for i in range(cells.GetNumberOfCells()))
    return cells if solid else through(vtkDataSetSurfaceFilter(), cells)


def as_image(grid: Any) -> Any:
    """Of a structured grid that is a regular lattice."""
    nx, ny, nz = np.ptp(np.reshape(grid.GetExtent(), (3, 2)), axis=1) + 1
    steps = points_of(grid)[[1, nx, nx * ny]] - grid.GetPoint(0)
    spacing, made = np.linalg.norm(steps, axis=1), vtkImageData()
    made.SetDimensions(nx, ny, nz)
    made.SetOrigin(grid.GetPoint(0))
    made.SetSpacing(spacing)
    made.SetDirectionMatrix((steps.T / spacing).ravel())
    made.GetPointData().ShallowCopy(grid.GetPointData())
    return made


def painted(levels: Any, name: str) -> Any:
    """Flat AMR data as an image of its finest cells."""
    blocks = sorted(data_sets(levels), key=lambda block: -block.GetSpacing()[0])
    step, bounds = blocks[-1].GetSpacing()[0], np.reshape(visible_cells(levels).GetBounds(), (3, 2))
    values = np.zeros(np.round(np.ptp(bounds, axis=1)[1::-1] / step).astype(int))
    for block in blocks:
        x, y = np.round((block.GetBounds()[:4:2] - bounds[:2, 0]) / step).astype(int)
        shape, factor = (
            np.array(block.GetDimensions()[1::-1]) - 1,
            round(block.GetSpacing()[0] / step),
        )
        own, seen = (
            np.kron(array(block, each).reshape(shape), np.ones((factor, factor), int))
            for each in (name, "vtkGhostType")
        )
        values[y : y + len(own), x : x + own.shape[1]][seen == 0] = own[seen == 0]
    made = image(values[None], [step] * 3, list(bounds[:, 0]), on_cells=True)
    made.SetDimensions(*np.add(values.shape[::-1], 1), 1)
    return made


def size_of(data: Any, measure: str) -> float:
    sized = [through(vtkCellSizeFilter(), each) for each in data_sets(data)]
    return sum(abs(array(each, measure)).sum() for each in sized if each.GetNumberOfCells())


def touching_pairs(cells: Any) -> int:
    """Of their bounding boxes, by brute force among those that overlap along x."""
    bounds = np.empty((cells.GetNumberOfCells(), 6))
    for cell, row in enumerate(bounds):
        cells.GetCellBounds(cell, row)
    low, high = (bounds[np.argsort(bounds[:, 0]), side::2].T.copy() for side in (0, 1))
    ends = np.searchsorted(low[0], high[0], "right")
    return sum(
        np.count_nonzero(
            ((low[1:, i + 1 : end] <= high[1:, [i]]) & (high[1:, i + 1 : end] >= low[1:, [i]])).all(
                axis=0
            )
        )
        for i, end in enumerate(ends)
    )


def result_field(made: Any, name: str) -> Any:
    data = output(made)
    return field(data if data.GetFieldData().HasArray(name) else data_sets(data)[0], name)


def skeleton(made: Any) -> list[float]:
    table = output(made, 2)
    return [
        array(table, name).sum() if table.GetNumberOfRows() else 0 for name in ("Length", "Area")
    ]


def tree(given: Any) -> Any:
    """An image has no curves of its own."""
    given.UpdatePipeline()
    if given.GetDataInformation().GetDataClassName() == "vtkImageData":
        given = simple.MedialAxis(given, Dimension="Curves")
    return simple.SkeletonTree(given, Root=[0.1, 0.23, 0.37], MaximumGap=1e30)


def hanging(given: Any) -> Any:
    return simple.ElasticDeformation(simple.BoundaryCondition(given), Gravity=[1e-6, 0, 0])


def fields(*names: str) -> Callable[[Any], list[float]]:
    return lambda made: [result_field(made, name) for name in names]


# How to make each filter, and how to read it.
FILTERS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "DimensionAwareRidges": (lambda given: simple.DimensionAwareRidges(given), skeleton),
    "MedialAxis": (lambda given: simple.MedialAxis(given), skeleton),
    "HarmonicParameterization": (
        lambda given: simple.HarmonicParameterization(given),
        lambda made: [
            size_of(visible_cells(output(made)), "Area"),
            result_field(made, "FlippedTriangles"),
        ],
    ),
    "BoundaryCondition": (
        lambda given: simple.BoundaryCondition(given),
        lambda made: output(made, 1).GetBounds(),
    ),
    "ElasticDeformation": (hanging, fields("SolidVolume", "StrainEnergy", "Converged")),
    "EffectiveStiffness": (
        lambda given: simple.EffectiveStiffness(given),
        lambda made: [
            result_field(made, "VolumeFraction"),
            array(output(made), "Stiffness").trace(),
        ],
    ),
    "BoxIntersections": (lambda given: simple.BoxIntersections(given), fields("NumberOfPairs")),
    "MeshIntersections": (
        lambda given: simple.MeshIntersections(given),
        lambda made: [size_of(output(made, 2), "Length")],
    ),
    "SkeletonTree": (tree, lambda made: [output(made).GetNumberOfPoints()]),
}


def expected(name: str, data: Any) -> NDArray:
    if name == "BoxIntersections" and (cells := visible_cells(data)).GetMaxCellSize() > 1:
        return np.array([touching_pairs(cells)])
    make, read = FILTERS[name]
    if name in ("DimensionAwareRidges", "EffectiveStiffness") and data.IsA("vtkStructuredGrid"):
        data = as_image(data)
    elif name == "EffectiveStiffness" and len({each.GetBounds() for each in data_sets(data)}) == 1:
        # Of blocks in one place the last counts. VTK's versions differ in which they would merge.
        data = data_sets(data)[-1]
    elif data.IsA("vtkOverlappingAMR") and data_sets(data)[0].GetCellData().HasArray("TestX"):
        # The first array is a ramp, and so parts no shape from a background.
        data = painted(data, "TestX")
        data = data if name == "DimensionAwareRidges" else through(vtkDataSetSurfaceFilter(), data)
    return np.array(read(make(source(tidied(data)))), float)
