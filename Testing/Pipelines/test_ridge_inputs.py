"""The ridge filter on every kind of grid, and its controls."""

import numpy as np
import phantoms
import pytest
from bridge import add_array, array, field, image, output, source
from paraview import simple
from phantoms import distance_to_curves, solid
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from shapes import coordinates, plate_with_rods, profile
from skeletons import Skeleton
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet, vtkRectilinearGrid

SCENE = plate_with_rods(64)
AXIS = np.array([[-40.0, -9, -5], [40, 9, 5]])
TUBE = profile(distance_to_curves([AXIS], (40, 32, 28)), 2.5)


def ridges(data, **properties):
    return Skeleton(simple.DimensionAwareRidges(source(data), **properties))


def assert_same(found, expected, to_expected=lambda points: points, within=0.01):
    assert found.counts == expected.counts
    points = to_expected(found.points)
    assert cKDTree(expected.points).query(points)[0].max() < within
    assert cKDTree(points).query(expected.points)[0].max() < within


def test_valleys_of_the_negative_are_the_ridges():
    assert_same(ridges(image(SCENE.max() - SCENE), Feature="Valleys"), ridges(image(SCENE)))


@pytest.mark.parametrize(("gain", "offset"), [(1e6, 0), (1e-6, 0), (1, 1000)])
def test_the_unit_of_the_values_does_not_matter(gain, offset):
    found, expected = ridges(image(SCENE.astype(float) * gain + offset)), ridges(image(SCENE))
    assert_same(found, expected)
    assert field(found.data, "MaximumStrength") == pytest.approx(
        gain * field(expected.data, "MaximumStrength"), rel=1e-4
    )


@pytest.mark.parametrize("unit", [1e6, 1e-6])
def test_the_unit_of_length_does_not_matter(unit):
    found, expected = ridges(image(SCENE, [unit] * 3)), ridges(image(SCENE))
    assert_same(found, expected, lambda points: points / unit)
    assert found["Radius"] == pytest.approx(unit * expected["Radius"], rel=1e-5)
    assert found.column("Area") == pytest.approx(unit**2 * expected.column("Area"), rel=1e-5)


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f8"])
def test_every_scalar_type(kind):
    levels = np.rint(100 * SCENE)
    assert_same(ridges(image(levels.astype(kind))), ridges(image(levels)))


def test_a_turned_and_mirrored_image_far_away_with_a_shifted_extent():
    turn = Rotation.from_rotvec([0.3, -0.8, 0.5]).as_matrix()
    data = image(SCENE, (2, -2, 2), (1e9, 0, -1e7))
    data.SetDirectionMatrix(turn.ravel())
    data.SetExtent(-7, 56, 100, 163, 0, 63)
    assert_same(
        ridges(data),
        ridges(image(SCENE, origin=(-7, 100, 0))),
        lambda points: (points - [1e9, 0, -1e7]) @ turn / [2, -2, 2],
    )


def test_cell_data_lies_at_the_cells_centres():
    assert_same(ridges(image(SCENE, on_cells=True)), ridges(image(SCENE)))


@pytest.mark.parametrize("flat", range(3))
def test_an_image_in_any_axis_plane_gives_curves(flat):
    x, y, _ = coordinates([48, 40, 1])
    ring = np.moveaxis(profile(np.hypot(x, y) - 14, 2), 0, 2 - flat)
    found = ridges(image(ring, origin=np.where(np.arange(3) == flat, 5, 0)))
    assert found.counts == (1, 1, 0)
    assert (found.points[:, flat] == 5).all()
    radii = np.linalg.norm(np.delete(found.points, flat, axis=1) - [23.5, 19.5], axis=1)
    assert radii == pytest.approx(14 - 2**2 / 28, abs=0.1)


