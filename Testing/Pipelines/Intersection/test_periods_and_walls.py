"""Periodic axes, and spheres against the faces of a wall."""

import itertools

import numpy as np
import pytest
from assemblies import ball, loose, multiblock, point_distances, quartered, turned
from bridge import add_array, array, cell_array, field, output, polydata, source
from checks import assert_refused
from paraview import simple
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from vtkmodules.vtkCommonDataModel import vtkTable

SPHERES = {"Boxes": "Spheres at Points"}


def pairs_of(found, *more):
    table = output(found, 1)
    columns = [array(table, name) for name in ("First", "Second", *more)]
    return np.column_stack(columns)[np.lexsort(columns[1::-1])]


def shifts_of(period):
    return np.array(list(itertools.product(*[{-length, 0, length} for length in period])))


@pytest.mark.parametrize("period", [(1, 0.75, 0.5), (0, 0.75, 0), (1, 0, 0.5)])
@pytest.mark.parametrize("laps", [0, 3])
@pytest.mark.parametrize(("norm", "size"), [(2, {"Radius": 0.015}), (np.inf, {"EdgeLength": 0.03})])
def test_pairs_equal_those_of_a_periodic_tree(period, laps, norm, size):
    random = np.random.default_rng(1)
    centres = random.random((5000, 3)) * [1, 0.75, 0.5]
    near = cKDTree(centres, boxsize=period).query_pairs(0.03, norm, output_type="ndarray")
    near = near[np.lexsort(near.T[::-1])]
    unwrapped = centres - 7.3 + random.integers(-laps, laps + 1, centres.shape) * period
    given = source(polydata(unwrapped))
    found = simple.BoxIntersections(given, Period=period, ComputeClusters=1, **size)
    assert np.array_equal(pairs_of(found), near)
    counted = simple.BoxIntersections(given, Period=period, ComputeClusters=1, ListPairs=0, **size)
    labels = connected_components(coo_matrix((near[:, 0] + 1, near.T), (5000, 5000)), False)[1]
    for each in (output(found), output(counted)):
        assert np.array_equal(array(each, "IntersectionCount"), np.bincount(near.flat, None, 5000))
        assert np.array_equal(array(each, "ClusterId"), labels)
        assert field(each, "NumberOfPairs") == len(near)
    if norm == 2:
        offsets = (centres[near[:, 0]] - centres[near[:, 1]])[:, None] + shifts_of(period)
        gaps = np.linalg.norm(offsets, axis=2).min(axis=1) - 0.03
        assert np.allclose(pairs_of(found, "Gap")[:, 2], gaps, 0, 1e-14)


@pytest.mark.parametrize("side", [2, 3, 4])
@pytest.mark.parametrize(("norm", "size"), [(2, {"Radius": 0.5}), (np.inf, {"EdgeLength": 1})])
def test_a_lattice_that_touches_on_both_sides_has_each_pair_once(side, norm, size):
    centres = np.indices((side,) * 3).reshape(3, -1).T.astype(float)
    near = sorted(cKDTree(centres, boxsize=side).query_pairs(1, norm))
    given = {"Input": source(polydata(centres)), "Period": [side] * 3, **size}
    assert np.array_equal(pairs_of(simple.BoxIntersections(**given)), near)
    assert len(pairs_of(simple.BoxIntersections(**given, Touching=0))) == 0


def boxes_that_meet(first, second, period):
    moved = first[:, None, None] + shifts_of(period)[:, None]
    other = second[:, None]
    meet = (moved[..., 0, :] <= other[..., 1, :]) & (other[..., 0, :] <= moved[..., 1, :])
    return meet.all(axis=-1).any(axis=-1)


