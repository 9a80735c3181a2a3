"""Structures of every width with default settings, against the axes of their phantoms."""

import numpy as np
import pytest
from bridge import array, image, lines_of, output, points_of, source
from checks import real
from paraview import simple
from phantoms import solid, with_noise
from scipy import ndimage, sparse, spatial
from shapes import coordinates
from skeletons import Skeleton

CENTRE = np.array([0.2, 0.3, -0.4])
STRAIGHT, TILTED = np.array([1.0, 0, 0]), np.array([1, 0.35, 0.2]) / np.linalg.norm([1, 0.35, 0.2])
# Direction, and noise as a share of the contrast.
SCANS = [(STRAIGHT, 0), (TILTED, 0), (TILTED, 0.1)]


def bell(distance, radius):
    return np.exp2(-((distance / radius) ** 2))


def along(xyz, way, start=CENTRE):
    return sum((xyz[k] - start[k]) * way[k] for k in range(3))


def off_axis(xyz, way, start=CENTRE, least=-np.inf):
    t = np.maximum(along(xyz, way, start), least)
    return np.sqrt(sum((xyz[k] - start[k] - t * way[k]) ** 2 for k in range(3)))


def ridges(volume, noise=0, spacing=(1, 1, 1), **properties):
    data = image(np.ascontiguousarray(with_noise(volume, noise), np.float32), spacing)
    return Skeleton(simple.DimensionAwareRidges(source(data), **properties))


def inner_points(found, reach):
    return found.points[np.abs(found.points).max(axis=1) < reach].T