def test_colour_uses_the_luminance_unless_a_component_is_chosen():
    x, y, _ = coordinates([40, 60, 1])
    colour = np.stack([255 * profile(y - level + 0 * x, 2) for level in (-18, 0, 18)], axis=-1)
    found = ridges(image(colour.astype(np.uint8)), StrengthThresholds=[0.05, 0.05])
    strengths = [
        found["Strength"][np.abs(found.points[:, 1] - at) < 1].mean() for at in (-18, 0, 18)
    ]
    assert strengths / np.sum(strengths) == pytest.approx([0.299, 0.587, 0.114], abs=0.003)
    blue = ridges(image(colour.astype(np.uint8)), Component=2)
    assert blue.points[:, 1] == pytest.approx(18, abs=0.05)


@pytest.mark.parametrize("hole", ["nan", "inf", "hidden point", "hidden cell"])
def test_holes_grow_no_ridges(hole):
    x, y, z = coordinates([40, 32, 28])
    missing = (np.abs(x) < 4) & (np.abs(y) < 99) & (np.abs(z) < 99) | (y > 11) & (z > 6)
    filler = float(hole) if hole in ("nan", "inf") else 1e4
    data = image(np.where(missing, filler, TUBE + 5), on_cells=hole == "hidden cell")
    if hole == "hidden point":
        add_array(data.GetPointData(), "vtkGhostType", 2 * missing.ravel().astype(np.uint8))
    if hole == "hidden cell":
        add_array(data.GetCellData(), "vtkGhostType", 32 * missing.ravel().astype(np.uint8))
    found = ridges(data)
    assert found.counts == (2, 2, 0)
    assert found.distances_to(AXIS).max() < 0.5
    assert np.abs(found.points[:, 0]).min() > 3.4


def stretched_grid():
    axes = [12 * np.sinh(np.linspace(-1.2, 1.2, n)) for n in (30, 44, 40)]
    grid = vtkRectilinearGrid()
    grid.SetDimensions(30, 44, 40)
    for setter, axis in zip("XYZ", axes, strict=True):
        getattr(grid, f"Set{setter}Coordinates")(numpy_to_vtk(axis, deep=True))
    z, y, x = np.meshgrid(*axes[::-1], indexing="ij")
    add_array(
        grid.GetPointData(), "Value", profile(np.hypot(y - 9 * x / 40, z - x / 8), 2.5).ravel()
    )
    return source(grid)


def turned_grid():
    turned = simple.Transform(
        source(image(profile(np.hypot(*coordinates([40, 24, 24])[1:]), 2.5) + np.zeros(40)))
    )
    turned.Transform.Rotate = [0, -np.degrees(np.arctan2(5, np.hypot(40, 9))), 0]
    again = simple.Transform(turned)
    again.Transform.Rotate = [0, 0, np.degrees(np.arctan2(9, 40))]
    return again


def in_blocks():
    blocks = vtkMultiBlockDataSet()
    blocks.SetBlock(0, image(TUBE[..., :21], origin=(-19.5, -15.5, -13.5)))
    blocks.SetBlock(2, image(TUBE[..., 20:], origin=(0.5, -15.5, -13.5)))
    return source(blocks)


@pytest.mark.parametrize(
    "make",
    [stretched_grid, turned_grid, lambda: simple.Tetrahedralize(source(image(TUBE))), in_blocks],
)
def test_other_grids_are_resampled(make):
    grid = make()
    grid.UpdatePipeline()
    found = Skeleton(simple.DimensionAwareRidges(grid, Scalars=["POINTS", "Value"]))
    assert found.counts == (1, 1, 0)
    assert found.distances_to(AXIS).max() < 0.6
    assert found.column("Length")[0] > 33


def test_the_resolution_of_the_resampling_can_be_set():
    found = simple.DimensionAwareRidges(
        stretched_grid(),
        Scalars=["POINTS", "Value"],
        SamplingDimensions=[20, 30, 40],
        ComputeClassification=1,
    )
    assert output(found, 1).GetDimensions() == (20, 30, 40)
    assert array(output(found, 1), "Dimension").max() == 1


def test_the_inputs_arrays_reach_the_points():
    data = image(TUBE)
    x, y, z = np.broadcast_arrays(*coordinates([40, 32, 28]))
    add_array(data.GetPointData(), "Place", np.stack([x, y, z], -1).reshape(-1, 3))
    found = ridges(data, Scalars=["POINTS", "Value"])
    assert found["Place"] == pytest.approx(found.points, abs=1e-4)


