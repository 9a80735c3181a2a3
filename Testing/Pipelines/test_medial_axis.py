from itertools import product

import numpy as np
import phantoms
import pytest
from bridge import array, image, output, source
from checks import assert_refused, real, warned
from paraview import simple
from phantoms import FORK_ARMS, FORK_GRID, HELIX, HELIX_GRID, distance_to_curves
from scipy import ndimage
from scipy.spatial.transform import Rotation
from shapes import coordinates
from skeletons import Skeleton, euler_characteristic

CORNERS = np.ones((3, 3, 3))


def axis_of(mask, spacing=(1, 1, 1), **properties):
    return simple.MedialAxis(source(image(mask.astype(np.uint8), spacing)), **properties)


@pytest.mark.parametrize("radius", [2, 4])
@pytest.mark.parametrize("dimension", ["Automatic", "Curves"])
def test_a_fork_gives_three_lengths(radius, dimension):
    found = Skeleton(
        axis_of(distance_to_curves(FORK_ARMS, FORK_GRID) <= radius, Dimension=dimension)
    )
    assert found.counts == (1, 3, 0)
    assert sorted(found["Degree"][found["Degree"] != 2]) == [1, 1, 1, 3]
    lengths = np.linalg.norm(phantoms.FORK_ENDS - phantoms.FORK_CENTRE, axis=1)
    assert np.sort(found.column("Length")) == pytest.approx(np.sort(lengths), rel=0.05)
    assert found.column("MeanRadius") == pytest.approx(radius, abs=0.5)
    assert found.distances_to(*FORK_ARMS).mean() < 0.3


@pytest.mark.parametrize("spacing", [(1, 1, 1), (1, 1, 3), (0.5, 2, 1)])
def test_a_helix_with_any_spacing(spacing):
    size = (np.array(HELIX_GRID) / spacing).astype(int)
    found = Skeleton(axis_of(distance_to_curves([HELIX], size, spacing) <= 5, spacing))
    assert found.counts == (1, 1, 0)
    assert found.distances_to(HELIX).mean() < 0.3 * max(spacing)
    assert found.column("MeanRadius") == pytest.approx(5, abs=0.5)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("dimension", ["Automatic", "Curves"])
def test_tubes_along_the_grid_keep_their_length(axis, dimension):
    _, y, z = coordinates([40, 22, 22])
    for radius, offset in product([1, 1.6, 2, 3, 4, 7], [0, 0.5]):
        tube = (np.hypot(y - offset, z - offset) <= radius) + np.zeros(40)
        found = Skeleton(axis_of(np.moveaxis(tube, 2, axis), Dimension=dimension))
        assert found.counts == (1, 1, 0)
        assert 38 - 2 * radius <= found.column("Length")[0] <= 40.5


@pytest.mark.parametrize("open_border", [0, 1])
@pytest.mark.parametrize("spacing", [(1, 1, 1), (1, 1, 2), (1, 1, 3), (1, 1, 5), (3, 1, 2)])
def test_a_rod_is_one_line_wherever_the_slices_fall(spacing, open_border):
    random = np.random.default_rng(3)
    size = np.array([56, 90, 56]) // spacing
    x, y, z = (each * step for each, step in zip(coordinates(size), spacing, strict=True))
    for slope in [0, 0, 0.02, 0.06] * 3:
        radius = random.uniform(1.7 * max(spacing) + 1, 14)
        (a, b), (u, v) = random.random(2) * spacing[::2], slope * random.uniform(-1, 1, 2)
        rod = np.hypot(x - a - u * y, z - b - v * y) < radius
        found = Skeleton(axis_of(rod, spacing, OpenBorder=open_border))
        assert found.counts == (1, 1, 0)
        assert 86 - 2.4 * radius * (1 - open_border) < found.column("Length")[0] < 93
        along = found.points[:, 1]
        aside = np.hypot(found.points[:, 0] - a - u * along, found.points[:, 2] - b - v * along)
        assert aside.mean() < 0.5 * max(spacing)


def test_a_plate_with_a_rod():
    to_plate, to_rod = phantoms.plate_and_rod()
    made = axis_of((to_plate <= 3) | (to_rod <= 3), ComputeClassification=1)
    found = Skeleton(made)
    assert found.counts == (1, 1, 1)
    off_axis = np.linalg.norm(found.points[:, :2] - phantoms.ROD_AXIS, axis=1)
    height = found.points[:, 2] - phantoms.PLATE_LEVEL
    assert off_axis[height > 6].max() < 0.5
    middle = (off_axis > 8) & (np.abs(found.points[:, :2]).max(axis=1) < 26)
    assert np.abs(height[middle]).max() < 0.5
    assert found["Radius"][middle] == pytest.approx(3, abs=0.1)
    dimension, segment = (
        array(output(made, 1), name).reshape(to_rod.shape) for name in ("Dimension", "SegmentId")
    )
    assert (dimension[(to_rod <= 3) & (to_plate > 6)] == 1).all()
    assert (dimension[(to_plate <= 3) & (to_rod > 6)] == 2).all()
    assert np.array_equal(segment < 0, (to_plate > 3) & (to_rod > 3))
    assert np.array_equal(found.column("Dimension")[segment[segment >= 0]], dimension[segment >= 0])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dimension", ["Automatic", "Curves"])