def test_a_table_meets_the_bounds_of_cells_around_the_period():
    random, period = np.random.default_rng(2), (1, 0, 1)
    lower = random.random((150, 3))
    rows = np.stack([lower, lower + 0.5 * random.random((150, 3)) ** 3], axis=1)
    triangles = random.random((120, 1, 3)) + 0.2 * random.random((120, 3, 3))
    bounds, table = np.stack([triangles.min(axis=1), triangles.max(axis=1)], axis=1), vtkTable()
    for axis, end in itertools.product(range(3), range(2)):
        add_array(table.GetRowData(), f"{('min', 'max')[end]}{axis}", rows[:, end, axis])
    within = simple.BoxIntersections(source(table), Period=period)
    assert np.array_equal(
        pairs_of(within), np.argwhere(np.triu(boxes_that_meet(rows, rows, period), 1))
    )
    far = source(loose(triangles + np.array([4, 0, -2])))
    between = simple.BoxIntersections(source(table), Other=far, Period=period)
    assert np.array_equal(pairs_of(between), np.argwhere(boxes_that_meet(rows, bounds, period)))


def test_bad_periods_are_refused():
    given = source(polydata(np.random.default_rng(3).random((50, 3))))
    for properties, words in (
        ({"Radius": 0.26, "Period": [0, 1, 0]}, "less than twice the largest object"),
        ({"EdgeLength": 0.4, "Padding": 0.06, "Period": [1, 0, 0]}, "less than twice"),
        ({"Period": [1, -1, 1]}, "Period is -1"),
        ({"Period": [np.nan, 1, 1]}, "Period is -?nan"),
    ):
        assert_refused(simple.BoxIntersections(given, **properties), words)
    near = cKDTree(np.array(output(given).GetPoints().GetData())).query_pairs(0.4)
    crowded = simple.BoxIntersections(given, Radius=0.2, Period=[1] * 3, MaximumPairs=len(near))
    assert_refused(crowded, "MaximumPairs")


@pytest.mark.parametrize("period", [(0, 0, 0), (2, 2, 0)])
@pytest.mark.parametrize("boxes", ["Automatic", "Spheres at Points"])
def test_spheres_meet_the_triangles_of_a_wall(period, boxes):
    random, wall = np.random.default_rng(4), turned(ball(40, 1.05), 1)
    centres, radii = random.uniform(-1, 1, (300, 3)), random.uniform(0, 0.1, 300)
    distances = np.min([point_distances(centres + each, wall) for each in shifts_of(period)], 0)
    gaps = distances - radii[:, None]
    cloud = polydata(centres + np.array(period) * random.integers(-2, 3, (300, 3)))
    add_array(cloud.GetPointData(), "r", radii)
    found = simple.BoxIntersections(
        source(cloud),
        Other=source(loose(wall)),
        Boxes=boxes,
        RadiusArray="r",
        Padding=0.01,
        Period=period,
    )
    met = gaps <= 0.02
    assert np.array_equal(pairs_of(found), np.argwhere(met))
    assert np.allclose(pairs_of(found, "Gap")[:, 2], gaps[met], 0, 1e-14)
    assert np.array_equal(array(output(found), "IntersectionCount"), met.sum(axis=1))


def test_a_wall_of_lines_concave_polygons_and_strips():
    ell = [[0, 0, 0], [4, 0, 0], [4, 1, 0], [1, 1, 0], [1, 4, 0], [0, 4, 0]]
    strip = [[0, 0, 3], [0, 4, 3], [4, 0, 3], [4, 4, 3]]
    wall = polydata(np.array(ell + strip, float), [range(6)])
    wall.SetLines(cell_array([[2, 4]]))
    wall.SetStrips(cell_array([range(6, 10)]))
    centres = np.array([[2.5, 2.5, 0], [0.5, 0.5, 0.25], [2, 2, 3.5], [1.25, 3, 0]])
    given = {"Input": source(polydata(centres)), "Other": source(wall), "Radius": 0.5}
    expected = [[1, 1, -0.25], [2, 2, 0], [3, 1, -0.25]]
    assert pairs_of(simple.BoxIntersections(**given), "Gap").tolist() == expected
    assert pairs_of(simple.BoxIntersections(**given, Touching=0), "Gap").tolist() == expected[::2]


