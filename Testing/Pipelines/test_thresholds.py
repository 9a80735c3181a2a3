"""The threshold that a scan gets by default lies between the materials that were put into it."""

import re

import numpy as np
import pytest
from bridge import add_array, array, field, image, output, source
from checks import LOG, one_message, real, warned
from paraview import simple
from scipy.ndimage import gaussian_filter
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkRectilinearGrid

N = 48
Z, Y, X = np.indices((N, N, N)) - (N - 1) / 2
R = np.sqrt(X**2 + Y**2 + Z**2)
GYROID = sum(np.sin(a / 4) * np.cos(b / 4) for a, b in ((X, Y), (Y, Z), (Z, X)))
SHAPES = {
    "speck": R < 5,
    "ball": R < 16,
    "tilted plate": abs(X + 0.5 * Y + 0.3 * Z) < 4,
    "foam": GYROID > 0.6,
    "block with a pore": R > 7,
}


def scanned(values, blur, noise):
    return gaussian_filter(1.0 * values, blur) + np.random.RandomState(1).normal(0, noise, R.shape)


def applied(given, **properties):
    given = source(image(given)) if isinstance(given, np.ndarray) else given
    return field(output(simple.MedialAxis(given, **properties)), "AppliedThreshold")


def hanging(values, **properties):
    held = simple.BoundaryCondition(source(image(values)), Side="Z Min")
    return simple.ElasticDeformation(held, Gravity=[0, 0, 1e-4], **properties)


def otsu(values):
    """By trying every whole number."""
    counts = np.bincount(values)
    share, moment = np.cumsum(counts) / len(values), np.cumsum(counts * np.arange(len(counts)))
    between = (values.mean() * share - moment / len(values))[:-1] ** 2 / (share * (1 - share))[:-1]
    return np.argmax(between) + 0.5


@pytest.mark.parametrize("noise", [0, 0.03, 0.1])
@pytest.mark.parametrize("blur", [0, 0.7, 1.5])
@pytest.mark.parametrize("shape", SHAPES)
def test_two_materials_are_parted_near_their_middle(shape, blur, noise):
    assert applied(scanned(SHAPES[shape], blur, noise)) == pytest.approx(0.5, abs=0.2)


BOXES = {
    "cube": (abs(X) < 8) & (abs(Y) < 8) & (abs(Z) < 8),
    "layer": abs(Z) < 6,
    "thin plate": (abs(X) < 14) & (abs(Y) < 2) & (abs(Z) < 14),
}


@pytest.mark.parametrize("blur", [0.3, 0.4, 0.5, 0.6, 0.7])
@pytest.mark.parametrize("shape", BOXES)
def test_the_rim_of_a_slightly_blurred_box_is_no_lighter_material(shape, blur):
    values = 200 * scanned(BOXES[shape], blur, 0)
    for given in (values, np.round(values).astype(np.uint8)):
        assert np.array_equal(given >= applied(given), BOXES[shape])


@pytest.mark.parametrize("noise", [1, 2, 4, 8])
@pytest.mark.parametrize("step", [4, 16])
@pytest.mark.parametrize("shape", [BOXES["cube"], BOXES["thin plate"], SHAPES["foam"]])
def test_noise_in_coarse_steps_makes_no_second_material(shape, step, noise):
    values = (step * np.round(scanned(50 + 100 * shape, 0, noise) / step)).astype(np.uint8)
    assert np.array_equal(values >= applied(values), shape)


@pytest.mark.parametrize("shape", ["ball", "tilted plate", "foam"])
@pytest.mark.parametrize("noise", [0.2, 0.3])
def test_heavy_noise_misleads_little_more_than_the_best_threshold(shape, noise):
    values = scanned(SHAPES[shape], 0, noise)
    wrong = [np.mean((values >= each) != SHAPES[shape]) for each in np.linspace(0, 1, 21)]
    assert np.mean((values >= applied(values)) != SHAPES[shape]) < min(wrong) + 0.1


@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [
        (np.uint8, 40, 200),
        (np.int16, -1000, 1200),
        (np.uint16, 30000, 30400),
        (np.float32, 1e-9, 3e-9),
        (np.float64, -5e12, -4e12),
    ],
)
def test_the_unit_and_the_type_do_not_matter(kind, low, high):
    values = (low + (high - low) * scanned(SHAPES["ball"], 1, 0.04)).astype(kind)
    assert (applied(values) - low) / (high - low) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("noise", [0, 20, 60])
@pytest.mark.parametrize("blur", [0, 1])
@pytest.mark.parametrize("core", [6, 10, 16])
def test_of_air_tissue_and_bone_the_bone_is_taken(core, blur, noise):
    values = scanned(-1000 + 1040 * (R < 21) + 1100 * (core > R), blur, noise)
    assert 300 < applied(values) < 850


