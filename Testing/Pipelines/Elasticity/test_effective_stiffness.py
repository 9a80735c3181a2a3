"""EffectiveStiffness beside closed forms and a direct solve, and on untidy scans."""

import numpy as np
import pytest
from bridge import add_array, array, field, image, output, points_of, source
from checks import LOG, assert_refused, one_message, real, warned
from paraview import simple
from scipy.spatial.transform import Rotation
from stiffness_answers import (
    BOUNDARIES,
    as_tensor,
    backus,
    ball,
    beside_direct_solve,
    difference,
    dilute_sphere,
    foam,
    isotropic,
    laminate,
    of_labels,
    solved_directly,
    stiffness_of,
    turned,
)

each_boundary = pytest.mark.parametrize("boundary", BOUNDARIES)
FOAM = foam((9, 10, 11), 0.55)
TURN = Rotation.from_rotvec([0.3, -0.5, 0.9]).as_matrix()


def of_solid(solid, spacing=(1, 1, 1), **properties):
    return simple.EffectiveStiffness(source(image(solid.astype(np.uint8), spacing)), **properties)


def assert_same(found, wanted, limit=1e-6):
    assert difference(found, wanted) < limit


@each_boundary
@pytest.mark.parametrize(
    ("shape", "ratio"), [((1, 1, 1), 0.3), ((1, 6, 7), -0.5), ((9, 12, 11), 0.499)]
)
def test_a_uniform_solid_has_its_own_constants(boundary, shape, ratio):
    result = output(
        of_solid(
            np.ones(shape), (1, 2, 0.5), Boundary=boundary, YoungsModulus=7, PoissonRatio=ratio
        )
    )
    assert_same(array(result, "Stiffness"), isotropic(7, ratio))
    assert field(result, "YoungsModuli") == pytest.approx([7] * 3, rel=1e-5)
    assert field(result, "ShearModuli") == pytest.approx([3.5 / (1 + ratio)] * 3)
    assert field(result, "PoissonRatios") == pytest.approx([ratio] * 3)
    assert (field(result, "VolumeFraction"), field(result, "Converged")) == (1, 1)
    assert np.linalg.norm(points_of(result), axis=1) == pytest.approx(7, rel=1e-5)


@pytest.mark.parametrize("contrast", [1e-5, 3e-5, 8e-5, 1e-4, 3, 1e4])
def test_a_laminate_has_backus_s_stiffness(contrast):
    assert laminate(contrast) < 1e-5


@pytest.mark.parametrize("modulus", [0, 5])
def test_a_dilute_sphere_changes_the_moduli_as_eshelby_found(modulus):
    for answer in dilute_sphere(modulus):
        assert answer.error < answer.limit, answer


@each_boundary
@pytest.mark.parametrize("kind", ["pores", "noise", "contrast"])
def test_a_random_scan_has_the_stiffness_of_a_direct_solve(boundary, kind):
    assert beside_direct_solve(kind, boundary) < (2e-4 if boundary == "Mixed" else 1e-5)


@pytest.mark.parametrize("shape", [(1, 23, 25), (2, 3, 150), (3, 17, 9)])
def test_a_thin_periodic_cell_has_the_stiffness_of_a_direct_solve(shape):
    labels = 1 + foam(shape, 0.4)
    made = of_labels(labels, [[1, 0.3], [20, 0.1]], Boundary="Periodic")
    wanted = solved_directly(labels, [isotropic(), isotropic(20, 0.1)], "Periodic")
    assert_same(stiffness_of(made), wanted)
    assert field(output(made), "Iterations") < 6 * 20


@each_boundary
@pytest.mark.parametrize(("axis", "thickness"), [(0, 1e-6), (1, 0.03), (2, 1), (2, 1e6)])
def test_a_slice_has_the_stiffness_of_a_body_without_end(boundary, axis, thickness):
    labels = np.moveaxis(1 * foam((1, 20, 23), 0.75), 0, 2 - axis)
    spacing = np.where(np.arange(3) == axis, thickness, 1)
    made = of_labels(labels, [[1, 0.3]], spacing, Boundary=boundary)
    assert_same(stiffness_of(made), solved_directly(labels, [isotropic()], boundary), 2e-4)
    assert field(output(made), "Iterations") < 6 * 20


