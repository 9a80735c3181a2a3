"""Where ridges lie, and how they connect, on phantoms whose centres are known."""

import numpy as np
import phantoms
import pytest
from bridge import array, image, output, source
from checks import real, warned
from paraview import simple
from phantoms import FORK_ARMS, FORK_GRID, HELIX, HELIX_GRID, distance_to_curves, solid, with_noise
from scipy import ndimage, sparse
from shapes import coordinates, profile, torus_in_shell
from skeletons import Skeleton

SCALES = {"Scale": 1, "NumberOfScales": 8, "MaximumScale": 10}
OBLIQUE = np.array([[-60.0, -33, -41], [60, 34, 42]])


def ridges(volume, spacing=(1, 1, 1), **properties):
    return Skeleton(simple.DimensionAwareRidges(source(image(volume, spacing)), **properties))


def test_a_torus_in_a_shell():
    found = ridges(torus_in_shell(80))
    assert found.counts == (2, 1, 1)
    assert found.lines[0][0] == found.lines[0][-1]
    x, y, z = found.points[found.on_curves].T
    # Smoothing by sigma moves a circle inward by sigma^2 / 2 r, and a sphere by twice that.
    assert np.hypot(np.hypot(x, y) - (16 - 1.5**2 / 32), z).max() < 0.25
    radii = np.linalg.norm(found.points[found.on_sheets], axis=1)
    assert np.abs(radii - (32 - 1.5**2 / 32)).max() < 0.25
    _, uses, senses = found.edges()
    assert (uses == 2).all()
    assert not senses.any()
    middles = found.points[found.triangles].mean(axis=1)
    assert np.abs(np.sum(found.normals() * middles, axis=1) / 32).min() > 0.9


@pytest.mark.parametrize(("dimension", "counts"), [("Curves", (1, 1, 0)), ("Surfaces", (1, 0, 1))])
def test_one_dimension_alone(dimension, counts):
    assert ridges(torus_in_shell(80), Dimension=dimension).counts == counts


@pytest.mark.parametrize("radius", [1.5, 2.5])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_fork_is_one_component_with_three_lengths(radius, noise):
    found = ridges(with_noise(solid(distance_to_curves(FORK_ARMS, FORK_GRID), radius), noise))
    assert found.counts == (1, 3, 0)
    assert sorted(found["Degree"][found["Degree"] != 2]) == [1, 1, 1, 3]
    ways = phantoms.FORK_ENDS - phantoms.FORK_CENTRE
    lengths = np.linalg.norm(ways, axis=1)
    cosines = np.abs(found.column("Direction") @ (ways / lengths[:, None]).T)
    assert cosines.max(axis=0) == pytest.approx(1, abs=0.005)
    assert found.column("Length")[cosines.argmax(axis=0)] == pytest.approx(lengths, rel=0.05)
    assert found.column("Tortuosity") == pytest.approx(1, abs=0.03)
    assert found.distances_to(*FORK_ARMS).max() < radius


def test_segments_are_an_edge_list():
    """Smoothed noise has ends, junctions, loops and sheets."""
    noise = np.random.default_rng(1).normal(size=(60, 60, 60))
    found = ridges(ndimage.gaussian_filter(noise, 2), NumberOfScales=3)
    count = len(found.lines)
    assert count > 50
    assert found.sheets > 0
    nodes = np.column_stack([found.column("StartNode"), found.column("EndNode")])
    ends = np.array([[line[0], line[-1]] for line in found.lines])
    assert (nodes[:count].ravel() == np.unique(ends.ravel(), return_inverse=True)[1]).all()
    assert (nodes[count:] == -1).all()
    radius, least = found["Radius"], np.full(len(nodes), np.inf)
    of_cells = [*(radius[line].min() for line in found.lines), *radius[found.triangles].min(axis=1)]
    np.minimum.at(least, found["SegmentId"], of_cells)
    assert (found.column("MinimumRadius") == least).all()


@pytest.mark.parametrize(("gap", "scale"), [(3, 1), (4, 1.5), (6, 1.5), (8, 3)])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_no_link_crosses_a_gap_that_the_scale_resolves(gap, scale, noise):
    end = gap / 2 + 2
    halves = [np.array([[sign * end, 0.2, 0.3], [sign * 60, 0.2, 0.3]]) for sign in (-1, 1)]
    volume = with_noise(solid(distance_to_curves(halves, (64, 24, 24)), 2), noise)
    assert ridges(volume, Scale=scale).counts == (2, 2, 0)


def test_a_faint_thread_joins_bright_beads():
    x, y, z = coordinates([81, 21, 21])
    beads = solid(np.sqrt(((x + 40) % 16 - 8) ** 2 + y * y + z * z), 2)
    assert ridges(np.maximum(beads, 0.1 * (np.hypot(y, z) == 0))).counts == (1, 1, 0)


