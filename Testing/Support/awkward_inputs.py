"""The inputs that VTK filters get wrong. Each holds the same bar as a tidy input."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from bridge import add_array, cell_array, image, polydata
from numpy.typing import NDArray
from tidy_inputs import SIZE, assemble, halves, parts, samples, scan, squares, tidy, with_arrays
from vtkmodules import vtkCommonCore as core
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes, vtkMultiBlockDataSet


@dataclass
class Case:
    given: Any
    tidy: Any = None  # if it is not the form's own
    # What lies at x in the tidy input lies at turn @ x + shift in the given one.
    turn: NDArray = field(default_factory=lambda: np.eye(3))
    shift: NDArray = field(default_factory=lambda: np.zeros(3))
    value: list[str] = field(default_factory=lambda: ["POINTS", "Value"])


IMAGES, SURFACES = {"scan", "image"}, {"surface", "sheet"}
MESHES = SURFACES | {"grid"}
EVERY = IMAGES | MESHES | {"cloud"}
CYCLE = np.roll(np.eye(3), 1, axis=0)  # x to y, y to z and z to x


def direction_matrix(form: str) -> Case:
    data = tidy(form)
    data.SetDirectionMatrix(CYCLE.ravel())
    return Case(data, turn=CYCLE)


def shifted_extent(form: str) -> Case:
    data, start = tidy(form), np.array([7, -20, 3])
    data.SetExtent(np.c_[start, start + SIZE].ravel())
    return Case(data, shift=start)


def negative_spacing(_: str) -> Case:
    return Case(scan(spacing=[-1, 1, 1]), turn=np.diag([-1, 1, 1]))


def cycled(values: NDArray, spacing: list[float], times: int) -> Case:
    """The same samples, stored with their axes in another order."""
    turned = scan(values.transpose(np.roll([0, 1, 2], -times)), list(np.roll(spacing, times)))
    return Case(turned, scan(values, spacing), np.linalg.matrix_power(CYCLE, times))


def cell_data(_: str) -> Case:
    return Case(
        with_arrays(image(samples(), origin=[-0.5] * 3, on_cells=True)), value=["CELLS", "Value"]
    )


def replace_arrays(data: Any, make: Callable[[Any], Any]) -> Any:
    for attributes, name in ((data.GetPointData(), "Value"), (data.GetCellData(), "Part")):
        new = make(attributes.GetArray(name))
        new.SetName(name)
        attributes.AddArray(new)
    return data


def copied(kind: Any, old: Any) -> Any:
    new = kind()
    new.DeepCopy(old)
    return new


def scalar_type(kind: str, form: str) -> Case:
    return Case(replace_arrays(tidy(form), partial(copied, getattr(core, f"vtk{kind}Array"))))


def several_components(form: str) -> Case:
    def widened(old: Any) -> Any:
        new = core.vtkDoubleArray()
        new.SetNumberOfComponents(2)
        new.SetNumberOfTuples(old.GetNumberOfTuples())
        new.Fill(0)
        new.CopyComponent(0, old, 0)
        return new

    return Case(replace_arrays(tidy(form), widened))


def stored_as(make: Callable[[Any], Any], form: str) -> Case:
    data = replace_arrays(tidy(form), make)
    if form not in IMAGES:
        data.GetPoints().SetData(make(data.GetPoints().GetData()))
    return Case(data)


def strips(form: str) -> Case:
    points, quads = squares(closed=form == "surface")
    data = polydata(points)
    data.SetStrips(cell_array([[b, c, a, d] for a, b, c, d in quads]))
    return Case(with_arrays(data))


def concave_polygons(form: str) -> Case:
    """Each square is a dart and a convex rest. A fan from the dart's first point would leave it."""
    points, quads = squares(closed=form == "surface")
    notches = np.array([[0.5, 0.25, 0, 0.25] @ points[quad] * 0.8 for quad in quads])
    points = np.r_[points, notches + 0.2 * points[[quad[0] for quad in quads]]]
    darts, rests = [], []
    for notch, (a, b, c, d) in enumerate(quads, len(points) - len(quads)):
        darts.append([b, notch, d, a])
        rests += [[notch, b, c], [notch, c, d]]
    split = halves([[*dart[1:], dart[0]] for dart in darts])
    return Case(assemble(form, points, darts + rests), assemble(form, points, split + rests))


def vertices_and_lines(form: str) -> Case:
    points, cells = parts(form)
    return Case(assemble(form, points, [cells[0][:1], cells[1][:1], cells[0][:2], *cells]))


def unused_point(position: float, form: str) -> Case:
    points, cells = parts(form)
    return Case(assemble(form, np.r_[[[position] * 3], points], (np.array(cells) + 1).tolist()))


def narrow_ids(form: str) -> Case:
    data = tidy(form)
    assert (data.GetCells() if form == "grid" else data.GetPolys()).ConvertTo32BitStorage()
    return Case(data)


def float_points(form: str) -> Case:
    points, cells = parts(form)
    return Case(assemble(form, points.astype(np.float32), cells))


def far_away(form: str) -> Case:
    """Too far for float to tell neighbours apart."""
    data, shift = tidy(form), np.array([1e8, -2e8, 3e8])
    if form in IMAGES:
        data.SetOrigin(shift)
    else:
        data.SetPoints(polydata(parts(form)[0] + shift).GetPoints())
    return Case(data, shift=shift)


def flag(attributes: Any, flags: NDArray) -> None:
    add_array(attributes, vtkDataSetAttributes.GhostArrayName(), flags.astype(np.uint8).ravel())


