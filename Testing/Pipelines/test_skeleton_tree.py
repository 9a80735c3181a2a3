import numpy as np
import pytest
from bridge import (
    add_array,
    array,
    cell_array,
    field,
    image,
    lines_of,
    output,
    points_of,
    polydata,
    source,
)
from checks import assert_refused, one_message, real, warned
from paraview import simple
from phantoms import FORK_ARMS, FORK_CENTRE, FORK_ENDS, FORK_GRID, distance_to_curves
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree
from scipy.spatial import cKDTree, distance_matrix
from shapes import coordinates


def curves(points, lines, **arrays):
    data = polydata(np.array(points, float))
    data.SetLines(cell_array(lines))
    for name, values in arrays.items():
        add_array(data.GetPointData(), name, np.array(values, float))
    return source(data)


def comb():
    """A trunk along x with two teeth, of which the second forks."""
    points = [
        [0, 0, 0],
        [1, 0, 0],
        [3, 0, 0],
        [6, 0, 0],
        [1, 2, 0],
        [3, 4, 0],
        [3, 4, 1],
        [3, 7, 4],
    ]
    return curves(
        points, [[0, 1, 2, 3], [4, 1], [2, 5, 6], [7, 5]], Id=range(8), Radius=range(8, 0, -1)
    )


def by_id(data, name):
    return array(data, name)[np.argsort(array(data, "Id"))].tolist()


def edges_of(data):
    ids = array(data, "Id").astype(int)
    return {frozenset(each) for each in zip(ids[1:], ids[array(data, "ParentId")[1:]], strict=True)}