def test_a_moebius_band_has_one_border_and_one_seam():
    found = ridges(profile(phantoms.moebius_band(), 1.5), Dimension="Surfaces")
    assert found.counts == (1, 0, 1)
    assert found.euler_characteristic() == 0
    edges, uses, senses = found.edges()
    assert uses.max() == 2
    border = edges[uses == 1]
    graph = sparse.coo_matrix((np.ones(len(border)), border.T), [len(found.points)] * 2)
    assert len(np.unique(sparse.csgraph.connected_components(graph)[1][border])) == 1
    seam = found.points[edges[np.abs(senses) == 2]]
    assert 14 < np.linalg.norm(seam[:, 0] - seam[:, 1], axis=1).sum() < 3 * 18


def test_a_moebius_band_by_default():
    found = ridges(profile(phantoms.moebius_band(), 1.5))
    assert found.counts == (1, 0, 1)
    assert found.euler_characteristic() == 0


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_rod_is_attached_to_its_plate(noise):
    to_plate, to_rod = phantoms.plate_and_rod()
    found = ridges(with_noise(np.maximum(solid(to_plate, 1.5), solid(to_rod, 2)), noise))
    assert found.counts == (1, 1, 1)
    assert len(np.intersect1d(found.on_curves, found.on_sheets)) == 1
    off_axis = np.linalg.norm(found.points[:, :2] - phantoms.ROD_AXIS, axis=1)
    height = found.points[:, 2] - phantoms.PLATE_LEVEL
    assert off_axis[height > 5].max() < 0.25
    assert np.abs(height[off_axis > 6]).max() < 0.25
    assert found.column("Area")[1] == pytest.approx(62**2, rel=0.05)
    assert np.abs(found.column("Direction")[:, 2]) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("seed", range(1, 4))
def test_a_noisy_ribbon_changes_once_and_flickers_without_hysteresis(seed):
    volume = with_noise(phantoms.ribbon(), 0.15, seed)
    found = ridges(volume)
    assert found.counts == (1, 1, 1)
    assert found.changes_of_dimension() == 1
    curve, sheet = found.points[found.on_curves, 0], found.points[found.on_sheets, 0]
    assert curve.min() < -197
    assert sheet.max() > 197
    assert curve.max() - sheet.min() < 3
    assert ridges(volume, DimensionThresholds=[0.45, 0.45]).changes_of_dimension() > 1


def test_the_hystereses_do_not_depend_on_the_order_of_the_samples():
    volume = with_noise(phantoms.ribbon(), 0.1)
    found = ridges(volume, StrengthMode="Absolute", StrengthThresholds=[0.05, 0.2])
    turned = ridges(
        volume[::-1, ::-1, ::-1].transpose(2, 0, 1),
        StrengthMode="Absolute",
        StrengthThresholds=[0.05, 0.2],
    )
    assert found.counts == turned.counts
    assert found.column("Length") == pytest.approx(turned.column("Length"), abs=1)
    assert found.column("Area") == pytest.approx(turned.column("Area"), rel=0.01)


def test_a_weak_tube_stays_only_if_it_leads_to_a_strong_one():
    x, y, z = coordinates([100, 48, 20])
    fading = profile(np.hypot(y - 12, z), 2) * np.clip(0.55 - x / 50, 0.1, 1)
    volume = fading + 0.1 * profile(np.hypot(y + 12, z), 2)
    found = ridges(volume, StrengthThresholds=[0.05, 0.5])
    assert found.counts == (1, 1, 0)
    assert found.column("Length")[0] > 95
    assert ridges(volume, StrengthThresholds=[0.05, 0.05]).counts == (2, 2, 0)
    assert ridges(volume, StrengthThresholds=[0.5, 0.5]).column("Length") == pytest.approx(
        52, abs=2
    )


@pytest.mark.parametrize("radius", [2, 3, 4.5, 6, 8])
def test_the_radius_of_a_solid_tube(radius):
    found = ridges(solid(distance_to_curves([OBLIQUE], (80, 72, 76)), radius), **SCALES)
    assert found.counts == (1, 1, 0)
    inner = np.abs(found.points[:, 0]) < 20
    assert found["Radius"][inner] == pytest.approx(radius, rel=0.15)
    assert found.column("MeanRadius") == pytest.approx(radius, rel=0.15)


@pytest.mark.parametrize("half", [2, 5])
def test_the_radius_of_a_sheet_is_half_its_thickness(half):
    x, y, z = coordinates([40, 40, 64])
    found = ridges(solid(np.abs(z - 0.3) + 0 * x * y, half), **SCALES)
    assert found.counts == (1, 0, 1)
    assert found["Radius"] == pytest.approx(half, rel=0.15)


def test_the_radius_feeds_the_tube_filter():
    _, y, z = coordinates([40, 48, 48])
    tube = source(image(np.broadcast_to(solid(np.hypot(y, z), 5), (48, 48, 40))))
    found = simple.DimensionAwareRidges(tube, **SCALES)
    skin = simple.Tube(found, Scalars=["POINTS", "Radius"], VaryRadius="By Absolute Scalar")
    skin.NumberofSides = 32
    assert output(skin).GetBounds()[2:] == pytest.approx([-5, 5, -5, 5], rel=0.15)


