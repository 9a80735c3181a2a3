"""The parts of volume meshes and images, and parts that an array names."""

import numpy as np
import pytest
from assemblies import brick, multiblock, rows_of
from bridge import add_array, array, image, output, polydata, source
from checks import assert_refused
from paraview import simple
from solid_meshes import block
from vtkmodules.vtkCommonCore import vtkIdList
from vtkmodules.vtkCommonDataModel import (
    VTK_POLYHEDRON,
    VTK_TRIANGLE,
    vtkStructuredGrid,
    vtkUnstructuredGrid,
)

PART = ["CELLS", "part"]


def relations(data, **properties):
    """Each with its distance or depth."""
    given = data if hasattr(data, "SMProxy") else source(data)
    return {
        (row["FirstName"], row["SecondName"]): (
            row["Relation"],
            pytest.approx(row["Distance"] + row["Depth"], rel=0.01),
        )
        for row in rows_of(output(simple.MeshIntersections(given, **properties), 3))
    }


def structured(points):
    """From [k, j, i, axis]."""
    grid = vtkStructuredGrid()
    grid.SetDimensions(*points.shape[2::-1])
    grid.SetPoints(polydata(points.reshape(-1, 3)).GetPoints())
    return grid


def lattice(side):
    return np.indices((side + 1,) * 3, float)[::-1].transpose(1, 2, 3, 0)


def cube_of_five(kind):
    if kind == "image":
        return image(np.zeros((6, 6, 6)), origin=[0, 0, 0])
    if kind == "structured":
        return structured(lattice(5).astype(np.float32))
    if kind == "polyhedra":
        mesh, grid = cube_of_five("hexahedron 8"), vtkUnstructuredGrid()
        grid.SetPoints(mesh.GetPoints())
        for cell in map(mesh.GetCell, range(125)):
            stream = vtkIdList()
            stream.InsertNextId(6)
            for face in map(cell.GetFace, range(6)):
                for entry in (4, *map(face.GetPointId, range(4))):
                    stream.InsertNextId(entry)
            grid.InsertNextCell(VTK_POLYHEDRON, stream)
        return grid
    return block(kind, (5, 5, 5), (5, 5, 5)).grid()


@pytest.mark.parametrize(
    "kind",
    ["image", "structured", "polyhedra", "hexahedron 8", "tetrahedron 4", "hexahedron 20"],
)
def test_materials_of_one_mesh_are_closed_parts(kind):
    """A core in a coat in a shell."""
    mesh = cube_of_five(kind)
    bounds = np.array([mesh.GetCell(i).GetBounds() for i in range(mesh.GetNumberOfCells())])
    layer = abs(bounds.reshape(-1, 3, 2).mean(axis=2) - 2.5).max(axis=1).round()
    add_array(mesh.GetCellData(), "part", layer)
    assert relations(mesh, PartArray=PART, Clearance=2) == {
        ("0", "1"): ("Touches", 0),
        ("0", "2"): ("Near", 1),
        ("1", "2"): ("Touches", 0),
    }
    others = {"buried": brick([2.2] * 3, [2.8] * 3), "pin": brick([2, 2, 4.6], [3, 3, 7])}
    assert relations(mesh, PartArray=PART, Other=source(multiblock(others))) == {
        ("0", "buried"): ("Contains", 0),
        ("2", "pin"): ("Crosses", 0.4),
    }


@pytest.mark.parametrize("form", ["structured", "hexahedra", "surfaces"])
def test_blocks_that_share_warped_faces_touch(form):
    points = lattice(4)
    points[..., 2] += 0.8 * np.sin(points[..., 0]) * np.sin(1.3 * points[..., 1])
    for upper in (points[2:, ::-1], points[2:].transpose(0, 2, 1, 3)[:, ::-1]):
        halves = [source(structured(each)) for each in (points[:3], upper)]
        convert = {"hexahedra": simple.CleantoGrid, "surfaces": simple.ExtractSurface}.get(form)
        blocks = [output(convert(each) if convert else each) for each in halves]
        assert list(relations(multiblock(blocks)).values()) == [("Touches", 0)]


@pytest.mark.parametrize("height", [1, 2])
def test_triangles_on_the_faces_of_tetrahedra_add_nothing(height):
    mesh = block("tetrahedron 4", (2, 2, 2), (2, 2, 2))
    grid = mesh.grid()
    on_plane = mesh.points[mesh.cells, 2] == height
    for cell, on in zip(mesh.cells, on_plane, strict=True):
        if on.sum() == 3 and mesh.points[cell, 2].min() < height:
            grid.InsertNextCell(VTK_TRIANGLE, 3, cell[on])
    assert grid.GetNumberOfCells() == len(mesh.cells) + 8
    parts = multiblock({"solid": grid, "chip": brick([0.8, 0.8, 0.9], [1.2, 1.2, 1.9])})
    assert relations(parts) == {("solid", "chip"): ("Contains", 0)}


@pytest.mark.parametrize(
    ("origin", "expected"),
    [([2, 0, 0], ("Touches", 0)), ([3, 0, 0], ("Near", 1)), ([2, 1, 0], ("Touches", 0))],
)
def test_images_on_one_lattice_are_parts(origin, expected):
    first, second = (image(np.zeros((3, 3, 3)), origin=each) for each in ([0, 0, 0], origin))
    assert relations(multiblock({"a": first, "b": second}), Clearance=5) == {("a", "b"): expected}


def test_regions_count_within_their_blocks():
    pair = np.concatenate([brick([0, 0, 0], [1, 1, 1]), brick([0, 0, 2], [1, 1, 3])])
    blocks = multiblock({"pair": pair, "plate": brick([-1, -1, 1], [2, 2, 1.75])})
    # One by one, since ParaView 6.1's Connectivity gives all blocks the array of the last.
    for i in range(2):
        blocks.SetBlock(i, output(simple.Connectivity(simple.Clean(source(blocks.GetBlock(i))))))
    regions = source(blocks)
    assert relations(regions, PartArray=["CELLS", "RegionId"], Clearance=0.5) == {
        ("pair/0", "plate/0"): ("Touches", 0),
        ("pair/1", "plate/0"): ("Near", 0.25),
    }
    assert array(output(regions).GetBlock(1), "RegionId").max() == 0


def test_the_regions_of_another_block_are_refused_with_advice_that_works():
    pair = np.concatenate([brick([0, 0, 0], [1, 1, 1]), brick([0, 0, 2], [1, 1, 3])])
    blocks = multiblock({"pair": pair, "plate": brick([-1, -1, 1], [2, 2, 1.75])})
    regions = {"PartArray": ["CELLS", "RegionId"], "Clearance": 0.5}
    merged = simple.MergeBlocks(simple.Clean(source(blocks)), MergePoints=0)
    found = relations(simple.Connectivity(merged), **regions)
    assert sorted(found.values()) == [("Near", 0.25), ("Touches", 0)]
    for i in range(2):
        add_array(blocks.GetBlock(i).GetCellData(), "RegionId", np.zeros(12, int))
    assert_refused(simple.MeshIntersections(source(blocks), **regions), "each cell.*Merge Blocks")