@pytest.mark.parametrize("contrast", [1e-3, 0.1, 30])
def test_a_slice_of_a_laminate_has_backus_s_stiffness(contrast):
    layers, rows = np.array([1, 2, 2, 1, 1, 1, 2]), np.array([[1, 0.35], [contrast, 0.2]])
    made = of_labels(np.tile(layers[:, None, None], (1, 1, 6)), rows)
    assert_same(stiffness_of(made), backus(*rows[layers - 1].T), 2e-4)


@pytest.mark.parametrize("seed", [2, 3])
@pytest.mark.parametrize("other", [0, 2])
def test_displacement_is_the_stiffest(seed, other):
    labels = np.where(foam((12, 13, 14), 0.55, seed), 1, other)
    mixed, periodic, held = (
        stiffness_of(of_labels(labels, [[1e4, 0.2], [1, 0.4]], Boundary=b)) for b in BOUNDARIES
    )
    for softer in (mixed, periodic):
        assert np.linalg.eigvalsh(softer).min() > 0
        assert np.linalg.eigvalsh(held - softer).min() > 0


def test_the_constants_the_surface_and_the_table_are_those_of_the_stiffness():
    made = of_solid(FOAM, YoungsModulus=50)
    result, table = output(made), output(made, 1)
    compliance = np.linalg.inv(stiffness := stiffness_of(made))
    moduli = 1 / np.diag(compliance)
    ratios = -compliance * moduli[:, None]
    assert field(result, "YoungsModuli") == pytest.approx(moduli[:3])
    assert field(result, "ShearModuli") == pytest.approx(moduli[3:])
    assert field(result, "PoissonRatios") == pytest.approx(ratios[[0, 1, 0], [1, 2, 2]])
    assert field(result, "VolumeFraction") == FOAM.mean()

    points, radii = points_of(result), array(result, "YoungsModulus")
    halves = np.array([1, 1, 1, 0.5, 0.5, 0.5])
    tensor, along = as_tensor(compliance * np.outer(halves, halves)), points / radii[:, None]
    assert np.linalg.norm(along, axis=1) == pytest.approx(1)
    assert np.allclose(np.einsum("ijkl,ni,nj,nk,nl->n", tensor, *[along] * 4) * radii, 1)

    names = [table.GetColumnByName("Component").GetValue(row) for row in range(6)]
    assert np.array_equal([array(table, name) for name in names], stiffness)
    assert array(table, "Modulus") == pytest.approx(moduli)
    for row, ratio in enumerate(array(table, "PoissonRatio")):
        axes = table.GetColumnByName("PoissonAxes").GetValue(row)
        assert ratio == pytest.approx(ratios["XYZ".index(axes[0]), "XYZ".index(axes[1])])

    made.FitToSample = 1
    assert np.allclose(points_of(output(made)), points * 5.5 / radii.max())


@each_boundary
@pytest.mark.parametrize("turn", [TURN, -TURN], ids=["turned", "mirrored"])
def test_a_turned_image_has_its_stiffness_along_the_world_s_axes(boundary, turn):
    data = image(FOAM.astype(np.uint8), (1, 1.5, 0.8), origin=[100, -3, 7])
    data.SetDirectionMatrix(turn.ravel())
    wanted = turned(stiffness_of(of_solid(FOAM, (1, 1.5, 0.8), Boundary=boundary)), turn)
    assert_same(stiffness_of(simple.EffectiveStiffness(source(data), Boundary=boundary)), wanted)