def test_random_shapes_keep_their_pieces_and_loops(seed, dimension):
    noise = np.random.RandomState(seed).normal(size=(30, 34, 38))
    mask = ndimage.gaussian_filter(noise, 0.8 + 0.4 * seed) > 0
    if dimension == "Curves":
        mask = ndimage.binary_fill_holes(mask)
    found = Skeleton(axis_of(mask, Dimension=dimension))
    assert found.components == ndimage.label(mask, CORNERS)[1]
    assert found.euler_characteristic() == euler_characteristic(mask)
    assert dimension == "Automatic" or found.sheets == 0


def test_the_radius_is_the_distance_to_the_boundary():
    noise = np.random.RandomState(3).normal(size=(40, 60, 80))
    mask, spacing = ndimage.gaussian_filter(noise, (3, 4, 6)) > 0, np.array([1, 1.5, 2])
    found = Skeleton(axis_of(ndimage.binary_fill_holes(mask), spacing))
    outside = np.argwhere(~np.pad(ndimage.binary_fill_holes(mask), 1))[:, ::-1] - 1
    outside = (outside - (np.array(mask.shape[::-1]) - 1) / 2) * spacing
    for point, radius in zip(found.points[::97], found["Radius"][::97], strict=True):
        # The boundary lies up to half a spacing before the nearest sample outside.
        assert -0.25 <= np.linalg.norm(outside - point, axis=1).min() - radius <= 1.001


def test_a_hollow_ball_is_a_closed_surface_or_is_opened_with_a_warning():
    x, y, z = coordinates([48] * 3)
    shell = np.abs(np.sqrt(x * x + y * y + z * z) - 16) <= 3
    found = Skeleton(axis_of(shell))
    assert found.counts == (1, 0, 1)
    assert found.euler_characteristic() == 2
    assert np.linalg.norm(found.points, axis=1) == pytest.approx(16, abs=0.5)
    assert not found.edges()[2].any()
    assert warned(axis_of(shell, Dimension="Curves"), "cavity").GetNumberOfPolys() == 0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", [(40, 40, 40), (12, 14, 300)])
def test_curves_keep_the_loops_of_a_solid_with_many_cavities(shape, seed):
    grain = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1)
    mask = grain > np.quantile(grain, 0.1)
    cavities = ndimage.label(~np.pad(mask, 1))[1] - 1
    made = axis_of(mask, Dimension="Curves")
    warned(made, f"so {cavities} were opened")
    assert Skeleton(made).euler_characteristic() == euler_characteristic(mask) - cavities


def test_curves_open_each_cavity_of_a_closed_surface_once():
    walls = [simple.Box(XLength=8, YLength=3, ZLength=3)]
    walls += [simple.Sphere(Center=[x, 0, 0], Radius=1) for x in (-2.5, 0, 2.5)]
    made = simple.MedialAxis(simple.AppendGeometry(Input=walls), Dimension="Curves", Resolution=100)
    warned(made, "so 3 were opened")
    assert Skeleton(made).euler_characteristic() == 1


def test_pruning_removes_a_stub():
    curves = [np.array([[-30.0, 0, 0], [30, 0, 0]]), np.array([[0.0, 0, 0], [0, 12, 0]])]
    mask = distance_to_curves(curves, (80, 40, 16)) <= 3
    assert Skeleton(axis_of(mask, Pruning=1)).counts == (1, 3, 0)
    assert Skeleton(axis_of(mask, Pruning=4)).counts == (1, 1, 0)


@pytest.mark.parametrize("flat", range(3))
def test_a_flat_ring_gives_a_loop(flat):
    x, y, _ = coordinates([60, 60, 1])
    found = Skeleton(axis_of(np.moveaxis(np.abs(np.hypot(x, y) - 20) <= 4, 0, 2 - flat)))
    assert found.counts == (1, 1, 0)
    assert not found.points[:, flat].any()
    assert np.linalg.norm(found.points, axis=1) == pytest.approx(20, abs=0.5)
    assert found.column("Length") == pytest.approx(40 * np.pi, rel=0.02)
    assert found.column("MeanRadius") == pytest.approx(4, abs=0.3)


