"""Meshes as users have them."""

import numpy as np
import pytest
from bridge import add_array, array, field, output, points_of, polydata, source
from checks import assert_refused, warned
from feast_models import QUAD
from paraview import simple
from paraview.simple import BoundaryCondition, ElasticDeformation
from scipy.spatial.transform import Rotation
from solid_meshes import VTK_TYPES, Mesh, block
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import (
    vtkMultiBlockDataSet,
    vtkRectilinearGrid,
    vtkStructuredGrid,
)

HEX = "hexahedron 8"


def pulled(given, **properties):
    """By a stress of 0.01 along x."""
    loaded = BoundaryCondition(
        BoundaryCondition(given), Type="Traction", Side="X Max", Vector=[0.01, 0, 0]
    )
    return ElasticDeformation(loaded, **{"PoissonRatio": 0, "Tolerance": 1e-10, **properties})


def assert_uniform(result):
    assert abs(array(result, "Stress") - [0.01, 0, 0, 0, 0, 0]).max() < 1e-8


def bar(kind, start=0, counts=(3, 2, 2), jitter=0.2):
    flat = kind.startswith(("tri", "quad"))
    return block(kind, counts[: 3 - flat], (2, 1, 1), jitter).mapped(
        lambda x, y, z: [x + start, y, z]
    )


def blocks(*grids):
    group = vtkMultiBlockDataSet()
    for index, grid in enumerate(grids):
        group.SetBlock(index, grid)
    return source(group)


@pytest.mark.parametrize("kind", VTK_TYPES)
def test_a_mirrored_mesh_takes_pressure_and_weight(kind):
    mesh = bar(kind).mapped(lambda x, y, z: [x, -y, z])
    loaded = BoundaryCondition(
        BoundaryCondition(mesh.source()), Type="Pressure", Side="X Max", Pressure=-0.01
    )
    assert_uniform(output(ElasticDeformation(loaded, PoissonRatio=0, Tolerance=1e-10)))
    weighed = output(ElasticDeformation(loaded, Gravity=[0, -1e-4, 0], Density=3))
    assert array(weighed, "Reactions")[0] == pytest.approx([-0.01, 6e-4, 0], abs=1e-7)


@pytest.mark.parametrize(
    "kinds",
    [
        ("quadrilateral 4", "triangle 3"),
        ("quadrilateral 8", "triangle 3"),
        ("pyramid 13", HEX),
        (HEX, "pyramid 5"),
    ],
)
@pytest.mark.parametrize("more", [{}, {"Refinements": 1, "ElementOrder": "Quadratic"}], ids=str)
def test_mixed_cells_are_one_body(kinds, more):
    both = simple.MergeBlocks(
        blocks(bar(kinds[0], jitter=0).grid(), bar(kinds[1], 2, jitter=0).grid())
    )
    assert_uniform(output(pulled(both, **more)))


def test_structured_grids():
    curved, straight = vtkStructuredGrid(), vtkRectilinearGrid()
    axes = [np.array([0, 1, 3, 4.0]), np.array([0, 0.5, 2]), np.array([0, 1.0])]
    curved.SetDimensions(4, 3, 2)
    curved.SetPoints(
        polydata(np.stack(np.meshgrid(*axes, indexing="ij")).T.reshape(-1, 3)).GetPoints()
    )
    straight.SetDimensions(4, 3, 2)
    for name, values in zip("XYZ", axes, strict=True):
        getattr(straight, f"Set{name}Coordinates")(numpy_to_vtk(values, deep=True))
    for grid in (curved, straight):
        assert_uniform(output(pulled(source(grid))))
    assert points_of(output(pulled(source(curved))))[:, 0].max() == pytest.approx(4.04)


@pytest.mark.parametrize(
    ("model", "across"), [("Plane Stress", [-0.003, 0]), ("Plane Strain", [0, 0.003])]
)
def test_a_flat_surface_is_a_plane_mesh(model, across):
    held = BoundaryCondition(simple.Plane(Point1=[0.5, -0.5, 0], XResolution=3), Axes=[1, 0, 0])
    loaded = BoundaryCondition(held, Type="Force", Side="X Max", Vector=[0.01, 0, 0])
    result = output(ElasticDeformation(loaded, PlaneModel=model, Refinements=2))
    assert np.c_[array(result, "Strain")[:, 2], array(result, "Stress")[:, 2]] == pytest.approx(
        np.tile(across, (8, 1)), abs=1e-7
    )


def test_a_tilted_plane_far_from_the_origin():
    turn, mesh = Rotation.from_rotvec([0.3, -0.5, 0.4]).as_matrix(), bar("quadrilateral 8")
    x = mesh.points[:, 0]
    given = Mesh(mesh.points @ turn.T + 1e5, mesh.cells, mesh.kind).source(start=x == 0)
    held = BoundaryCondition(given, Region="Array", RegionArray=["POINTS", "start"])
    loaded = BoundaryCondition(
        held,
        Type="Pressure",
        Pressure=-0.01,
        Region="Face",
        FacePoint=list(turn @ [2, 0.5, 0] + 1e5),
    )
    result = output(ElasticDeformation(loaded, PoissonRatio=0))
    assert array(result, "Displacement") == pytest.approx(0.01 * np.outer(x, turn[:, 0]), abs=1e-7)
    assert array(result, "Stress")[:, 3] == pytest.approx(0.01 * turn[0, 0] * turn[1, 0], rel=1e-4)


