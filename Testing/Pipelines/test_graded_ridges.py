"""Ridges on grids whose cells have very different sizes."""

import numpy as np
import pytest
from bridge import add_array, array, field, output, polydata, source
from checks import assert_refused, warned
from graded_grids import (
    cores,
    curvilinear,
    filled,
    off_line,
    positions_in,
    rectilinear,
    recut,
    refined,
    simplices,
    stretched,
)
from paraview.simple import Delaunay2D, DimensionAwareRidges, GroupDatasets, Threshold
from pieces import applied, piece
from scipy.spatial.transform import Rotation
from skeletons import Skeleton
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import VTK_POLYGON, VTK_PYRAMID, VTK_QUAD, VTK_WEDGE
from vtkmodules.vtkFiltersCore import vtkAppendFilter, vtkConvertToPolyhedra
from vtkmodules.vtkFiltersGeometry import vtkLinearToQuadraticCellsFilter

X, SLANT = (1, 0, 0), (1, 0.5, 0.3)
TURN = Rotation.from_euler("xyz", [20, 35, 50], degrees=True).as_matrix()
PAIR = [((0, y, 0), X, 0.042) for y in (-0.1, 0.1)]
either_data = pytest.mark.parametrize("on_cells", [False, True], ids=["points", "cells"])


def duct():
    return rectilinear(np.linspace(0, 2, 11), stretched(), stretched())


def strip():
    return rectilinear(np.linspace(0, 2, 11), stretched())


def ridges(grid, values, on_cells=False, **properties):
    return DimensionAwareRidges(source(filled(grid, values, on_cells)), **properties)


def assert_cores(found, lines, length, back=lambda p: p):
    """Each is one curve from end to end, near its axis and with its radius."""
    assert found.counts == (len(lines), len(lines), 0)
    for through, along, radius in lines:
        off = [off_line(back(found.points[line]), through, along).max() for line in found.lines]
        own = np.argmin(off)
        assert off[own] < 0.35 * radius
        assert found.column("Length")[own] == pytest.approx(length, rel=0.1)
        assert found.column("MeanRadius")[own] == pytest.approx(radius, rel=0.15)


@either_data
@pytest.mark.parametrize(
    "grid", [duct, lambda: simplices(duct()), strip, lambda: simplices(strip())]
)
def test_two_cores_in_a_wide_far_field(grid, on_cells):
    assert_cores(Skeleton(ridges(grid(), cores(*PAIR), on_cells)), PAIR, 2)


@either_data
@pytest.mark.parametrize("place", [(0, 4, 4.5), (0, 0, 5)])
def test_a_wide_core_in_the_coarse_cells(place, on_cells):
    lines = [*PAIR, (place, X, 1.5)]
    assert_cores(Skeleton(ridges(duct(), cores(*lines), on_cells)), lines, 2)


def test_a_wide_core_around_the_fine_cells():
    lines = [((0, 0.1, 0), X, 1)]
    assert_cores(Skeleton(ridges(duct(), cores(*lines))), lines, 2)


@pytest.mark.parametrize("grid", [duct, strip])
def test_a_bent_grid_at_a_tilt(grid):
    def sway(p):
        return np.outer(0.05 * p[:, 0] ** 2 * (1 + 0.05 * p[:, 1]), [0, 1, 0])

    plain = filled(grid(), cores(*PAIR))
    bent = curvilinear(plain, lambda p: (p + sway(p)) @ TURN.T)
    bent.GetPointData().ShallowCopy(plain.GetPointData())
    found = Skeleton(DimensionAwareRidges(source(bent)))
    assert_cores(found, PAIR, 2, lambda p: p @ TURN - sway(p @ TURN))


def test_a_core_runs_through_the_cracks_at_hanging_nodes():
    grid = refined(cell_size, 2)
    positions = positions_in(grid)
    positions += 0.1 * np.sin(3 * positions[:, [1, 0, 2]])
    for slope in (0.1, 0.4, 0.9):
        core = cores(((0, 0, 0), (1, slope, 0), 0.45))
        assert Skeleton(ridges(grid, core)).counts == (1, 1, 0)


