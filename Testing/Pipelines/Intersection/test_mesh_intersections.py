import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from bridge import add_array, array, cell_array, field, output, points_of, polydata, source
from checks import assert_refused, real
from paraview import simple
from scipy.spatial.transform import Rotation

ORACLE = Path(os.environ["ARETE_BUILD_DIR"]) / "bin" / "peer_cgal_triangle_pairs"
BASE = [[0, 0, 0], [4, 0, 0], [0, 4, 0]]


def soup(polygons, kind=float):
    ids = np.split(np.arange(sum(map(len, polygons))), np.cumsum(list(map(len, polygons)))[:-1])
    return polydata(np.concatenate(polygons).astype(kind), ids)


def rows(table, *names):
    return list(zip(*(array(table, name) for name in names), strict=True))


def pairs_of(found):
    return rows(output(found, 1), "First", "Second")


def line_ends(found):
    return points_of(output(found, 2)).reshape(-1, 2, 3)


def line_lengths(found):
    return np.linalg.norm(np.diff(line_ends(found), axis=1)[:, 0], axis=1)


# Another triangle, the number of its pairs with BASE, and the length of their lines.
NEIGHBOURS = {
    "apart in its plane": ([[3, 2, 0], [5, 5, 0], [2, 3, 0]], 0, 0),
    "overlapping in its plane": ([[2, 0, 0], [6, 0, 0], [2, 4, 0]], 1, 4 + 8**0.5),
    "within it": ([[1, 1, 0], [2, 1, 0], [1, 2, 0]], 1, 2 + 2**0.5),
    "reversed": (BASE[::-1], 1, 8 + 32**0.5),
    "at a corner": ([[0, 0, 0], [-1, 0, 1], [0, -1, -1]], 0, 0),
    "at a corner and through it": ([[0, 0, 0], [1, 1, 1], [1, 1, -1]], 1, 2**0.5),
    "at a corner and along an edge": ([[0, 0, 0], [2, 0, 0], [0, -1, 1]], 1, 2),
    "across an edge": ([[0, 0, 0], [4, 0, 0], [1, -1, 0]], 0, 0),
    "folded almost flat": ([[0, 0, 0], [4, 0, 0], [1, 1, 2.0**-100]], 0, 0),
    "folded flat": ([[0, 0, 0], [4, 0, 0], [2, 1, 0]], 1, 4 + 2 * 5**0.5),
    "standing on a point": ([[1, 1, 0], [1, 1, 1], [2, 1, 1]], 1, 0),
    "hovering": ([[1, 1, 2.0**-100], [1, 1, 1], [2, 1, 1]], 0, 0),
    "without area": ([[1, 1, -1], [1, 1, 0.5], [1, 1, 1]], 0, 0),
}