def test_one_label_of_the_cells_of_a_turned_image():
    _, y, z = coordinates([40, 30, 12])
    labels = (np.hypot(y - 8, z) < 3) + 2 * (np.hypot(y + 8, z) < 3) + np.zeros(40, np.int16)
    data = image(labels, (1e-6, 1e-6, 1e-6), (0, 0, 0), on_cells=True)
    turn = Rotation.from_rotvec([0.3, -0.8, 0.5]).as_matrix()
    data.SetDirectionMatrix(turn.ravel())
    found = Skeleton(simple.MedialAxis(source(data), Threshold=1, UpperThreshold=1))
    assert found.counts == (1, 1, 0)
    assert np.abs((1e6 * found.points @ turn)[:, 1:] - [23, 6]).max() < 0.3


def test_a_closed_surface():
    ring = simple.Superquadric(Toroidal=1, Thickness=0.25, ThetaResolution=96, PhiResolution=48)
    found = Skeleton(simple.MedialAxis(simple.Triangulate(ring)))
    assert found.counts == (1, 1, 0)
    assert np.linalg.norm(found.points, axis=1) == pytest.approx(0.4, abs=0.5 / 128)
    assert found.column("MeanRadius") == pytest.approx(0.1, abs=0.5 / 128)


def test_bad_shapes():
    assert (
        warned(axis_of(np.zeros((4, 4, 4)), Threshold=1), "Lower Threshold").GetNumberOfCells() == 0
    )
    assert_refused(axis_of(np.ones((4, 4, 4)), Threshold=2, UpperThreshold=1), "rising order")
    assert_refused(axis_of(np.ones((1, 1, 9))), "single row")
    assert_refused(simple.MedialAxis(simple.Line()), "only points or lines.*Tube")


def test_the_skull_keeps_its_topology():
    reader = real("volumes/Skull.nrrd")
    mask = (
        array(output(reader), reader.PointData[0].Name).reshape(
            output(reader).GetDimensions()[::-1]
        )
        > 0
    )
    found = Skeleton(simple.MedialAxis(reader))
    assert found.components == ndimage.label(mask, CORNERS)[1]
    assert found.euler_characteristic() == euler_characteristic(mask)


def test_samples_are_classified_within_their_own_piece():
    x, y, z = coordinates([60, 40, 40])
    thick, thin = ((np.hypot(y - at, z) < r) & (np.abs(x) < 22) for at, r in [(0, 10), (13, 1.6)])
    found = axis_of(thick | thin, ComputeClassification=1)
    segment = array(output(found, 1), "SegmentId").reshape(thick.shape)
    assert sorted([*np.unique(segment[thick]), *np.unique(segment[thin])]) == [0, 1]


def tilted(size, tilt, shift=(0, 0, 0)):
    places = np.stack(np.broadcast_arrays(*coordinates(size)), -1) - shift
    return np.moveaxis(places @ Rotation.from_euler("xyz", tilt, True).as_matrix(), -1, 0)


@pytest.mark.parametrize("tilt", [(0, 0, 0), (0, 0, 10), (0, 15, 20)])
@pytest.mark.parametrize("radius", [2, 5, 10])
def test_a_pore_runs_from_face_to_face_of_an_open_border(radius, tilt):
    _, y, z = tilted([60, 64, 56], tilt, (0, 0.3, 0.4))
    found = Skeleton(axis_of(np.hypot(y, z) <= radius, OpenBorder=1))
    along = Rotation.from_euler("xyz", tilt, True).as_matrix()[:, 0]
    assert found.counts == (1, 1, 0)
    assert sorted(found.points[found["Degree"] == 1, 0]) == pytest.approx([-29.5, 29.5])
    assert found.column("Length") == pytest.approx(59 / along[0], rel=0.03)
    assert found["Radius"] == pytest.approx(radius, abs=0.8)