CELLS = {
    "wedges": lambda g: recut(g, VTK_WEDGE, [[0, 2, 1, 4, 6, 5], [0, 3, 2, 4, 7, 6]]),
    "pyramids": lambda g: recut(
        g, VTK_PYRAMID, [[0, 1, 2, 3, 6], [0, 4, 5, 1, 6], [0, 3, 7, 4, 6]]
    ),
    "polyhedra": lambda g: applied(vtkConvertToPolyhedra(), g),
    "polygons": lambda g: recut(g, VTK_POLYGON, [[0, 1, 2, 3]]),
}


@pytest.mark.parametrize("kind", CELLS)
def test_other_cells_are_interpolated(kind):
    across = stretched(41) / 2
    grid = rectilinear(np.linspace(0, 2, 5), across, [0] if kind == "polygons" else across)
    grid = filled(CELLS[kind](applied(vtkAppendFilter(), curvilinear(grid, np.copy))), cores(*PAIR))
    add_array(grid.GetPointData(), "Place", positions_in(grid))
    found = Skeleton(DimensionAwareRidges(source(grid), Scalars=["POINTS", "Value"]))
    assert_cores(found, PAIR, 2)
    assert found["Place"] == pytest.approx(found.points, abs=1e-4)


def test_cells_of_higher_order():
    grid = applied(vtkLinearToQuadraticCellsFilter(), simplices(strip()))
    assert_cores(Skeleton(ridges(grid, cores(*PAIR))), PAIR, 2)


@pytest.mark.parametrize(
    "kind", ["quadrilaterals", "triangles", "hexahedra", "tetrahedra", "wedges"]
)
@pytest.mark.parametrize("bend", [0, 0.15])
def test_curved_quadratic_cells_are_interpolated(kind, bend):
    """Isoparametric cells hold their own positions exactly."""
    across, flat = np.linspace(-2, 2, 9), kind in ("quadrilaterals", "triangles")
    grid = rectilinear(np.linspace(0, 6, 7), across, [0] if flat else across)
    grid = applied(vtkAppendFilter(), curvilinear(grid, np.copy))
    cut = {"triangles": simplices, "tetrahedra": simplices, "wedges": CELLS["wedges"]}
    grid = applied(vtkLinearToQuadraticCellsFilter(), cut.get(kind, lambda same: same)(grid))
    places = positions_in(grid)
    places[:, 1] += bend * np.sin(1.5 * places[:, 0])
    grid.GetPoints().Modified()
    add_array(filled(grid, cores(((0, 0, 0), X, 0.7))).GetPointData(), "Place", places.copy())
    found = Skeleton(DimensionAwareRidges(source(grid), Scalars=["POINTS", "Value"]))
    assert np.ptp(found.points[:, 0]) > 5.5
    assert abs(found.points[:, 1:]).max() < 0.05
    assert found["Place"] == pytest.approx(found.points, abs=1e-4)


@either_data
def test_two_fine_regions(on_cells):
    places = [(0, 1, 1), (0, -1, -0.5)]
    grid = refined(
        lambda p: np.clip(0.4 * (np.minimum(*[off_line(p, a, X) for a in places]) - 0.3), 0.07, 1),
        side=4,
    )
    lines = [((0, y + side, z), X, 0.1) for _, y, z in places for side in (-0.2, 0.2)]
    assert_cores(Skeleton(ridges(grid, cores(*lines), on_cells)), lines, 4)


def test_a_fine_region_at_a_slant():
    grid = refined(lambda p: np.clip(0.4 * (off_line(p, (0, 0, 0), SLANT) - 0.3), 0.07, 1))
    lines = [((0, y, 0), SLANT, 0.1) for y in (-0.22, 0.22)]
    assert_cores(Skeleton(ridges(grid, cores(*lines))), lines, 8 * np.linalg.norm(SLANT))