def test_the_outer_faces_of_a_volume_are_a_wall():
    cloud = source(polydata(np.array([[1.0, 1, 1], [1.5, 1.5, 2.125]])))
    found = simple.BoxIntersections(
        cloud, Other=simple.Wavelet(WholeExtent=[0, 2] * 3), Radius=0.25
    )
    assert pairs_of(found, "Gap").tolist() == [[1, 7, -0.125]]


def test_walls_in_blocks_and_beside_particles():
    cloud, wall = polydata(np.array([[0.0, 0, 0]])), quartered(ball(6))
    found = simple.BoxIntersections(
        source(cloud), Other=source(multiblock([wall + 9, wall])), Radius=2
    )
    assert set(array(output(found, 1), "SecondBlock")) == {2}
    assert len(pairs_of(found)) == len(wall)
    mixed = simple.BoxIntersections(
        source(cloud), Other=source(multiblock([wall, cloud])), **SPHERES
    )
    assert_refused(mixed, "both a wall and particles")


@pytest.mark.parametrize("period", [(1, 1, 0), (0, 1, 0), (1, 1, 1)])
def test_the_cells_of_a_wall_may_be_longer_than_the_period(period):
    random = np.random.default_rng(5)
    wall = random.random((12, 1, 3)) + random.uniform(-1, 1, (12, 3, 3))
    wall[0] = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    centres = random.random((100, 3))
    laps = itertools.product(*[range(-2, 3) if length else [0] for length in period])
    gaps = np.min([point_distances(centres + each, wall) for each in laps], 0) - 0.06
    cloud = source(polydata(centres + np.array(period) * random.integers(-2, 3, (100, 3))))
    found = simple.BoxIntersections(cloud, Other=source(loose(wall)), Radius=0.06, Period=period)
    assert np.array_equal(pairs_of(found), np.argwhere(gaps <= 0))
    assert np.allclose(pairs_of(found, "Gap")[:, 2], gaps[gaps <= 0], 0, 1e-14)


def test_a_sphere_beside_one_end_of_a_long_cell_meets_the_other_once():
    strip = simple.Plane(Origin=[0, 0, 0], Point1=[0.875, 0, 0], Point2=[0, 1, 0])
    given = {"Other": strip, "Radius": 0.1, "Period": [1, 0, 0]}
    cloud = source(polydata(np.array([[0.975 + 1e-12, 0.5, 0]])))
    found = simple.BoxIntersections(cloud, **given)
    assert pairs_of(found, "Gap").tolist() == [[0, 0, pytest.approx(-0.075)]]
    assert_refused(simple.BoxIntersections(cloud, **given | {"Radius": 0.3}), "less than twice")
    assert_refused(
        simple.BoxIntersections(cloud, **given | {"Radius": 0, "Period": [1e-6, 0, 0]}), "Clip"
    )


def test_the_default_size_follows_the_period():
    random = np.random.default_rng(6)
    centres = random.random((3000, 3))
    cloud = source(polydata(centres + random.integers(-3, 4, centres.shape)))
    near = sorted(cKDTree(centres, boxsize=1).query_pairs(0.01, np.inf))
    assert np.array_equal(pairs_of(simple.BoxIntersections(cloud, Period=[1, 1, 1])), near)


def test_a_radius_always_makes_spheres():
    floor = simple.Plane(XResolution=2)
    cloud = source(polydata(np.array([[0.0, 0, 1], [0, 0, 2], [0.375, 0, 0.125]])))
    swapped = simple.BoxIntersections(floor, Other=cloud, Radius=0.25)
    assert pairs_of(swapped, "Gap").tolist() == [[1, 2, -0.125]]
    assert array(output(swapped), "IntersectionCount").tolist() == [0, 1]
    mesh = source(polydata(np.array([[0.375, 0, 0.125], [0, 0, 1], [1, 0, 1]]), [[0, 1, 2]]))
    found = simple.BoxIntersections(mesh, Other=floor, Radius=0.25)
    assert pairs_of(found, "Gap").tolist() == [[0, 1, -0.125]]
    lines = simple.BoxIntersections(cloud, Other=simple.Line(), Radius=0.25)
    assert_refused(lines, "Spheres can only meet")