# Parallel fibres in a bar, with air beside it.
BAR = np.maximum(abs(X), abs(Y)) < 16
FIBRES = BAR & (np.hypot(X % 8 - 4, Y % 8 - 4) < 2.5)


@pytest.mark.parametrize(("blur", "noise"), [(0, 0), (0, 0.02), (0.6, 0.01)])
@pytest.mark.parametrize("matrix", [0.15, 0.3, 0.5])
def test_the_matrix_around_loose_fibres_is_solid(matrix, blur, noise):
    values = scanned(np.where(FIBRES, 1, matrix * BAR), blur, noise)
    with one_message("Warning", "loose pieces"):
        result = output(hanging(values[:4]))
    assert field(result, "SolidVolume") == pytest.approx(BAR[:4].sum(), rel=0.03 if blur else 0.001)


@pytest.mark.parametrize(("blur", "noise"), [(0, 0), (0.6, 30)])
@pytest.mark.parametrize("filler", [2500, 3000, 4000, 6000, 8000, 25000])
def test_a_matrix_is_kept_beside_a_filler_of_any_density(filler, blur, noise):
    fibres = BAR & (np.hypot(X % 16 - 8, Y % 16 - 8) < 5) & (Z % 4 < 3)
    values = scanned(np.where(fibres, filler, 1100 * BAR - 1000), (0, blur, blur), noise)
    with one_message("Warning", "loose pieces"):
        result = output(hanging(values[:16]))
    assert field(result, "SolidVolume") == pytest.approx(BAR[:16].sum(), rel=0.03)


def test_a_composite_follows_the_rule_of_mixtures_along_its_fibres():
    moduli = np.where(FIBRES, 70, 20 * BAR) + scanned(0 * R, 0, 0.2)
    made = simple.EffectiveStiffness(source(image(moduli[:2])), ModulusSource="Array")
    found = field(output(made), "YoungsModuli")[2]
    assert "loose pieces" in LOG.take()[0]
    assert found == pytest.approx((70 * FIBRES + 20 * (BAR & ~FIBRES)).mean(), rel=1e-3)


@pytest.mark.parametrize("fill", [-1000, -3024, -32768])
@pytest.mark.parametrize(("blur", "noise"), [(0, 0), (0, 40), (1, 20)])
def test_flesh_is_left_out_with_a_threshold_that_takes_it_in(blur, noise, fill):
    radius = np.hypot(X, Y)
    values = scanned(-1000 + 1040 * (radius < 18) + 1100 * (radius < 8), blur, noise)
    made = hanging(np.where(radius > 24, fill, values)[:4])
    bone = field(output(made), "SolidVolume")
    (message,) = LOG.take()
    made.Threshold = float(re.search(r"carries load, set Threshold to (\S+)\.", message)[1])
    wanted = [(radius[:4] < each).sum() for each in (8, 18)]
    assert [bone, field(output(made), "SolidVolume")] == pytest.approx(wanted, rel=0.05)


@pytest.mark.parametrize("outside", [0, -2])
@pytest.mark.parametrize(("blur", "noise"), [(0, 0.03), (0.7, 0), (1, 0.05)])
def test_loose_fibres_in_air_stay_the_only_solid(blur, noise, outside):
    values = scanned(FIBRES, blur, noise)
    values = np.where(np.hypot(X, Y) > 24, outside, values) if noise else values
    assert field(output(hanging(values[:4])), "AppliedThreshold") == applied(values[:4]) > 0.25


@pytest.mark.parametrize("outside", [None, 0, -3024])
@pytest.mark.parametrize(("blur", "noise"), [(0, 0), (0, 0.02), (0.6, 0.01), (0.8, 0.03)])
@pytest.mark.parametrize("matrix", [0.15, 0.3, 0.7])
def test_a_composite_without_air_keeps_its_matrix(matrix, blur, noise, outside):
    fibres = np.hypot(X % 8 - 4, Y % 8 - 4) < 2.5
    values = 200 * scanned(np.where(fibres, 1, matrix), blur, noise)
    inside = BAR | (outside is None)
    result = output(hanging(np.where(inside, values, outside or 0)[:4], ModulusSource="Array"))
    assert all("loose pieces" in message for message in LOG.take())
    assert field(result, "SolidVolume") == inside[:4].sum()


@pytest.mark.parametrize(("air", "metal", "noise"), [(8000, 30000, 600), (20, 200, 3)])
def test_pins_in_air_with_an_offset_stay_the_only_solid(air, metal, noise):
    made = hanging(scanned(np.where(FIBRES, metal, air), 0, noise)[:4].astype(np.uint16))
    assert field(output(made), "SolidVolume") == FIBRES[:4].sum()
    (message,) = LOG.take()
    made.Threshold = float(re.search(r"between them, set Threshold to (\S+),", message)[1])
    assert field(output(made), "SolidVolume") == FIBRES[:4].size