@pytest.mark.parametrize("name", NEIGHBOURS)
@pytest.mark.parametrize(
    ("kind", "scale"), [(np.float32, 1), (float, 2.0**-900), (float, 2.0**900)]
)
def test_two_triangles(name, kind, scale):
    other, pairs, length = NEIGHBOURS[name]
    found = simple.MeshIntersections(source(soup(np.array([BASE, other]) * scale, kind)))
    assert list(array(output(found), "IntersectionCount")) == [pairs, pairs]
    assert list(array(output(found), "Degenerate")) == [0, name == "without area"]
    offsets = np.diff(line_ends(found) / scale, axis=1)
    assert np.linalg.norm(offsets, axis=2).sum() == pytest.approx(length, rel=1e-14)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_turned_flat_grid_with_mixed_diagonals_has_none(kind):
    random, ids = np.random.default_rng(1), np.arange(120 * 120).reshape(120, 120)
    quads = np.stack([ids[:-1, :-1], ids[1:, :-1], ids[1:, 1:], ids[:-1, 1:]], -1).reshape(-1, 4)
    quads = np.where(random.random((len(quads), 1)) < 0.5, quads, np.roll(quads, 1, axis=1))
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    flat = np.stack([ids // 120, ids % 120, 0 * ids], -1).reshape(-1, 3)
    for turn in (Rotation.identity(), *Rotation.random(3, random_state=2)):
        grid = source(polydata(turn.apply(flat).astype(kind), triangles))
        assert pairs_of(simple.MeshIntersections(grid)) == []


def test_a_cube_with_36_points_has_none():
    cube = output(simple.Triangulate(simple.Box()))
    corners = [
        [cube.GetPoint(cube.GetCell(cell).GetPointId(k)) for k in range(3)] for cell in range(12)
    ]
    assert pairs_of(simple.MeshIntersections(source(soup(corners)))) == []


def test_a_face_and_its_reverse_are_one_pair():
    both = source(polydata(np.array(BASE, float), [[0, 1, 2], [0, 2, 1]]))
    assert pairs_of(simple.MeshIntersections(both)) == [(0, 1)]


def test_two_quads_far_from_the_origin_give_their_line():
    flat = [[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]]
    upright = [[-1, 0.5, -1], [3, 0.5, -1], [3, 0.5, 2], [-1, 0.5, 2]]
    found = simple.MeshIntersections(source(soup(np.add([flat, upright], 20_000), np.float32)))
    assert pairs_of(found) == [(0, 1)]
    ends = line_ends(found).reshape(-1, 3) - 20_000
    assert np.array_equal([ends.min(axis=0), ends.max(axis=0)], [[-1, 0.5, 0], [2, 0.5, 0]])
    assert line_lengths(found).sum() == pytest.approx(3, abs=1e-10)
    assert set(rows(output(found, 2), "First", "Second")) == {(0, 1)}


def test_cell_ids_with_vertices_concave_polygons_strips_and_hidden_cells():
    ell = [[0, 0, 0], [4, 0, 0], [4, 1, 0], [1, 1, 0], [1, 4, 0], [0, 4, 0]]
    in_the_notch = [[2, 2, -1], [2, 2, 1], [1.5, 2, 0]]
    hidden = [[0.5, 2, -1], [0.5, 2, 1], [0.5, 3, 0]]
    strip = [[3, -1, -1], [3, -1, 1], [3, 2, -1], [3, 2, 1]]
    data = soup([ell, in_the_notch, hidden, strip])
    data.SetVerts(cell_array([[0], [1]]))
    data.SetPolys(cell_array([range(6), range(6, 9), range(9, 12)]))
    data.SetStrips(cell_array([range(12, 16)]))
    add_array(data.GetCellData(), "vtkGhostType", np.uint8([0, 0, 0, 0, 32, 0]))
    found = simple.MeshIntersections(source(data))
    assert pairs_of(found) == [(2, 5)]
    assert list(array(output(found), "IntersectionCount")) == [0, 0, 1, 0, 0, 1]
    assert line_lengths(found).sum() == pytest.approx(1)


def cubes():
    """The first touches the second, face to face. The third pierces one face of the second."""
    return [
        simple.Box(),
        simple.Box(Center=[1, 0, 0]),
        simple.Box(Center=[1.5, 0, 0], XLength=0.5, YLength=0.5, ZLength=0.5),
    ]


# Of two touching cubes, the common faces meet each other and 4 + 4 sides, and each side meets 3.
MEETINGS = [21, 4]


def test_blocks_are_parts():
    found = simple.MeshIntersections(simple.GroupDatasets(Input=cubes()))
    parts = rows(output(found, 3), "First", "Second", "NumberOfPairs")
    assert parts == [(1, 2, MEETINGS[0]), (2, 3, MEETINGS[1])]
    assert rows(output(found, 1), "FirstBlock", "First", "SecondBlock").count((2, 1, 3)) == 4
    assert list(array(output(found).GetBlock(2), "IntersectionCount")) == [0, 0, 1, 1, 1, 1]
    assert field(output(found), "NumberOfPairs") == sum(MEETINGS)


@pytest.mark.parametrize("append", ["AppendGeometry", "AppendDatasets"])
def test_an_array_names_the_parts(append):
    joined = output(getattr(simple, append)(Input=cubes()))
    add_array(joined.GetCellData(), "part", np.repeat([7.0, -3, 40], 6))
    add_array(joined.GetCellData(), "half", np.full(18, 0.5))
    found = simple.MeshIntersections(source(joined), PartArray=["CELLS", "part"])
    parts = rows(output(found, 3), "First", "Second", "NumberOfPairs")
    assert parts == [(-3, 7, MEETINGS[0]), (-3, 40, MEETINGS[1])]
    # As one part, only the common face remains of the contact.
    expected = [(1, 6), (7, 14), (7, 15), (7, 16), (7, 17)]
    assert pairs_of(simple.MeshIntersections(source(joined))) == expected
    halves = simple.MeshIntersections(source(joined), PartArray=["CELLS", "half"])
    assert_refused(halves, "PartArray is 0.5 at cell 0")


def test_the_outer_faces_of_a_volume_belong_to_its_cells():
    grid = simple.Wavelet(WholeExtent=[0, 2, 0, 2, 0, 2])
    blade = source(soup([[[1.5, 1.4, 1.5], [1.5, 1.6, 1.5], [1.5, 1.5, 3]]]))
    assert pairs_of(simple.MeshIntersections(grid)) == []
    assert pairs_of(simple.MeshIntersections(grid, Other=blade)) == [(7, 0)]


def test_a_moving_part_is_followed_over_time():
    """Unit spheres at distance d cross in a circle of radius sqrt(1 - d^2 / 4)."""
    ball = simple.Sphere(Radius=1, ThetaResolution=150, PhiResolution=150)
    moving = simple.ProgrammableFilter(Input=[ball])
    moving.RequestInformationScript = (
        "info, keys = self.GetOutputInformation(0), self.GetExecutive()\n"
        "info.Set(keys.TIME_STEPS(), [0.5, 1.5, 2.5], 3)\n"
        "info.Set(keys.TIME_RANGE(), [0.5, 2.5], 2)"
    )
    moving.Script = (
        "time = self.GetOutputInformation(0).Get(self.GetExecutive().UPDATE_TIME_STEP())\n"
        "output.Points = inputs[0].Points + [0.6 * time, 0, 0.8 * time]"
    )
    found = simple.MeshIntersections(ball, Other=moving)
    for time in (0.5, 1.5, 2.5):
        found.UpdatePipeline(time)
        ends = points_of(found.GetClientSideObject().GetOutputDataObject(2)).reshape(-1, 2, 3)
        circle = 2 * np.pi * max(1 - time**2 / 4, 0) ** 0.5
        assert np.linalg.norm(np.diff(ends, axis=1), axis=2).sum() == pytest.approx(circle, 2e-3)
        # The lines close up: each end is that of another line, bit for bit.
        assert all(np.unique(ends.reshape(-1, 3), axis=0, return_counts=True)[1] % 2 == 0)


def test_too_many_pairs_are_refused():
    heap = source(polydata(np.array(BASE, float), np.tile([0, 1, 2], (100_000, 1))))
    assert_refused(simple.MeshIntersections(heap, MaximumPairs=1e4), "MaximumPairs")


# By CGAL 5.5 with exact predicates, on the points as ParaView reads them.
KNOWN = {"face.obj": 408, "human_man.obj": 76, "human_neutral.obj": 326} | dict.fromkeys(
    [
        "boot.obj",
        "demosthenes-low-res.obj",
        "hand_lowres.obj",
        "mountain.obj",
        "piboy_case.vtp",
        "plane_holes.obj",
        "skull_low_resolution.obj",
        "spot_low_resolution.obj",
    ],
    0,
)


@pytest.mark.parametrize("name", KNOWN)
def test_real_meshes(name):
    assert len(pairs_of(simple.MeshIntersections(real(f"surfaces/{name}")))) == KNOWN[name]


def test_the_degenerate_triangles_of_a_real_part():
    found = simple.MeshIntersections(real("surfaces/42400-IDGH.stl"))
    assert array(output(found), "Degenerate").sum() == 3


def lattice_triangles(seed):
    """On 3^3 or 4^3 points, or in one plane; then as they are, far away, or rounded by a turn."""
    corners = np.random.default_rng(seed).integers(3 + seed % 2, size=(110, 3, 3)).astype(float)
    if seed % 4 == 3:
        corners[..., 2] = corners[..., 0] + corners[..., 1]
    if seed // 4 == 2:
        return Rotation.random(random_state=seed).apply(corners.reshape(-1, 3)).reshape(-1, 3, 3)
    return corners + 1e9 * (seed // 4)


@pytest.mark.skipif(not ORACLE.exists(), reason="needs CGAL: build with -DARETE_BUILD_PEERS=ON")
@pytest.mark.parametrize("seed", range(12))
def test_lattice_meshes_agree_with_cgal(seed, tmp_path):
    corners = lattice_triangles(seed)
    corners.tofile(tmp_path / "corners")
    command = [ORACLE, tmp_path / "corners", str(len(corners))]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    table = np.loadtxt(printed.splitlines())
    data = soup(corners)
    add_array(data.GetCellData(), "own", np.arange(len(corners)))
    for backend in ("Serial", "Auto"):
        welded = simple.MeshIntersections(source(data), Backend=backend)
        assert pairs_of(welded) == [(a, b) for a, b, more, _ in table if more]
        apart = simple.MeshIntersections(source(data), PartArray=["CELLS", "own"], Backend=backend)
        assert pairs_of(apart) == [(a, b) for a, b, _, _ in table]
    if seed < 4:
        lengths = np.zeros((len(corners),) * 2)
        first, second = (array(output(apart, 2), name) for name in ("First", "Second"))
        np.add.at(lengths, (first, second), line_lengths(apart))
        assert np.allclose(lengths[tuple(table[:, :2].T.astype(int))], table[:, 3], 0, 1e-12)