def test_units_cells_and_the_sources_of_the_modulus_make_no_difference():
    moduli = FOAM * np.where(foam(FOAM.shape, 0.5, 2), 4.0, 9.0)
    wanted = stiffness_of(of_labels(np.sqrt(moduli), [[1, 0], [4, 0.3], [9, 0.3]]))
    data = image(FOAM.astype(np.uint8), [1e-6] * 3, on_cells=True)
    add_array(data.GetCellData(), "Root", np.sqrt(moduli).ravel())
    law = {"ModulusSource": "Power Law", "ModulusArray": ["CELLS", "Root"], "PowerLaw": [1e9, 2, 0]}
    assert_same(stiffness_of(simple.EffectiveStiffness(source(data), **law)), 1e9 * wanted)
    of_array = simple.EffectiveStiffness(source(image(moduli)), ModulusSource="Array")
    assert_same(stiffness_of(of_array), wanted)
    steel = of_solid(np.ones((2, 2, 2)), Material="Steel", Units="m N Pa")
    assert_same(stiffness_of(steel), isotropic(210e9))


def test_the_voxels_that_threshold_leaves_are_the_solid():
    labels = FOAM * (1 + foam(FOAM.shape, 0.5, 2))
    scan = source(image(labels.astype(np.uint8), on_cells=True))
    voxels = simple.Threshold(scan, Scalars=["CELLS", "Value"], LowerThreshold=1, UpperThreshold=2)
    assert_same(stiffness_of(simple.EffectiveStiffness(voxels)), stiffness_of(of_solid(FOAM)))
    found = stiffness_of(simple.EffectiveStiffness(voxels, ModulusSource="Array"))
    assert_same(found, stiffness_of(of_labels(labels, [[1, 0.3], [2, 0.3]])))


@each_boundary
def test_a_floating_fragment_counts_only_in_the_volume_fraction(boundary):
    hollow = ~ball(12, 5)
    with_fragment = output(of_solid(hollow | ball(12, 2), Boundary=boundary))
    assert_same(
        array(with_fragment, "Stiffness"), stiffness_of(of_solid(hollow, Boundary=boundary))
    )
    assert field(with_fragment, "RemovedElements") == ball(12, 2).sum()
    assert field(with_fragment, "VolumeFraction") == (hollow | ball(12, 2)).mean()