def cell_size(p):
    return 0.04 + 0.12 * np.linalg.norm(p, axis=1)


@either_data
@pytest.mark.parametrize("along", [X, (1, 0.6, 0), (1, -0.15, 0), SLANT, (1, -0.8, 0.7)], ids=str)
def test_a_core_that_spreads_into_coarse_cells_is_one_curve(along, on_cells):
    def spreading(p):
        return np.exp2(-((off_line(p, (0, 0.01, 0), along) / (1.4 * cell_size(p))) ** 2))

    found = Skeleton(ridges(refined(cell_size, 3 if along[2] else 2), spreading, on_cells))
    assert found.counts == (1, 1, 0)
    end = 4 * np.array([along])
    shortfall = 2 * np.linalg.norm(end) - found.column("Length")[0]
    assert -0.2 < shortfall < 2 * cell_size(end)[0]
    assert np.all(off_line(found.points, (0, 0.01, 0), along) < 0.7 * cell_size(found.points))
    assert found["Radius"].min() < 0.1 < 0.5 < found["Radius"].max()


def test_a_ring_through_all_levels_is_closed():
    def size(p):
        return 0.02 + 0.065 * np.linalg.norm(p - [2, 0, 0], axis=1)

    def ring(p):
        return np.exp2(-(((np.linalg.norm(p, axis=1) - 2) / (2 * size(p))) ** 2))

    found = Skeleton(ridges(refined(size, 2), ring))
    assert found.counts == (1, 1, 0)
    assert set(found["Degree"]) == {2}
    assert found.column("Length") == pytest.approx(4 * np.pi, rel=0.02)


def test_a_sheet_through_all_levels_is_one_plate():
    normal = np.array([0.2, 0.1, 1]) / np.sqrt(1.05)
    found = Skeleton(
        ridges(refined(cell_size), lambda p: np.exp2(-((p @ normal / (1.3 * cell_size(p))) ** 2)))
    )
    assert found.counts == (1, 0, 1)
    # Seen from above, nearly each place lies in one triangle, and all face one way.
    corners = found.points[found.triangles] @ [1, 1j, 0]
    places = np.random.default_rng(0).uniform(-3.5, 3.5, (500, 2)) @ [1, 1j]
    offsets = corners - places[:, None, None]
    turns = np.sign((offsets.conj() * np.roll(offsets, 1, axis=2)).imag).sum(axis=2)
    assert max(np.mean(np.sum(turns == way, axis=1) == 1) for way in (-3, 3)) > 0.98
    assert np.mean(np.sum(abs(turns) == 3, axis=1) > 1) < 0.01


def test_two_sheets_in_a_grid_that_is_fine_across_them():
    grid = rectilinear(np.linspace(0, 2, 11), stretched(), np.linspace(0, 2, 11))
    found = Skeleton(ridges(grid, lambda p: np.exp2(-(((abs(p[:, 1]) - 0.1) / 0.042) ** 2))))
    assert found.counts == (2, 0, 2)
    assert abs(found.points[:, 1]) == pytest.approx(0.1, abs=0.01)
    assert found.column("Area") == pytest.approx(4, rel=0.05)


def test_thresholds_and_lengths_are_those_of_the_whole():
    def values(p):
        return cores(*PAIR)(p) + 0.1 * cores(((0, 5, 0), X, 1.2))(p)

    assert len(Skeleton(ridges(strip(), values)).lines) == 2
    assert len(Skeleton(ridges(strip(), values, StrengthThresholds=[0.005, 0.02])).lines) == 3
    grid, core = refined(cell_size, 2), cores(((0, 0, 0), X, 0.5))
    assert len(Skeleton(ridges(grid, core, MinimumLength=7)).lines) == 1
    warned(ridges(grid, core, MinimumLength=9), "Nothing was found")