def test_the_value_range_the_minimum_length_and_the_minimum_area():
    x, y, z = coordinates([80, 64, 48])
    rods = [
        np.array([[-half, level, 14.0], [half, level, 14]]) for half, level in [(8, -15), (30, 15)]
    ]
    squares = [np.maximum(np.abs(x - at), np.abs(y)) - half for at, half in [(-25, 7), (15, 15)]]
    volume = 2 * solid(distance_to_curves(rods, (80, 64, 48)), 2)
    for outside in squares:
        volume += solid(np.abs(z + 10), 1.5) * (outside < 0)
    assert ridges(image(volume)).counts == (4, 2, 2)
    assert ridges(image(volume), ValueRange=[1.5, 3]).counts == (2, 2, 0)
    large = ridges(image(volume), MinimumLength=30, MinimumArea=400)
    assert large.counts == (2, 1, 1)
    assert large.column("Length")[0] > 55
    assert large.column("Area")[1] > 600
    assert np.unique(large["ComponentSize"]) == pytest.approx(
        [large.column("Length")[0], large.column("Area")[1]]
    )


def test_the_classification_tells_the_rod_from_the_plate():
    to_plate, to_rod = phantoms.plate_and_rod()
    volume = np.maximum(solid(to_plate, 1.5), solid(to_rod, 2))
    found = simple.DimensionAwareRidges(source(image(volume)))
    assert output(found, 1).GetNumberOfPoints() == 0
    found.ComputeClassification = 1
    dimension, tubularity = (
        array(output(found, 1), name).reshape(volume.shape) for name in ("Dimension", "Tubularity")
    )
    rod, plate = (to_rod < 1.5) & (to_plate > 6), (to_plate < 1) & (to_rod > 8)
    assert (dimension[rod] == 1).all()
    assert (dimension[plate] == 2).all()
    assert not dimension[(to_plate > 5) & (to_rod > 6)].any()
    assert tubularity[rod].min() > 0.55
    assert tubularity[plate].max() < 0.35


def test_a_new_threshold_reuses_the_smoothing_and_equals_a_fresh_run():
    given = source(image(SCENE))
    found = simple.DimensionAwareRidges(given)
    assert not field(output(found), "ReusedSmoothing")
    found.StrengthThresholds = [0.5, 0.7]
    assert field(output(found), "ReusedSmoothing")
    assert_same(Skeleton(found), ridges(image(SCENE), StrengthThresholds=[0.5, 0.7]), within=1e-12)
    found.Scale = 2
    assert not field(output(found), "ReusedSmoothing")
    data = output(given)
    np.frombuffer(data.GetPointData().GetScalars(), np.float32)[:] = 0
    data.Modified()
    given.MarkModified(given)
    assert Skeleton(found).counts == (0, 0, 0)


@pytest.mark.parametrize("height", [0, 1, 2])
@pytest.mark.parametrize("scale", [0, 2.5])
def test_structures_within_a_thick_slice_are_found(height, scale):
    size, spacing = (64, 64, 17), (1, 1, 4)
    axis = np.array([[-50, -25, height], [50, 25, height]])
    tube = ridges(image(solid(distance_to_curves([axis], size, spacing), 3), spacing), Scale=scale)
    assert tube.counts == (1, 1, 0)
    assert tube.points[:, 2] == pytest.approx(height, abs=2)
    x, y, z = coordinates(size, spacing)
    plate = ridges(image(solid(np.abs(z - height) + 0 * x * y, 2), spacing), Scale=scale)
    assert plate.counts == (1, 0, 1)


