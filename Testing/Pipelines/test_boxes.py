import numpy as np
import pytest
import shapes
from bridge import add_array, array, field, image, output, points_of, polydata, source, triangles_of
from checks import assert_refused, real
from paraview import simple
from scipy.spatial import cKDTree


def pairs_of(found):
    table = output(found, 1)
    return sorted(zip(array(table, "First"), array(table, "Second"), strict=True))


def brute_force(lower, upper):
    reaches = (lower[:, None] <= upper[None]).all(axis=2)
    return list(zip(*np.nonzero(np.triu(reaches & reaches.T, 1)), strict=True))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_cubes_equal_a_k_d_tree(kind):
    centres = np.random.default_rng(1).random((100_000, 3)).astype(kind)
    found = simple.BoxIntersections(source(polydata(centres)), EdgeLength=1 / 64)
    expected = sorted(cKDTree(centres).query_pairs(1 / 64, p=np.inf))
    assert pairs_of(found) == expected
    assert field(output(found), "NumberOfPairs") == len(expected)
    counts = np.bincount(np.ravel(expected), minlength=len(centres))
    assert np.array_equal(array(output(found), "IntersectionCount"), counts)


def test_cubes_sized_by_an_array_and_padded():
    random = np.random.default_rng(2)
    centres, edges = random.random((2000, 3)), 10 ** random.uniform(-4, -0.5, 2000)
    cloud = polydata(centres)
    add_array(cloud.GetPointData(), "größe %s", edges)
    found = simple.BoxIntersections(
        source(cloud), EdgeLengthArray=["POINTS", "größe %s"], Padding=0.01
    )
    half = edges[:, None] / 2
    assert pairs_of(found) == brute_force(centres - half - 0.01, centres + half + 0.01)


@pytest.mark.parametrize("name", [None, "spot_low_resolution.obj"])
def test_cell_bounds_equal_brute_force(name):
    surface = real(f"surfaces/{name}") if name else source(polydata(*shapes.hills(15)))
    corners = points_of(output(surface))[triangles_of(output(surface))]
    assert pairs_of(simple.BoxIntersections(surface)) == brute_force(corners.min(1), corners.max(1))


def test_the_cells_of_a_grid_touch_but_do_not_overlap():
    grid = source(image(np.zeros((6, 6, 6))))
    assert field(output(simple.BoxIntersections(grid)), "NumberOfPairs") == (13**3 - 5**3) / 2
    assert field(output(simple.BoxIntersections(grid, Touching=0)), "NumberOfPairs") == 0


def test_a_list_past_the_limit_is_refused():
    heap = source(polydata(np.zeros((3000, 3))))
    assert_refused(simple.BoxIntersections(heap, EdgeLength=1, MaximumPairs=1e5), "MaximumPairs")