def test_arrays_and_fields_come_along():
    grid = filled(strip(), cores(*PAIR))
    add_array(grid.GetPointData(), "Place", positions_in(grid))
    add_array(grid.GetCellData(), "Zone", np.full(grid.GetNumberOfCells(), 7, np.int16))
    found = Skeleton(DimensionAwareRidges(source(grid), Scalars=["POINTS", "Value"]))
    assert found["Place"] == pytest.approx(found.points, abs=1e-5)
    assert set(found["Zone"]) == {7}
    assert found["Strength"].max() <= 1.05 * field(found.data, "MaximumStrength")
    assert array(found.data, "AppliedRange").ravel() == pytest.approx([0, 1], abs=0.05)


def test_blocks():
    grid = filled(simplices(strip()), cores(*PAIR))
    blocks = GroupDatasets(Input=[source(piece(grid, "even", k, 3)) for k in range(3)])
    assert_cores(Skeleton(DimensionAwareRidges(blocks)), PAIR, 2)


def test_where_blocks_overlap_the_finer_counts():
    fine = rectilinear(np.linspace(0, 2, 101), np.linspace(-0.4, 0.4, 41))
    coarse = rectilinear(np.linspace(0, 2, 9), np.linspace(-10, 10, 81))
    blocks = GroupDatasets(
        Input=[source(filled(simplices(g), cores(*PAIR))) for g in (fine, coarse)]
    )
    assert_cores(Skeleton(DimensionAwareRidges(blocks)), PAIR, 2)


def test_options_change_without_new_data():
    proxy = ridges(strip(), cores(*PAIR))
    first = Skeleton(proxy).points.copy()
    proxy.Scale = 0.15
    assert Skeleton(proxy).counts == (1, 1, 0)
    proxy.Scale = 0.03
    assert_cores(Skeleton(proxy), PAIR, 2)
    assert Skeleton(proxy)["Scale"] == pytest.approx(0.03)
    proxy.Scale, proxy.ComputeClassification = 0, 1
    assert np.array_equal(Skeleton(proxy).points, first)
    assert array(output(proxy, 1), "Dimension").max() == 1
    proxy.Dimension = "Surfaces"
    assert_refused(proxy, "2D image has ridge curves only")


def test_the_threads_change_nothing():
    grid, core = simplices(refined(cell_size)), cores(((0, 0, 0), SLANT, 0.4))
    one, three = (Skeleton(ridges(grid, core, True, Threads=count)) for count in (1, 3))
    assert len(one.points) > 0
    assert np.array_equal(one.points, three.points)


def test_an_even_but_irregular_mesh_is_one_image():
    points = np.c_[np.random.default_rng(0).uniform(-2, 2, (30000, 2)), np.zeros(30000)]
    mesh = Delaunay2D(source(filled(polydata(points), cores(((0, 0, 0), X, 0.1)))))
    proxy = DimensionAwareRidges(mesh, ComputeClassification=1)
    size = output(proxy, 1).GetDimensions()
    given = DimensionAwareRidges(mesh, SamplingDimensions=list(size))
    assert np.array_equal(Skeleton(proxy).points, Skeleton(given).points)


def wake(p):
    """Along y = x / 2."""
    return np.exp2(-(((p[:, 1] - 0.5 * p[:, 0]) / (0.5 + 0.1 * np.hypot(p[:, 0], p[:, 1]))) ** 2))


def assert_wake(found, back=lambda p: p, height=0):
    assert found.counts == (1, 1, 0)
    points = back(found.points)
    assert off_line(points, (0, 0, height), (1, 0.5, 0)).max() < 0.5
    assert points[:, 2] == pytest.approx(height, abs=1e-4)
    assert found.column("Length") == pytest.approx(np.hypot(20, 10), rel=0.08)


def unstructured(grid):
    return applied(vtkAppendFilter(), curvilinear(grid, np.copy))


@either_data
@pytest.mark.parametrize("thickness", [0.01, 0.1, 30])
@pytest.mark.parametrize("x", [stretched(), np.linspace(-10, 10, 61)], ids=["graded", "even"])
def test_one_layer_of_cells_is_flat(x, thickness, on_cells):
    found = Skeleton(ridges(rectilinear(x, x, [0, thickness]), wake, on_cells))
    assert_wake(found, height=thickness / 2)