@pytest.mark.parametrize("layers", [1, 4])
def test_a_crop_of_a_composite_follows_the_rule_of_mixtures_too(layers):
    crop = np.s_[:layers, 8:40, 8:40]
    moduli = (np.where(FIBRES, 70, 20) + scanned(0 * R, 0, 0.2))[crop]
    made = simple.EffectiveStiffness(source(image(moduli)), ModulusSource="Array")
    found = field(warned(made, "loose pieces"), "YoungsModuli")[2]
    assert found == pytest.approx(np.where(FIBRES, 70, 20)[crop].mean(), rel=1e-3)


@pytest.mark.parametrize("blur", [0, 0.3, 0.4, 0.5, 1])
def test_the_rims_of_loose_fibres_on_zeros_are_no_matrix(blur):
    values = np.round(200 * scanned(FIBRES, blur, 0))[:4]
    assert field(output(hanging(values)), "AppliedThreshold") == applied(values) > 50


@pytest.mark.parametrize("noise", [0, 5])
def test_the_marrow_in_a_bone_that_hangs_together_is_no_matrix(noise):
    values = scanned(50 + 100 * BOXES["layer"].T, 0, noise)[:4]
    assert field(output(hanging(values)), "SolidVolume") == BOXES["layer"].T[:4].sum()


def test_specks_that_outweigh_a_body_do_not_make_it_a_filler():
    body = (abs(X) < 4) & (abs(Y) < 4) & (Z < -18)
    specks = ((X + Y + Z) % 2 == 0.5) & (Z > 0) & (Y % 2 == 0.5) & (X % 2 == 0.5)
    assert specks.sum() > 10 * body.sum()
    made = hanging(scanned(100 + 100 * (body | specks), 0, 5))
    assert 120 < field(output(made), "AppliedThreshold") < 180
    assert not any("loose pieces" in message for message in LOG.take())


def test_an_uneven_scan_has_its_matrix_too():
    grid = vtkRectilinearGrid()
    grid.SetDimensions(N + 1, N + 1, 4)
    for axis, places in zip("XYZ", (range(N + 1), range(N + 1), [0, 1, 3, 4]), strict=True):
        getattr(grid, f"Set{axis}Coordinates")(numpy_to_vtk(np.array(places, float), deep=True))
    add_array(grid.GetCellData(), "Grey", scanned(FIBRES + 1.0 * BAR, 0, 0.02)[:3].ravel())
    held = simple.BoundaryCondition(source(grid), Side="Z Min")
    result = warned(simple.ElasticDeformation(held, Gravity=[0, 0, 1e-4]), "loose pieces")
    assert field(result, "SolidVolume") == pytest.approx(4 * 32**2)


@pytest.mark.parametrize(
    "fault",
    [
        "hot voxel",
        "many hot voxels",
        "dead voxel",
        "outside the reconstruction",
        "a high fill",
        "netCDF's fill",
        "NaN",
        "infinity",
    ],
)
def test_what_is_no_material_moves_nothing(fault):
    values = 100 + 500 * scanned(SHAPES["ball"], 1, 0.04)
    corners = np.hypot(X, Y) > N / 2
    where, value = {
        "hot voxel": ((3, 4, 5), 65535),
        "many hot voxels": (np.random.RandomState(2).rand(N, N, N) < 0.005, 4095),
        "a high fill": (corners, 32767),
        "netCDF's fill": (corners, 9.97e36),
        "dead voxel": ((3, 4, 5), -32768),
        "outside the reconstruction": (corners, -3024),
        "NaN": (corners, np.nan),
        "infinity": ((3, 4, 5), np.inf),
    }[fault]
    values[where] = value
    assert applied(values) == pytest.approx(350, abs=50)


@pytest.mark.parametrize(
    ("values", "solid"), [(1.0 * (R < 9), R < 9), (scanned(R * 0 + 100, 0, 2), R > 0)]
)
def test_one_hot_voxel_is_not_the_solid_of_a_mask_or_of_a_uniform_image(values, solid):
    values = values.copy()
    values[24, 24, 24] = 5000
    assert np.array_equal(values >= applied(values), solid)


@pytest.mark.parametrize("fill", [32767, 9.97e36])
def test_a_high_fill_value_is_no_solid(fill):
    values = np.where(np.hypot(X, Y) > N / 2, fill, 100 + 500 * scanned(R < 16, 0, 0.04))
    assert field(output(hanging(values)), "SolidVolume") == (R < 16).sum()
    assert output(simple.MedialAxis(source(image(values))), 2).GetNumberOfRows() == 1


def test_a_filling_of_metal_does_not_take_the_place_of_the_bone():
    values = scanned(-1000 + 1040 * (R < 21) + 1100 * (R < 14) + 20000 * (R < 2.5), 0, 20)
    assert 300 < applied(values) < 850