@pytest.mark.parametrize("boundary", BOUNDARIES[:2])
@pytest.mark.parametrize("count", [1, 2])
def test_rods_and_plates_are_stiff_along_themselves_only(boundary, count):
    across = np.tile(np.arange(8) // 2 == 1, count)
    rods = np.tile(np.outer(across, across), (15, 1, 1))
    result = warned(of_solid(rods, Boundary=boundary), "no stiffness against 5 of the 6")
    assert_same(array(result, "Stiffness"), np.diag([0, 0, 1 / 16, 0, 0, 0]))
    assert field(result, "YoungsModuli") == pytest.approx([0, 0, 1 / 16])
    assert np.isfinite(points_of(result)).all()

    plates = np.tile(across[:, None, None], (1, 9, 10))
    result = warned(of_solid(plates, Boundary=boundary), "no stiffness against 3 of the 6")
    assert field(result, "YoungsModuli") == pytest.approx([1 / 4, 1 / 4, 0])
    assert field(result, "ShearModuli") == pytest.approx([1 / 4 / 2.6, 0, 0])
    assert field(result, "PoissonRatios") == pytest.approx([0.3, 0, 0])


def test_a_slanted_periodic_rod_is_stiff_along_itself_only():
    z, y, x = np.indices((8, 16, 16))
    rod = ((x - y) % 16 < 4) & (z < 3)
    made = of_solid(rod, Boundary="Periodic")
    result = warned(made, "no stiffness against 5 of the 6")
    assert_same(stiffness_of(made), solved_directly(1 * rod, [isotropic()], "Periodic"), 1e-4)
    assert not field(result, "YoungsModuli").any()
    tip = points_of(result)[array(result, "YoungsModulus").argmax()]
    assert tip[0] == pytest.approx(tip[1])
    assert np.linalg.norm(tip) == pytest.approx(rod.mean())


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_particles_that_do_not_touch_have_no_stiffness(boundary):
    made = of_solid(np.tile(ball(6, 2), (2, 2, 2)), Boundary=boundary)
    result = warned(made, "no stiffness against 6 of the 6")
    assert not array(result, "Stiffness").any()
    assert not points_of(result).any()


@pytest.mark.parametrize(
    ("boundary", "margin"),
    [
        *((each, [(3, 4), (5, 3), (3, 9)]) for each in BOUNDARIES),
        ("Mixed", [(0, 0), (0, 0), (2, 1)]),
    ],
)
def test_a_margin_of_air_with_a_speck_is_left_out(boundary, margin):
    padded = np.pad(FOAM, margin)
    padded[1, 1, 0] = True
    exact = {"Boundary": boundary, "Tolerance": 1e-7}
    made = simple.EffectiveStiffness(source(image(padded.astype("u1"), origin=[0.5] * 3)), **exact)
    result = warned(made, "margin of air.* 11 x 10 x 9 samples")
    assert_same(stiffness_of(made), stiffness_of(of_solid(FOAM, **exact)))
    assert field(result, "VolumeFraction") == FOAM.mean()
    assert list(field(result, "SampleBounds")[::2]) == [low for low, _ in margin[::-1]]


def test_a_layer_that_is_cut_off_is_no_margin():
    cracked = np.ones((12, 6, 6))
    cracked[10] = 0
    result = warned(of_solid(cracked), "no stiffness against 3 of the 6")
    assert field(result, "YoungsModuli") == pytest.approx([11 / 12, 11 / 12, 0])


def test_couplings_that_would_release_energy_are_dropped():
    labels, rows = 1 * foam((6, 7, 7), 0.3, 9), [[1, 0.3]]
    wanted = solved_directly(labels, [isotropic(*row) for row in rows], "Mixed")
    assert np.linalg.eigvalsh(wanted).min() < 0
    found = array(warned(of_labels(labels, rows), "too small for a Mixed Boundary"), "Stiffness")
    assert_same(found, wanted * np.maximum(np.eye(6), np.pad(np.ones((3, 3)), (0, 3))), 1e-5)


@pytest.mark.parametrize("boundary", BOUNDARIES[:2])
def test_threads_give_the_same_bits(boundary):
    solid = foam((29, 27, 31), 0.7, width=2)
    one, three = (of_solid(solid, Boundary=boundary, Threads=n, Tolerance=0.1) for n in (1, 3))
    assert np.array_equal(stiffness_of(one), stiffness_of(three))


def test_a_piece_of_bone_is_as_stiff_as_between_six_smooth_plates():
    piece = simple.ExtractSubset(real("volumes/trabecular_bone.nrrd"), VOI=[84, 115] * 3)
    held = piece
    for side, axis in np.ndindex(2, 3):
        held = simple.BoundaryCondition(
            held,
            Type="Displacement",
            Side="XYZ"[axis] + (" Min", " Max")[side],
            Axes=[int(k == axis) for k in range(3)],
            Vector=[0, 0, 1e-4 * side],
        )
    forces = array(output(simple.ElasticDeformation(held, Threshold=64)), "Reactions")
    LOG.take()
    found = stiffness_of(simple.EffectiveStiffness(piece, Threshold=64))
    assert found[2, :3] == pytest.approx(np.diag(forces[3:]) / (1e-4 * 32 * 0.0195), rel=1e-4)


def test_a_solve_that_runs_out_of_iterations_says_so_once():
    with one_message("Warning", "did not converge.*MaximumIterations"):
        made = of_solid(foam((12, 12, 12), 0.7), Boundary="Periodic", MaximumIterations=2)
        assert field(output(made), "Converged") == 0


def test_bad_input_is_named():
    assert_refused(of_solid(FOAM, Threshold=2), "No sample reaches Threshold")
    assert_refused(of_solid(FOAM, Threshold=0, ModulusSource="Array"), "modulus is 0 at sample")
    assert_refused(of_labels(2 * FOAM, [[1, 0.3]], Threshold=1), "no row for the label 2")
    assert_refused(simple.EffectiveStiffness(simple.Sphere()), "needs an image")
    mesh = simple.Tetrahedralize(source(image(FOAM.astype(np.uint8))))
    assert_refused(simple.EffectiveStiffness(mesh), "Resample To Image")