def length_of(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def test_distances_orders_and_the_path_of_a_comb():
    made = simple.SkeletonTree(comb(), Root=[-1, 0, 0], Target=[3, 8, 4])
    tree, path = output(made), output(made, 1)
    assert by_id(tree, "Distance") == [0, 1, 3, 6, 3, 7, 8, 12]
    assert by_id(tree, "BranchOrder") == [0, 0, 1, 2, 1, 2, 3, 3]
    assert tree.GetNumberOfLines() == 7
    assert all((np.diff(array(tree, "Distance")[line]) > 0).all() for line in lines_of(tree))
    assert array(path, "Id")[lines_of(path)[0]].tolist() == [0, 1, 2, 5, 7]
    assert array(path, "Distance")[-1] == field(tree, "PathLength") == 12


def random_network(seed, count=300):
    random = np.random.default_rng(seed)
    points = random.random((count, 3))
    pairs = cKDTree(points).query_pairs(1.138 / count ** (1 / 3), output_type="ndarray")
    return points, pairs, random.random(count) + 0.1


@pytest.mark.parametrize(("seed", "count"), list(enumerate([300, 300, 300, 4000, 40000])))
def test_without_radii_the_paths_are_the_shortest(seed, count):
    points, pairs, _ = random_network(seed, count)
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    expected = dijkstra(coo_matrix((lengths, pairs.T), (count, count)), False, pairs[0, 0])
    tree = output(
        simple.SkeletonTree(curves(points, pairs, Id=range(count)), Root=list(points[pairs[0, 0]]))
    )
    assert by_id(tree, "Distance") == pytest.approx(expected[np.isfinite(expected)])
    reached = np.isfinite(expected)
    assert field(tree, "BrokenLoops") == reached[pairs[:, 0]].sum() - reached.sum() + 1


@pytest.mark.parametrize("seed", range(4))
def test_loops_are_broken_where_they_are_thinnest(seed):
    points, pairs, radius = random_network(seed)
    radius += 0.7  # so that a quarter of it is more than the edges are long
    root, (a, b) = pairs[0, 0], pairs.T
    lengths = coo_matrix((np.linalg.norm(points[a] - points[b], axis=1), (a, b)), (300, 300))
    before = dijkstra(lengths, False, root, return_predecessors=True)[1]
    widths = (radius[a] + radius[b]) * np.where((before[a] == b) | (before[b] == a), 1, 0.75)
    thickest = minimum_spanning_tree(coo_matrix((9 - widths, (a, b)), (300, 300)))
    piece = connected_components(thickest, directed=False)[1]
    given = curves(points, pairs, Id=range(300), Radius=radius)
    assert edges_of(output(simple.SkeletonTree(given, Root=list(points[root])))) == {
        frozenset(each)
        for each in np.transpose(thickest.nonzero())
        if piece[each[0]] == piece[root]
    }


@pytest.mark.parametrize(("neck", "quarters"), [(1, 1), (0.85, 1), (0.65, 3)])
def test_only_a_neck_sends_the_path_the_long_way_round(neck, quarters):
    points = helix(20, 0, np.arange(200) * np.pi / 100)
    radius = np.random.default_rng(2).uniform(3.8, 4.2, 200)
    radius[20:25] *= neck
    given = curves(points, [[*range(200), 0]], Radius=radius)
    tree = output(simple.SkeletonTree(given, Root=[20, 0, 0], Target=[0, 20, 0]))
    assert field(tree, "PathLength") == pytest.approx(quarters * 10 * np.pi, rel=1e-3)


@pytest.mark.parametrize("name", ["MedialAxis", "DimensionAwareRidges"])
@pytest.mark.parametrize("radius", [1.5, 2, 3, 5])
def test_the_paths_on_a_scanned_ring_are_the_shortest(name, radius):
    x, y, z = coordinates([60, 60, 24])
    ring = np.hypot(np.hypot(x - 0.3, y - 0.1) - 20, z - 0.4)
    axis = getattr(simple, name)(source(image(np.clip(radius + 0.5 - ring, 0, 1))))
    for root in helix(20, 0, np.arange(6)):
        tree = output(simple.SkeletonTree(axis, Root=list(root)))
        assert array(tree, "Distance").max() == pytest.approx(20 * np.pi, rel=0.04)


def test_a_fan_of_long_arcs_onto_short_edges():
    """Each fork is reached along its arc at once, and would then improve again and again."""
    n = 3000
    along = np.arange(1.0, n + 1)
    points = np.r_[
        [[0, 0, 0]],
        np.c_[along, 0 * along, 0 * along],
        np.c_[along / 2, along / 2 + 0.5, 0 * along],
    ]
    lines = [list(range(n + 1))] + [[0, n + i, i] for i in range(1, n + 1)]
    tree = output(simple.SkeletonTree(curves(points, lines, Id=range(2 * n + 1)), Root=[0, 0, 0]))
    assert by_id(tree, "Distance")[: n + 1] == list(range(n + 1))
    assert field(tree, "BrokenLoops") == n


def test_root_and_target_go_to_the_nearest_vertices():
    given = curves([[0, 0, 0], [10, 0, 0], [30, 0, 0]], [[0, 1, 2]])
    made = simple.SkeletonTree(given, Root=[4, 0, 0], Target=[19, 0, 0])
    assert points_of(output(made, 1))[:, 0].tolist() == [0, 10]


@pytest.mark.parametrize("gap", [0, 0.06, 0.1, 1e30])
def test_gaps_are_bridged_at_their_narrowest(gap):
    random = np.random.default_rng(5)
    points = np.repeat(random.random((400, 3)), 2, axis=0) + 0.03 * random.normal(size=(800, 3))
    pairs, weights = np.arange(800).reshape(-1, 2), distance_matrix(points, points)
    weights[weights > gap] = 0
    weights[tuple(pairs.T)] = 1e-6
    forest = minimum_spanning_tree(weights)
    count, piece = connected_components(forest, directed=False)
    root = np.argmax(np.bincount(piece)[piece])
    given = curves(points, pairs, Id=range(800))
    tree = output(simple.SkeletonTree(given, Root=list(points[root]), MaximumGap=gap))
    assert edges_of(tree) == {
        frozenset(each) for each in np.transpose(forest.nonzero()) if piece[each[0]] == piece[root]
    }
    assert field(tree, "PiecesLeftOut") == count - 1


def test_a_target_beyond_a_gap_warns_until_that_is_bridged():
    given = curves([[0, 0, 0], [1, 0, 0], [3, 0, 0], [4, 0, 0]], [[0, 1], [2, 3]])
    made = simple.SkeletonTree(given, Target=[4, 0, 0])
    assert field(warned(made, "not connected to Root.*MaximumGap"), "PathLength") == 1
    made.MaximumGap = 2
    assert field(output(made), "PathLength") == 4


def test_blocks_of_any_kind_join_at_equal_points():
    first, second = (
        simple.Line(Point1=[0, 0, 0], Point2=[2, 0, 0]),
        simple.Line(Point1=[2, 0, 0], Point2=[2, 3, 0]),
    )
    given = simple.GroupDatasets(
        Input=[first, simple.AppendDatasets(Input=[second]), simple.Wavelet()]
    )
    assert field(
        output(simple.SkeletonTree(given, Target=[2, 3, 0])), "PathLength"
    ) == pytest.approx(5)


def test_hidden_lines_are_no_part_of_the_tree():
    given = comb()
    add_array(output(given).GetCellData(), "vtkGhostType", np.array([0, 0, 32, 0], np.uint8))
    assert by_id(output(simple.SkeletonTree(given)), "Id") == [0, 1, 2, 3, 4]


def test_a_line_without_length_is_a_tree_of_one_point():
    made = simple.SkeletonTree(curves([[1, 2, 3]] * 2, [[0, 1]]))
    for port in range(2):
        assert points_of(output(made, port)).tolist() == [[1, 2, 3]]


def helix(radius, rise, turn):
    return np.stack([radius * np.cos(turn), radius * np.sin(turn), rise * turn], 1)


@pytest.mark.parametrize("rise", [0, 3])
def test_the_curvature_of_an_unevenly_divided_helix(rise):
    points = helix(5, rise, np.cumsum(np.random.default_rng(1).uniform(0.01, 0.04, 200)))
    tree = output(simple.SkeletonTree(curves(points, [range(200)]), Root=list(points[0])))
    assert array(tree, "Curvature") == pytest.approx(5 / (25 + rise**2), rel=1e-3)


@pytest.mark.parametrize("name", ["MedialAxis", "DimensionAwareRidges"])
@pytest.mark.parametrize(("bend", "radius"), [(12, 2), (24, 2.5), (24, 3)])
def test_the_curvature_of_a_scanned_helix(name, bend, radius):
    centre = helix(bend, 4, np.linspace(-5, 5, 150))
    scan = source(image(np.clip(radius + 0.5 - distance_to_curves([centre], (64, 64, 56)), 0, 1)))
    tree = output(simple.SkeletonTree(getattr(simple, name)(scan), Root=list(centre[0])))
    assert np.median(array(tree, "Curvature")) == pytest.approx(bend / (bend**2 + 16), rel=0.05)
    assert array(tree, "Distance").max() == pytest.approx(length_of(centre), rel=0.04)


@pytest.mark.parametrize("name", ["MedialAxis", "DimensionAwareRidges"])
def test_the_path_through_a_scanned_fork(name):
    scan = source(image(np.clip(3 - distance_to_curves(FORK_ARMS, FORK_GRID), 0, 1)))
    made = simple.SkeletonTree(
        getattr(simple, name)(scan), Root=list(FORK_ENDS[0]), Target=list(FORK_ENDS[2])
    )
    expected = length_of([FORK_ENDS[0], FORK_CENTRE, FORK_ENDS[2]])
    assert length_of(points_of(output(made, 1))) == pytest.approx(expected, rel=0.05)
    assert set(array(output(made), "BranchOrder")) == {0, 1}


def test_the_tree_crosses_a_sheet_from_curve_to_curve():
    x, y, z = coordinates([100, 50, 16])
    shape = (np.hypot(y, z) < 2.5) & (abs(x) < 45) | (np.hypot(x, y) < 20) & (abs(z) < 2.5)
    axis = simple.MedialAxis(source(image(shape.astype(np.uint8))))
    tree = output(simple.SkeletonTree(axis, Root=[-50, 0, 0], Target=[50, 0, 0]))
    assert output(axis).GetNumberOfPolys() > 0
    assert tree.GetNumberOfCells() == 1
    assert field(tree, "PathLength") == pytest.approx(85, rel=0.05)


def test_the_paths_through_the_aorta_have_the_lengths_of_vmtk():
    axis = simple.MedialAxis(real("vessels/aorta-surface-open-ends.stl"))
    reference = output(real("vessels/aorta-centerline.vtk"))
    for line in lines_of(reference):
        path = points_of(reference)[line].astype(float)
        made = simple.SkeletonTree(axis, Root=list(path[0]), Target=list(path[-1]))
        assert field(output(made), "PathLength") == pytest.approx(length_of(path), rel=0.01)


def test_an_swc_file_has_the_points_radii_and_parents(tmp_path):
    made = simple.SkeletonTree(comb(), Target=[3, 8, 4])
    simple.SaveData(str(tmp_path / "tree.swc"), made)
    rows = np.loadtxt(tmp_path / "tree.swc")
    assert rows[:, 0].tolist() == list(range(1, 9))
    assert rows[0, 6] == -1
    assert (rows[1:, 6] < rows[1:, 0]).all()
    ids = (8 - rows[:, 5]).astype(int)
    assert np.array_equal(rows[:, 2:5], points_of(output(comb()))[ids])
    parents = dict(zip(ids[1:], ids[rows[1:, 6].astype(int) - 1], strict=True))
    assert parents == {1: 0, 2: 1, 3: 2, 4: 1, 5: 2, 6: 5, 7: 5}
    simple.SaveData(str(tmp_path / "path.swc"), simple.OutputPort(made, 1))
    assert np.loadtxt(tmp_path / "path.swc")[:, 6].tolist() == [-1, 1, 2, 3, 4]


def test_what_cannot_be_saved_or_grown(tmp_path):
    with one_message("ERROR", "Apply Skeleton Tree first"):
        simple.SaveData(str(tmp_path / "lines.swc"), comb())
    with one_message("ERROR", "could not be written"):
        simple.SaveData(str(tmp_path / "missing" / "tree.swc"), simple.SkeletonTree(comb()))
    assert not list(tmp_path.iterdir())
    assert_refused(simple.SkeletonTree(simple.Sphere()), "no lines.*Medial Axis")