@pytest.mark.parametrize(
    "labels", [(1,), (1, 2), (1, 2, 3), (2, 7, 12), (2, 41, 42), (1, 5, 200), (255,)]
)
def test_all_labels_but_zero_are_solid(labels):
    values = np.where(R < 20, np.take(labels, (X // 6).astype(int), mode="wrap"), 0)
    assert 0 < applied(values.astype(np.uint8)) <= min(labels)


@pytest.mark.parametrize(
    ("value", "noise", "grain"), [(1, 0, 0), (-3.5, 0, 0), (1000, 10, 0), (1000, 10, 0.8)]
)
def test_a_uniform_image_is_all_solid(value, noise, grain):
    values = gaussian_filter(scanned(np.full(R.shape, value), 0, noise), grain)[:20, :20, :20]
    assert field(output(hanging(values)), "SolidVolume") == 20**3


def test_a_mask_of_zeros_has_no_medial_axis():
    made = simple.MedialAxis(source(image(np.zeros((9, 12, 30), np.uint8))))
    assert warned(made, "No sample lies").GetNumberOfPoints() == 0


def fading_tubes(radius):
    """From bright to dim along their length."""
    away = np.hypot((Y + 0.2 * X) % 24 - 12, (Z + 0.1 * X) % 48 - 24)
    return np.exp2(-((away / radius) ** 2)) * (150 + 4.4 * X)


@pytest.mark.parametrize("kind", [np.uint8, np.float32])
@pytest.mark.parametrize("floor", [12, 25])
@pytest.mark.parametrize("radius", [1, 1.5])
def test_all_of_a_stack_whose_background_was_cut_away_is_solid(radius, floor, kind):
    values = fading_tubes(radius)
    assert 0 < applied(np.where(values >= floor, values, 0).astype(kind)) <= floor


def test_a_blurred_or_a_masked_solid_on_zeros_is_still_parted_in_the_middle():
    blurred = gaussian_filter(200.0 * (R < 6), 1).astype(np.uint8)
    assert applied(blurred) == pytest.approx(100, abs=25)
    masked = (R < 12) * (80 + 100 * scanned(GYROID > 0.6, 0.7, 0.03))
    assert applied(masked.astype(np.uint8)) == pytest.approx(130, abs=15)


def test_a_label_is_solid_if_the_table_has_a_row_for_it():
    labels = np.broadcast_to(np.repeat([0, 5, 0, 9], 3), (4, 4, 12)).astype(np.uint8)
    table = [0, 10, 0.3, 1, 5, 20, 0.3, 1]
    result = output(hanging(labels, ModulusSource="Table", MaterialTable=table))
    assert np.array_equal(array(result, "Solid") > 0, labels.ravel() != 9)


def test_the_threads_do_not_matter():
    values = scanned(SHAPES["foam"], 1, 0.1)
    assert len({applied(values, Threads=count) for count in (1, 2, 5)}) == 1


def test_the_threshold_follows_the_data_and_stays_once_it_is_set():
    wavelet = simple.Wavelet()
    ball = simple.Calculator(wavelet, Function="100 * (mag(coords) < 6)")
    axis = simple.MedialAxis(ball)
    assert field(output(axis), "AppliedScalars") == "Result"
    assert 0 < field(output(axis), "AppliedThreshold") <= 100
    ball.Function = "500 + 100 * (mag(coords) < 6)"
    assert 500 < field(output(axis), "AppliedThreshold") <= 600
    axis.Threshold = 0
    assert (field(output(axis), "AppliedThreshold"), axis.AutomaticThreshold) == (0, 0)
    axis.AutomaticThreshold = 1
    assert 500 < field(output(axis), "AppliedThreshold") <= 600


def test_turning_the_automatic_threshold_off_keeps_its_value():
    axis = simple.MedialAxis(source(image(300 + 100.0 * SHAPES["ball"])))
    chosen = field(output(axis), "AppliedThreshold")
    axis.AutomaticThreshold = 0
    assert axis.Threshold == chosen


def test_an_array_that_is_not_active_can_be_chosen():
    data = image(1.0 * SHAPES["ball"])
    add_array(data.GetPointData(), "Other", 100 + 100.0 * SHAPES["foam"].ravel())
    assert 100 < applied(source(data), Scalars=["POINTS", "Other"]) <= 200


def test_bone_and_marrow_are_parted_by_otsus_method():
    scan = real("volumes/trabecular_bone.nrrd")
    assert applied(scan) == otsu(array(output(scan), "ImageFile"))


def test_a_head_gives_its_bone():
    """The tissue peaks near 1070, and the bone reaches 2500."""
    assert 1200 < applied(real("volumes/headsq.nrrd")) < 1700