@either_data
def test_a_layer_has_the_curves_of_its_middle(on_cells):
    x = stretched()

    def values(p):
        return wake(p) + (p[:, 2] - 0.5) * p[:, 0]

    layer = Skeleton(ridges(rectilinear(x, x, [0, 1]), values, on_cells))
    middle = Skeleton(ridges(rectilinear(x, x, [0.5]), values, on_cells))
    assert layer.points == pytest.approx(middle.points, abs=1e-4)


@pytest.mark.parametrize("kind", ["hexahedra", "wedges", "polyhedra", "tetrahedra"])
@pytest.mark.parametrize(("precision", "on_cells"), [(np.float32, False), (np.float64, True)])
def test_a_layer_of_any_cells_at_a_tilt(kind, precision, on_cells):
    grid = unstructured(rectilinear(stretched(), stretched(), [0, 0.01]))
    grid = {**CELLS, "hexahedra": lambda g: g, "tetrahedra": simplices}[kind](grid)
    filled(grid, wake, on_cells)
    grid.GetPoints().SetData(numpy_to_vtk((positions_in(grid) @ TURN.T).astype(precision), True))
    assert_wake(Skeleton(DimensionAwareRidges(source(grid))), lambda p: p @ TURN, 0.005)


def test_two_layers_are_a_volume():
    x = np.linspace(-10, 10, 41)
    grid = rectilinear(x, x, [0, 1.5, 4])
    assert Skeleton(ridges(grid, wake)).counts == (1, 0, 1)


def with_hot(place, value):
    def values(p):
        own = wake(p)
        own[np.linalg.norm(p[:, :2] - place, axis=1).argmin()] = value
        return own

    return values


@either_data
@pytest.mark.parametrize(("place", "value"), [((0.1, -0.9), 1e4), ((-3, 4), 30), ((6, -6), -1e4)])
@pytest.mark.parametrize("z", [[0], [-0.05, 0.05]], ids=["flat", "layer"])
def test_a_hot_value_is_left_out(z, place, value, on_cells):
    grid = rectilinear(stretched(), stretched(), z)
    found = Skeleton(ridges(grid, with_hot(place, value), on_cells))
    assert_wake(found)
    assert array(found.data, "AppliedRange").ravel() == pytest.approx([0, 1], abs=0.05)


def test_the_warning_names_a_remedy_for_a_hot_patch():
    def values(fill):
        return lambda p: np.where(np.hypot(p[:, 0] + 3, p[:, 1] - 4) < 0.9, fill, wake(p))

    x = stretched()
    warned(ridges(rectilinear(x, x), values(1e4), MinimumLength=15), "outliers")
    grid = source(filled(rectilinear(x, x), values(1e4)))
    cut = Threshold(grid, Scalars=["POINTS", "Value"], LowerThreshold=0, UpperThreshold=2)
    assert_wake(Skeleton(DimensionAwareRidges(cut)))
    assert_wake(Skeleton(ridges(rectilinear(x, x), values(np.nan))))


def test_the_order_of_duplicate_cells_changes_nothing():
    grid = recut(unstructured(strip()), VTK_QUAD, [[0, 1, 2, 3]] * 2)
    half = grid.GetNumberOfCells() // 2
    filled(grid, cores(*PAIR), True)
    found = []
    for copies, threads in (([1, 2], 1), ([2, 1], 1), ([1, 2], 3)):
        add_array(grid.GetCellData(), "Copy", np.repeat(np.array(copies, float), half))
        proxy = DimensionAwareRidges(source(grid), Scalars=["CELLS", "Value"], Threads=threads)
        assert_cores(Skeleton(proxy), PAIR, 2)
        found.append(Skeleton(proxy)["Copy"].copy())
    assert np.array_equal(found[0], found[1])
    assert np.array_equal(found[0], found[2])