def flagged_cells(bit: int, offset: float, form: str) -> Case:
    """Copies of the first cells, with points of their own if they are moved."""
    points, cells = parts(form)
    extra = (np.array(cells[:60]) + (len(points) if offset else 0)).tolist()
    data = assemble(form, np.r_[points, points - offset] if offset else points, extra + cells)
    flag(data.GetCellData(), bit * (np.arange(len(extra + cells)) < len(extra)))
    return Case(data)


def hidden_samples(_: str) -> Case:
    """Two more layers, as bright as the rod."""
    values = np.pad(samples(), [(0, 0), (0, 2), (0, 0)], constant_values=100)
    data = scan(values)
    flag(data.GetPointData(), vtkDataSetAttributes.HIDDENPOINT * (np.indices(values.shape)[1] > 8))
    return Case(data)


def bad_coordinate(value: float, form: str) -> Case:
    points, cells = parts(form)
    points[5, 1] = value
    return Case(assemble(form, points, cells))


def bad_value(value: float, form: str) -> Case:
    data = tidy(form)
    vtk_to_numpy(data.GetPointData().GetArray("Value"))[0] = value
    vtk_to_numpy(data.GetCellData().GetArray("Part"))[0] = value
    return Case(data)


def grouped(*blocks: Any) -> Any:
    data = vtkMultiBlockDataSet()
    for index, block in enumerate(blocks):
        data.SetBlock(index, block)
    return data


def two_blocks(overlap: int, form: str) -> Case:
    """Each may have so many of the other's cells as ghosts."""
    points, cells = parts(form)
    ids, middle = np.arange(len(cells)), len(cells) // 2
    pieces: list[Any] = []
    for taken in (ids[: middle + overlap], ids[max(middle - overlap, 0) :]):
        used, own = np.unique(np.array(cells)[taken], return_inverse=True)
        piece = assemble(form, points[used], own.reshape(len(taken), -1).tolist())
        if overlap:
            foreign = (taken < middle) == bool(pieces)
            flag(piece.GetCellData(), vtkDataSetAttributes.DUPLICATECELL * foreign)
        pieces.append(piece)
    return Case(grouped(*pieces))


def implicit(old: Any) -> Any:
    """A view of the old array that has no memory of its own."""
    new, ids = core.vtkIndexedArray["float64"](), core.vtkIdList()
    for index in range(old.GetNumberOfValues()):
        ids.InsertNextId(index)
    new.ConstructBackend(ids, old)
    new.SetNumberOfComponents(old.GetNumberOfComponents())
    new.SetNumberOfTuples(old.GetNumberOfTuples())
    return new


def implicit_cells(form: str) -> Case:
    """Cells of one size, whose offsets and types are computed."""
    data = tidy(form)
    cells = data.GetCells() if form == "grid" else data.GetPolys()
    assert cells.ConvertToFixedSize32BitStorage()
    if form == "grid":
        data.SetCells(data.GetCellType(0), cells)
    return Case(data)


def scalar_types() -> Iterator[str]:
    yield from ("Float", "Char", "SignedChar", "UnsignedChar", "IdType")
    for name in ("Short", "Int", "Long", "LongLong"):
        yield from (name, f"Unsigned{name}")


by_component = partial(copied, core.vtkSOADataArrayTemplate["float64"])
AWKWARD: dict[str, tuple[set[str], Callable[[str], Case]]] = {
    "direction matrix": (IMAGES, direction_matrix),
    "shifted extent": (IMAGES, shifted_extent),
    "negative spacing": (IMAGES, negative_spacing),
    "unequal spacing": (IMAGES, lambda _: cycled(samples(), [1.5, 1, 1], 1)),
    "flat in x": (IMAGES, lambda _: cycled(samples()[3:4], [1, 1, 1], 1)),
    "flat in y": (IMAGES, lambda _: cycled(samples()[3:4], [1, 1, 1], 2)),
    "cell data": ({"scan"}, cell_data),
    **{f"type {kind}": (EVERY - SURFACES, partial(scalar_type, kind)) for kind in scalar_types()},
    "several components": (EVERY, several_components),
    "strips": (SURFACES, strips),
    "quads": (SURFACES, lambda form: Case(assemble(form, *squares(closed=form == "surface")))),
    "concave polygons": (SURFACES, concave_polygons),
    "vertices and lines": (MESHES, vertices_and_lines),
    "unused point": (MESHES, partial(unused_point, -30)),
    "unused NaN point": (MESHES, partial(unused_point, np.nan)),
    "32-bit ids": (MESHES, narrow_ids),
    "float points": (EVERY - IMAGES, float_points),
    "far away": (EVERY, far_away),
    "ghost cells": (SURFACES, partial(flagged_cells, vtkDataSetAttributes.DUPLICATECELL, 0)),
    "hidden cells": (MESHES, partial(flagged_cells, vtkDataSetAttributes.HIDDENCELL, 0.75)),
    "hidden samples": (IMAGES, hidden_samples),
    "NaN coordinate": (EVERY - IMAGES, partial(bad_coordinate, np.nan)),
    "infinite coordinate": (EVERY - IMAGES, partial(bad_coordinate, np.inf)),
    "NaN value": (EVERY, partial(bad_value, np.nan)),
    "infinite value": (EVERY, partial(bad_value, -np.inf)),
    "stored by component": (EVERY, partial(stored_as, by_component)),
    "null blocks": (EVERY, lambda form: Case(grouped(None, tidy(form), None))),
    "two blocks": (EVERY - IMAGES, partial(two_blocks, 0)),
    "blocks with ghosts": (MESHES, partial(two_blocks, SIZE[0] * SIZE[1])),
}
if core.vtkVersion.GetVTKMajorVersion() * 100 + core.vtkVersion.GetVTKMinorVersion() >= 907:
    AWKWARD["implicit arrays"] = (EVERY, partial(stored_as, implicit))
    AWKWARD["implicit cells"] = (MESHES, implicit_cells)