def test_blocks_are_one_body_with_a_material_each():
    given = blocks(bar(HEX, jitter=0).grid(), None, bar(HEX, 2, jitter=0).grid())
    solved = pulled(
        given, ModulusSource="Table", MaterialTable=[0, 1, 0, 1, 2, 100, 0, 1], ComputeElements=1
    )
    result = output(solved)
    for index, strain in ((0, 0.01), (2, 1e-4)):
        assert_uniform(result.GetBlock(index))
        assert array(result.GetBlock(index), "Strain")[:, 0] == pytest.approx(strain, rel=1e-6)
        assert not output(given).GetBlock(index).GetPointData().HasArray("Stress")
    assert points_of(result.GetBlock(2))[:, 0].max() == pytest.approx(4.0202)
    assert field(result, "SolidVolume") == pytest.approx(4)
    assert set(array(output(solved, 1), "Strain")[:, 0].round(6)) == {
        np.float32(0.01),
        np.float32(1e-4),
    }


def test_stress_is_not_smeared_across_materials():
    mesh = bar(QUAD, counts=(2, 4), jitter=0)
    grid = mesh.grid()
    add_array(
        grid.GetCellData(), "E", np.where(mesh.points[mesh.cells, 1].mean(axis=1) < 0.5, 1.0, 7)
    )
    moved = BoundaryCondition(
        BoundaryCondition(source(grid)), Type="Displacement", Side="X Max", Vector=[0.02, 0, 0]
    )
    solved = ElasticDeformation(
        moved,
        ModulusSource="Array",
        ModulusArray=["CELLS", "E"],
        PoissonRatio=0,
        Refinements=2,
        ComputeElements=1,
        Tolerance=1e-10,
    )
    assert array(output(solved), "Stress")[:, 0] == pytest.approx(
        np.where(mesh.points[:, 1] < 0.5, 0.01, 0.07)
    )
    assert np.unique(array(output(solved, 1), "Stress")[:, 0].round(6)) == pytest.approx(
        [0.01, 0.07]
    )


def test_a_face_and_a_selection_on_a_mesh():
    given = blocks(bar(HEX, jitter=0).grid(), bar(HEX, 2, jitter=0).grid())
    chosen = simple.SelectionQuerySource(ElementType=0, QueryString="points[:, 0] == 0")
    held = BoundaryCondition(given, Region="Selection", Selection=chosen)
    loaded = BoundaryCondition(
        held, Type="Force", Region="Face", FacePoint=[4, 0.5, 0.5], Vector=[0.01, 0, 0]
    )
    assert_uniform(output(ElasticDeformation(loaded, PoissonRatio=0, Tolerance=1e-10)).GetBlock(1))
    face = BoundaryCondition(bar("tetrahedron 10").source(), Region="Face", FacePoint=[2, 0.5, 0.5])
    assert output(face, 1).GetBounds() == pytest.approx([2, 2, 0, 1, 0, 1])


def test_loose_parts_and_unused_points_are_left_out():
    near, far = bar(HEX), bar(HEX).mapped(lambda x, y, z: [x / 2 + 0.5, y + 3, z])
    mesh = Mesh(
        np.vstack([near.points, far.points, [1, 9, 9]]),
        np.vstack([near.cells, far.cells + len(near.points)]),
        HEX,
    )
    result = warned(pulled(mesh.source(), Refinements=1), "96 of 192 elements")
    assert array(result, "VonMises") == pytest.approx(0.01 * (mesh.points[:, 1] < 2))


def test_linear_tetrahedra_are_warned_of_and_quadratic_ones_bend_right():
    held = BoundaryCondition(block("tetrahedron 4", (20, 2, 2), (10, 1, 1)).source())
    loaded = BoundaryCondition(held, Type="Force", Side="X Max", Vector=[0, 1e-5, 0])
    warned(ElasticDeformation(loaded, ElementOrder="As Input"), "too stiff.*ElementOrder")
    result = output(ElasticDeformation(loaded, ElementOrder="Quadratic"))
    assert array(result, "Displacement")[:, 1].max() == pytest.approx(
        1e-5 * (4000 + 31.2), rel=0.015
    )


@pytest.mark.parametrize(
    ("kind", "swapped"), [(QUAD, [0, 1, 3, 2]), (HEX, [1, 0, 2, 3, 4, 5, 6, 7])]
)
def test_a_twisted_cell_is_named(kind, swapped):
    mesh = bar(kind)
    mesh.cells[4] = mesh.cells[4, swapped]
    assert_refused(pulled(mesh.source()), "Cell 4 is inverted")
    assert_refused(
        pulled(blocks(bar(kind, -2).grid(), mesh.grid())), "Cell 4 of block 1 is inverted"
    )


def test_meshes_that_cannot_be_solved_are_refused():
    mesh = bar(HEX)
    assert_refused(pulled(mesh.source(), Refinements=30), "Refinements is 30")
    assert_refused(pulled(mesh.source(), Refinements=12), "limit.*Lower Refinements")
    assert_refused(pulled(mesh.source(), ModulusSource="Array"), "cell array for ModulusArray")
    assert_refused(
        pulled(
            mesh.source(E=mesh.points[:, 0]), ModulusSource="Array", ModulusArray=["POINTS", "E"]
        ),
        "Point Data to Cell Data",
    )
    assert_refused(pulled(bar(QUAD).source(), Gravity=[0, 0, 1]), "Gravity acts across")
    assert_refused(pulled(simple.Line()), "no solid or flat cells")
    assert_refused(
        pulled(source(Mesh(mesh.points, mesh.cells[:, :7], HEX).grid())), "Cell 0 has 7 points"
    )
    assert_refused(pulled(source(Mesh(mesh.points[:-1], mesh.cells, HEX).grid())), "damaged")
    grouped = simple.GroupDatasets(Input=[BoundaryCondition(mesh.source()), bar(HEX, 2).source()])
    assert_refused(ElasticDeformation(grouped), "Group the blocks first")