def test_a_plate_and_a_flat_strip_reach_an_open_border():
    _, y, z = tilted([40, 30, 20], (0, 0, 0))
    plate = Skeleton(axis_of(np.abs(z) < 3, OpenBorder=1))
    assert plate.counts == (1, 0, 1)
    assert plate.column("Area") == pytest.approx(39 * 29, rel=0.02)
    strip = Skeleton(axis_of(np.abs(y[:1]) < 4, OpenBorder=1))
    assert strip.column("Length") == pytest.approx([39], rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_an_open_border_keeps_pieces_and_loops(seed):
    mask = ndimage.gaussian_filter(np.random.RandomState(seed).normal(size=(30, 34, 38)), 2) > 0.02
    found = Skeleton(axis_of(mask, OpenBorder=1))
    assert found.components == ndimage.label(mask, CORNERS)[1]
    assert found.euler_characteristic() == euler_characteristic(mask)
    assert (np.abs(found.points) <= np.array([18.5, 16.5, 14.5]) + 1e-6).all()


@pytest.mark.parametrize("size", [(20, 30, 70), (1, 90, 100)])
@pytest.mark.parametrize("samples", [1, 2, 5, 40])
def test_minimum_volume_leaves_the_pieces_that_are_large_enough(size, samples):
    mask = np.random.RandomState(1).random(size) < (0.09 if size[0] > 1 else 0.35)
    labels = ndimage.label(mask, CORNERS)[0]
    kept = mask & (np.bincount(labels.ravel())[labels] >= samples)
    least = samples * (3 if size[0] > 1 else 1.5)
    made = axis_of(mask, (0.5, 3, 2), MinimumVolume=least, ComputeClassification=1)
    assert np.array_equal(array(output(made, 1), "SegmentId") >= 0, kept.ravel())
    assert Skeleton(made).components == ndimage.label(kept, CORNERS)[1]


def test_a_minimum_volume_that_leaves_nothing_warns():
    made = axis_of(np.ones((4, 4, 4)), Threshold=1, MinimumVolume=65, ComputeClassification=1)
    assert warned(made, "smaller than MinimumVolume").GetNumberOfCells() == 0


def local_thickness(mask, spacing=(1, 1, 1)):
    made = axis_of(mask, spacing, OpenBorder=1, ComputeClassification=1)
    thickness = array(output(made, 1), "LocalThickness").reshape(mask.shape)
    assert np.array_equal(thickness > 0, mask)
    return thickness


@pytest.mark.parametrize("tilt", [(0, 0, 0), (0, 0, 4), (0, 0, 45), (20, 35, 50), (70, 10, 25)])
@pytest.mark.parametrize("diameter", [10, 11, 14, 24])
@pytest.mark.parametrize("bounded_axes", [1, 2, 3])
def test_the_local_thickness_of_plates_rods_and_balls(bounded_axes, diameter, tilt):
    places = tilted([52] * 3, tilt, (0.3, 0.15, 0.4))
    mask = np.linalg.norm(places[:bounded_axes], axis=0) < diameter / 2
    middle = mask & (np.linalg.norm(places, axis=0) < 14)
    assert local_thickness(mask)[middle].mean() == pytest.approx(diameter, rel=0.05)


@pytest.mark.parametrize("shift", [0.3, 13.4])
@pytest.mark.parametrize("thickness", [12, 17])
@pytest.mark.parametrize(
    ("depth", "tilt"),
    [(1, (0, 0, 15)), (1, (0, 0, 37)), (1, (0, 0, 65)), (44, (0, 15, 0)), (44, (0, 29, 47))],
)
def test_an_oblique_plate_keeps_its_thickness_up_to_an_open_border(depth, tilt, thickness, shift):
    inside = thickness / 2 - np.abs(tilted([48, 46, depth], tilt, (shift, 0.15, 0))[0])
    plate = inside > 0
    found = local_thickness(plate)
    assert found[plate].mean() == pytest.approx(thickness, rel=0.05)
    assert found.max() < thickness + 1.2
    # A sample that lies on the wall may be in no large ball.
    assert found[inside > 0.25].min() > thickness - 1.2
    assert Skeleton(axis_of(plate, OpenBorder=1))["Radius"].max() < thickness / 2 + 0.5


@pytest.mark.parametrize("slices", [2, 3, 4, 5, 8])
def test_a_rod_through_a_few_slices_has_its_thickness(slices):
    x, y, _ = np.broadcast_arrays(*coordinates([40, 40, slices]))
    rod = np.hypot(x - 0.3, y - 0.1) < 10
    assert local_thickness(rod)[rod] == pytest.approx(20, rel=0.05)


def test_a_rod_that_a_face_cuts_in_half_has_its_thickness():
    _, y, z = np.broadcast_arrays(*coordinates([40, 40, 21]))
    rod = np.hypot(y - 0.3, z + 10) < 10
    assert local_thickness(rod)[rod] == pytest.approx(20, rel=0.05)


@pytest.mark.parametrize("depth", [1, 48])
def test_a_ball_on_a_rod_has_its_own_thickness(depth):
    x, y, z = np.broadcast_arrays(*coordinates([120, 48, depth]))
    ball, rod = np.sqrt(x * x + y * y + z * z), np.hypot(y, z)
    thickness = local_thickness((ball < 18) | (rod < 6), (0.1, 0.1, 0.1))
    assert thickness[ball < 17.5] == pytest.approx(3.6, rel=0.05)
    assert thickness[(rod < 6) & (ball > 30)] == pytest.approx(1.2, rel=0.05)


def test_the_local_thickness_in_thick_slices():
    x, y, z = coordinates([60, 60, 30])
    ball = np.sqrt(x * x + y * y + 4 * z * z) < 20
    assert local_thickness(ball, (1, 1, 2))[ball].mean() == pytest.approx(40, rel=0.05)