@pytest.mark.parametrize("profile", [solid, bell])
@pytest.mark.parametrize("radius", [1.5, 3, 4, 5.5, 8, 11, 16])
@pytest.mark.parametrize(
    ("way", "noise", "slices"), [(STRAIGHT, 0, 1), (TILTED, 0.3, 1), (TILTED, 0.05, 2)]
)
def test_a_tube_of_any_radius_is_one_line(profile, radius, way, noise, slices):
    spacing = (1, 1, slices)
    xyz = coordinates([72, 72, 72 // slices], spacing)
    found = ridges(profile(off_axis(xyz, way), radius), noise, spacing)
    assert found.counts == (1, 1, 0)
    assert off_axis(inner_points(found, 34 - 1.3 * radius), way).max() < 1
    assert found.column("Length") == pytest.approx([70 / way[0]], rel=0.1)
    assert found.column("MeanRadius") == pytest.approx([radius], rel=0.1)


@pytest.mark.parametrize("radius", [3, 5.5, 8, 16])
@pytest.mark.parametrize(("way", "noise"), SCANS)
def test_a_plate_of_any_thickness_is_one_sheet(radius, way, noise):
    found = ridges(solid(np.abs(along(coordinates([66] * 3), way)), radius), noise)
    assert found.counts == (1, 0, 1)
    assert np.abs(along(inner_points(found, 31 - radius), way)).max() < 0.5
    assert found.column("Area") == pytest.approx([64**2 / way[0]], rel=0.02)
    assert found.column("MeanRadius") == pytest.approx([radius], rel=0.1)


@pytest.mark.parametrize("radius", [2, 5, 12, 30, 60])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_band_of_any_width_is_one_line(radius, noise):
    x, y, _ = coordinates([300, 260, 1])
    found = ridges(solid(np.abs(0.96 * y - 0.28 * x - 0.3), radius), noise)
    assert found.counts == (1, 1, 0)
    x, y, _ = inner_points(found, 140 - radius)
    assert np.abs(0.96 * y - 0.28 * x - 0.3).max() < 0.5 + radius / 30


@pytest.mark.parametrize("plates", [False, True])
@pytest.mark.parametrize("radii", [(1, 1), (1.5, 1.5), (3, 3), (8, 8), (12, 12), (12, 2), (8, 4)])
@pytest.mark.parametrize(("way", "noise"), SCANS)
def test_neighbours_three_samples_apart_stay_apart(plates, radii, way, noise):
    xyz, across = coordinates([64, 84, 64]), np.cross([0, 0, 1], way) / np.hypot(*way[:2])
    places = [-radii[0] - 1.5, radii[1] + 1.5]
    distances = [
        np.abs(along(xyz, across) - place)
        if plates
        else off_axis(xyz, way, CENTRE + place * across)
        for place in places
    ]
    found = ridges(np.maximum(*map(solid, distances, radii)), noise)
    assert found.counts == ((2, 0, 2) if plates else (2, 2, 0))
    aside = along(inner_points(found, 18), across)
    assert np.abs(aside - np.where(aside < 0, *places)).max() < 0.3 + max(radii) / 6


@pytest.mark.parametrize("scales", [{}, {"Scale": 1, "MaximumScale": 4, "NumberOfScales": 5}])
def test_a_bundle_of_fibres_is_no_thick_tube(scales):
    xyz = coordinates([48, 64, 64])
    places = [(0, 7 * j, 7 * k) for j in (-1, 0, 1) for k in (-1, 0, 1)]
    bundle = np.max([solid(off_axis(xyz, STRAIGHT, CENTRE + place), 2) for place in places], axis=0)
    assert ridges(bundle, **scales).counts == (9, 9, 0)


@pytest.mark.parametrize("contrast", [0.3, 1])
def test_a_thin_tube_inside_a_thick_one_is_not_overruled(contrast):
    xyz, aside = coordinates([72] * 3), CENTRE + np.array([0, 10, 0])
    thin = contrast * solid(off_axis(xyz, STRAIGHT, aside), 2)
    found = ridges(solid(off_axis(xyz, STRAIGHT), 17) + thin)
    assert np.sum(off_axis(found.points.T, STRAIGHT, aside) < 0.5) > 65


@pytest.mark.parametrize(("trunk", "branch"), [(2, 2), (4, 4), (9, 7), (8, 2), (14, 5)])
@pytest.mark.parametrize(
    ("degrees", "noise"), [((25, -25), 0), ((45, -45), 0.1), ((90, 0), 0), ((45, 0), 0.05)]
)
def test_a_fork_meets_where_its_axes_do(trunk, branch, degrees, noise):
    side = max(64, 10 * trunk)
    xyz = coordinates([side + 30, side + 20, max(32, 4 * trunk + 4)])
    junction = CENTRE - [side / 4, 0, 0]
    arms = [
        solid(off_axis(xyz, (np.cos(a), np.sin(a), 0), junction, 0), branch if a % np.pi else trunk)
        for a in np.radians([180, *degrees])
    ]
    found = ridges(np.max(arms, axis=0), noise)
    assert found.counts == (1, 3, 0)
    assert np.linalg.norm(found.points[found["Degree"] == 3] - junction) < 0.5 + trunk / 10


@pytest.mark.parametrize("change", ["bulge", "taper", "step"])
@pytest.mark.parametrize(("thin", "thick"), [(1.5, 7), (2.5, 7), (2.5, 12), (1.5, 16), (5, 16)])
@pytest.mark.parametrize(("way", "noise"), SCANS)
def test_a_line_runs_on_through_a_change_of_width(change, thin, thick, way, noise):
    xyz = coordinates([90, 66, 66])
    t, distance = along(xyz, way), off_axis(xyz, way)
    volume = {
        "bulge": np.maximum(solid(distance, thin), solid(np.hypot(t, distance), thick)),
        "taper": solid(distance, np.interp(t, [-20, 20], [thin, thick])),
        "step": solid(distance, np.where(t > 0, thick, thin)),
    }[change]
    found = ridges(volume, noise)
    assert found.counts == (1, 1, 0)
    assert found.column("Length") == pytest.approx([88 / way[0]], rel=0.03)


def test_several_given_scales_follow_a_vessel_through_an_aneurysm():
    xyz = coordinates([80, 64, 64])
    distance = off_axis(xyz, STRAIGHT)
    vessel = np.maximum(solid(distance, 2.5), solid(np.hypot(xyz[0], distance), 12))
    found = ridges(vessel, Scale=1.5, MaximumScale=12, NumberOfScales=5)
    assert found.column("Length") == pytest.approx([78], rel=0.03)


@pytest.mark.parametrize("radius", [6, 10, 15])
def test_dendrites_meet_inside_their_soma(radius):
    xyz = coordinates([90] * 3)
    ways = np.array([(1, 0.2, 0), (-1, 0.5, 0.1), (0, -1, 0.3), (0.1, 0.4, 1), (-0.3, 0, -1)])
    arms = [solid(off_axis(xyz, way / np.linalg.norm(way), least=0), 2) for way in ways]
    found = ridges(np.max([*arms, solid(off_axis(xyz, 0 * STRAIGHT), radius)], axis=0), 0.05)
    assert (found.components, found.sheets, np.sum(found["Degree"] == 1)) == (1, 0, 5)
    assert np.linalg.norm(found.points[found["Degree"] > 2] - CENTRE, axis=1).max() < 2 * radius / 3


@pytest.mark.parametrize("radius", [5, 9, 14])
def test_a_thin_rod_reaches_the_middle_of_a_thick_plate(radius):
    xyz = coordinates([80, 64, 64])
    plate = solid(np.abs(along(xyz, STRAIGHT) + 12), radius)
    rod = solid(off_axis(xyz, STRAIGHT, CENTRE - [12, 0, 0], 0), 2)
    assert ridges(np.maximum(plate, rod)).counts == (1, 1, 1)


@pytest.mark.parametrize("profile", [solid, bell])
@pytest.mark.parametrize("radius", [5, 7, 12])
def test_a_thick_ball_beside_a_tube_gives_nothing(profile, radius):
    xyz = coordinates([64, 90, 64])
    tube = solid(off_axis(xyz, STRAIGHT, CENTRE + np.array([0, 36, 0])), 2)
    ball = profile(off_axis(xyz, 0 * STRAIGHT, CENTRE - [0, 8, 0]), radius)
    assert ridges(tube + ball, 0.02).counts == (1, 1, 0)


@pytest.mark.parametrize(("radius", "place"), [(8, -25), (10, -20), (16, -13)])
def test_a_twig_does_not_cut_the_end_off_its_trunk(radius, place):
    xyz = coordinates([80] * 3)
    twig = solid(off_axis(xyz, (0, 1, 0), CENTRE + np.array([place, 0, 0]), 0), 2)
    found = ridges(np.maximum(solid(off_axis(xyz, STRAIGHT), radius), twig))
    assert found.counts == (1, 3, 0)
    assert np.ptp(found.points[:, 0]) == pytest.approx(78, abs=1)


@pytest.mark.parametrize("minor", [3, 5, 7, 9, 12])
def test_an_oval_vessel_is_a_line_at_any_size(minor):
    x, y, z = coordinates([64] * 3)
    found = ridges(solid(np.hypot((0.96 * y - 0.28 * x) / 1.5, z - 0.3), minor))
    assert found.counts == (1, 1, 0)


@pytest.mark.parametrize("radius", [3, 5, 6, 8])
@pytest.mark.parametrize("way", [STRAIGHT, TILTED])
def test_a_tube_grows_no_fin_towards_a_plate(radius, way):
    xyz, up = coordinates([64] * 3), np.cross(way, [0, 1, 0]) / np.hypot(way[0], way[2])
    plate = solid(np.abs(along(xyz, up) + 14), 4)
    tube = solid(off_axis(xyz, way, CENTRE + (radius - 7) * up), radius)
    assert ridges(np.maximum(plate, tube)).counts == (2, 1, 1)


@pytest.mark.parametrize("blur", [1, 1.5, 2])
@pytest.mark.parametrize("radius", [3, 8])
def test_a_denoised_scan_grows_no_thicket(blur, radius):
    tube = solid(off_axis(coordinates([64] * 3), TILTED), radius)
    found = ridges(ndimage.gaussian_filter(with_noise(tube, 0.1), blur, mode="mirror"))
    assert (found.components, found.sheets) == (1, 0)
    assert found.column("Length").sum() == pytest.approx(62 / TILTED[0], rel=0.1)


@pytest.mark.parametrize("size", [(1, 1, 3), (1, 2, 2), (3, 3, 3)])
def test_a_splash_of_hot_samples_hides_nothing(size):
    volume = 900 * solid(off_axis(coordinates([48] * 3), STRAIGHT), 3)
    volume[tuple(slice(5, 5 + side) for side in size)] = 65535
    assert ridges(volume).column("Length") == pytest.approx([46], rel=0.02)


@pytest.mark.parametrize("radius", [6, 12])
@pytest.mark.parametrize(
    ("blur", "noise", "masked"), [(0, 0.1, True), (0.7, 0.1, False), (1.2, 0.06, False)]
)
def test_a_thick_tube_outlasts_masked_or_correlated_noise(radius, blur, noise, masked):
    distance = off_axis(coordinates([64] * 3), TILTED)
    grain = ndimage.gaussian_filter(with_noise(0 * distance, 1), blur, mode="wrap")
    volume = solid(distance, radius) + noise * grain / grain.std()
    assert ridges(volume * (distance < radius + 2) if masked else volume).counts == (1, 1, 0)


def test_ripples_on_a_broad_hill_are_not_overruled():
    xyz = coordinates([41] * 3)
    hill = 255 * np.exp(-sum(each**2 for each in xyz) / 800)
    found = ridges(hill + 18 * np.cos(0.75 * xyz[1]))
    assert np.sum(np.abs(found.points[found.on_sheets, 1]) < 0.1) > 0.8 * 40**2


def test_a_given_scale_finds_only_its_own_width():
    xyz = coordinates([64, 80, 64])
    thin = solid(off_axis(xyz, STRAIGHT, CENTRE + np.array([0, 28, 0])), 2)
    both = thin + solid(off_axis(xyz, STRAIGHT), 12)
    assert np.sort(ridges(both).column("MeanRadius")) == pytest.approx([2, 12], rel=0.1)
    found = ridges(both, Scale=1.5)
    assert found.counts == (1, 1, 0)
    assert found["Scale"] == pytest.approx(1.5)


def test_a_thick_tube_is_found_in_a_masked_image():
    xyz = coordinates([72] * 3)
    distance = off_axis(xyz, TILTED)
    found = ridges(np.where(distance < 24, 5 + solid(distance, 9), np.nan))
    assert found.counts == (1, 1, 0)
    assert off_axis(inner_points(found, 24), TILTED).max() < 0.5


def links(found):
    pairs = np.concatenate([np.column_stack([line[:-1], line[1:]]) for line in found.lines])
    return pairs, np.linalg.norm(np.subtract(*found.points[pairs.T]), axis=1)


def test_the_angiogram_has_the_centre_lines_of_vmtk():
    reference = output(real("vessels/aorta-centerline.vtk"))
    found = Skeleton(simple.DimensionAwareRidges(real("vessels/aorta.mha")))
    nearest = spatial.cKDTree(found.points[found.on_curves])
    assert np.mean(nearest.query(points_of(reference))[0] < 1.5) > 0.9
    pairs, lengths = links(found)
    graph = sparse.coo_matrix((lengths + 1e-12, pairs.T), [len(found.points)] * 2)
    for line in lines_of(reference):
        path = points_of(reference)[line]
        inlet, outlet = found.on_curves[nearest.query(path[[0, -1]])[1]]
        expected = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
        assert sparse.csgraph.dijkstra(graph, False, inlet)[outlet] == pytest.approx(expected, 0.05)


def test_the_carotids_lines_stay_in_its_vessels():
    scan = real("volumes/carotid.vtk")
    found = Skeleton(simple.DimensionAwareRidges(scan, Scalars=["POINTS", "scalars"]))
    pairs, lengths = links(found)
    assert lengths.sum() > 300
    assert lengths[found["scalars"][pairs].mean(axis=1) < 150].sum() < 0.08 * lengths.sum()


def test_no_vessel_crosses_the_fovea():
    """It is the darkest place in the middle of the picture, and about 50 pixels in radius."""
    photograph = real("images/retina.jpg")
    found = Skeleton(simple.DimensionAwareRidges(photograph, Feature="Valleys"))
    green = array(
        output(photograph), found.data.GetFieldData().GetAbstractArray("AppliedScalars").GetValue(0)
    )[:, 1]
    middle = ndimage.gaussian_filter(green.reshape(1411, 1411)[500:900, 500:900].astype(float), 15)
    fovea = 500 + np.array(np.unravel_index(middle.argmin(), middle.shape))[::-1]
    distances = np.linalg.norm(found.points[:, :2] - fovea, axis=1)
    assert 45 < distances.min() < 100