def test_a_constant_stays_one_when_it_is_resampled():
    tetrahedra = simple.Tetrahedralize(source(image(np.full((12, 12, 12), 0.1))))
    assert ridges(output(tetrahedra)).counts == (0, 0, 0)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_noise_is_suppressed_in_a_thin_slab(order):
    tube = solid(distance_to_curves([np.array([[-50, -15, 0], [50, 15, 0]])], (80, 80, 8)), 2)
    assert ridges(image(phantoms.with_noise(tube, 0.2, 0).transpose(order))).counts == (1, 1, 0)


@pytest.mark.parametrize("radius", [2.5, 8])
def test_the_radius_is_refined_at_the_first_and_the_last_scale(radius):
    tube = solid(distance_to_curves([AXIS], (40, 72, 68)), radius)
    found = ridges(image(tube), Scale=1.4, NumberOfScales=4, MaximumScale=7)
    assert found.column("MeanRadius") == pytest.approx([radius], rel=0.15)


NOISY_TUBE = phantoms.with_noise(100 * TUBE + 20, 2)


@pytest.mark.parametrize("value", [1e3, 3e5, 1e30, -1e4])
@pytest.mark.parametrize("place", [(3, 4, 5), (0, 0, 0), (13, 15, 19), (4, 4, slice(4, 6))])
@pytest.mark.parametrize("clean", [100 * TUBE + 20, NOISY_TUBE], ids=["clean", "noisy"])
def test_a_hot_voxel_changes_nothing(value, place, clean):
    volume = clean.copy()
    volume[place] = value
    found, expected = ridges(image(volume)), ridges(image(clean))
    assert_same(found, expected, within=0.5)
    assert found["Radius"] == pytest.approx(2.5 * np.sqrt(2 * np.log(2)), rel=0.1)
    assert field(found.data, "MaximumStrength") == pytest.approx(
        field(expected.data, "MaximumStrength"), rel=0.02
    )


def test_hot_pixels_of_all_sizes_and_a_fill_value_together():
    x, y, _ = coordinates([90, 90, 1])
    picture = profile(np.abs(y - x / 5), 2)
    picture[0, 5:85:10, 20] = 10.0 ** np.arange(1, 9)
    picture[0, :, 80:] = -1e20
    given = source(image(picture))
    found = simple.DimensionAwareRidges(given)
    for high in (0.2, 0.3):
        found.StrengthThresholds = [0.005, high]
        assert Skeleton(found).column("Length") == pytest.approx([79 * np.hypot(1, 0.2)], rel=0.03)
        assert array(output(found), "AppliedRange")[0] == pytest.approx([0, 1], abs=1e-3)
    assert field(output(found), "ReusedSmoothing")


@pytest.mark.parametrize("fill", [-999, -9999, 9999, -32768, -5000, 1e4, 1e20, -3.4e38, 9.96921e36])
@pytest.mark.parametrize("feature", ["Ridges", "Valleys"])
def test_a_fill_value_is_a_hole(fill, feature):
    x, y, z = coordinates([40, 32, 28])
    missing = (x > 12) | (y > 11) & (z > 6)
    volume = NOISY_TUBE if feature == "Ridges" else 140 - NOISY_TUBE
    found, expected = (
        ridges(image(np.where(missing, value, volume)), Feature=feature) for value in (fill, np.nan)
    )
    assert found.counts == (1, 1, 0)
    assert_same(found, expected, within=1e-6)


@pytest.mark.parametrize(
    "volume",
    [
        np.where(TUBE > 0.5, 4095, NOISY_TUBE / 50),
        np.where(TUBE > 0.5, 9999, 0),
        np.where(TUBE > 0.5, NOISY_TUBE + 200, -1024),
        np.where(TUBE > 0.5, NOISY_TUBE + 5000, 0),
        np.where(np.hypot(*np.indices(TUBE.shape)[:2] - 9) == 0, 500, NOISY_TUBE - 100 * TUBE),
    ],
    ids=["painted", "binary", "masked scan", "masked by 0", "one voxel wide"],
)
def test_a_structure_or_its_background_is_no_outlier(volume):
    found = ridges(image(volume.astype(np.float32)))
    assert found.counts == (1, 1, 0)
    assert array(found.data, "AppliedRange")[0] == pytest.approx([volume.min(), volume.max()])