@pytest.mark.parametrize("flat", [True, False])
def test_a_thin_and_a_thick_bar_give_one_line_each(flat):
    x, y, z = coordinates([64, 128, 1 if flat else 72])
    bars = np.maximum(np.abs(y + 40), np.abs(z)) < 2, np.maximum(np.abs(y - 15), np.abs(z)) < 10
    found = ridges((bars[0] | bars[1]) + 0 * x, Scale=1.4, NumberOfScales=8, MaximumScale=12)
    assert found.counts == (2, 2, 0)
    axes = [np.array([[-99.0, level, 0], [99, level, 0]]) for level in (-40, 15)]
    assert found.distances_to(*axes).max() < 0.25


def test_a_constant_image_gives_nothing():
    assert ridges(np.full((20, 20, 20), 7.5)).counts == (0, 0, 0)


def test_a_ramp_gives_nothing():
    x, y, z = coordinates([40, 40, 40])
    found = simple.DimensionAwareRidges(source(image(x + 2 * y - 0.5 * z)))
    assert warned(found, "Nothing was found").GetNumberOfPoints() == 0


def test_a_tube_that_leaves_the_volume_gives_one_line():
    found = ridges(solid(distance_to_curves([OBLIQUE], (48, 48, 48)), 2))
    assert found.counts == (1, 1, 0)
    assert found.distances_to(OBLIQUE).max() < 1
    assert np.ptp(found.points[:, 0]) > 44


def test_a_square_bar_gives_one_line_between_the_voxel_centres():
    volume = np.zeros((120, 20, 20), np.uint8)
    volume[10:110, 8:12, 8:12] = 1
    found = ridges(volume)
    assert found.counts == (1, 1, 0)
    assert np.abs(found.points[:, :2]).max() < 0.05
    # The axis of a bar ends half a width inside it.
    assert found.column("Length") == pytest.approx(96, abs=1)


@pytest.mark.parametrize("axis", range(3))
def test_a_tube_on_grid_points_and_a_sheet_on_a_grid_plane(axis):
    tube, sheet = np.zeros((2, 21, 21, 21))
    tube[:, 10, 10] = sheet[10] = 1
    line, plane = ridges(np.moveaxis(tube, 0, axis)), ridges(np.moveaxis(sheet, 0, axis))
    assert (line.counts, plane.counts) == ((1, 1, 0), (1, 0, 1))
    assert np.abs(np.delete(line.points, 2 - axis, axis=1)).max() < 0.01
    assert np.abs(plane.points[:, 2 - axis]).max() < 0.01
    assert plane.euler_characteristic() == 1


def test_unequal_spacing_gives_the_same_line():
    fine, coarse = (
        ridges(profile(distance_to_curves([OBLIQUE], size, step), 3), step, Scale=3)
        for size, step in [((64, 64, 65), (1, 1, 1)), ((64, 64, 17), (1, 1, 4))]
    )
    assert fine.counts == coarse.counts == (1, 1, 0)
    assert coarse.distances_to(fine.points[fine.lines[0]]).max() < 2
    assert fine.distances_to(coarse.points[coarse.lines[0]]).max() < 2


@pytest.mark.parametrize("seed", range(1, 4))
def test_a_noisy_helix_gives_one_curve(seed):
    found = ridges(with_noise(solid(distance_to_curves([HELIX], HELIX_GRID), 2), 0.2, seed))
    assert found.counts == (1, 1, 0)
    middle = found.lines[0][4:-4]
    assert found.distances_to(HELIX)[np.isin(found.on_curves, middle)].max() < 0.5
    assert found.column("Length") == pytest.approx(5 * np.pi * np.hypot(18, 3.2), rel=0.03)


@pytest.mark.parametrize("sigma", [1.5, 3, 6])
@pytest.mark.parametrize("slices", [48, 1])
def test_a_round_blob_gives_nothing_and_says_so(sigma, slices):
    x, y, z = coordinates([48, 48, slices])
    blob = profile(np.sqrt((x - 0.2) ** 2 + (y - 0.3) ** 2 + (z - 0.1) ** 2), sigma)
    found = simple.DimensionAwareRidges(source(image(blob)))
    assert warned(found, "Nothing was found").GetNumberOfPoints() == 0


@pytest.mark.parametrize("scale", [0, 0.5, 1])
def test_a_bar_two_voxels_wide_has_no_fins(scale):
    bar = np.zeros((21, 20, 60), np.float32)
    bar[10, 9:11] = 1
    assert ridges(bar, Scale=scale).counts == (1, 1, 0)


def test_the_neuron_is_one_tree():
    found = Skeleton(simple.DimensionAwareRidges(real("volumes/neuron.tif")))
    lengths = np.bincount(found.column("ComponentId"), found.column("Length"))
    assert lengths.max() > 0.95 * lengths.sum()


def test_the_bone_has_rods_and_plates_inside_it():
    reader = real("volumes/trabecular_bone.nrrd")
    found = Skeleton(simple.DimensionAwareRidges(reader))
    assert len(found.lines) > 100
    assert found.sheets > 10
    bone = ndimage.binary_dilation(array(output(reader), "ImageFile").reshape([200] * 3) >= 40)
    x, y, z = np.rint(found.points / 0.0195).astype(int).T
    assert bone[z, y, x].mean() > 0.97
