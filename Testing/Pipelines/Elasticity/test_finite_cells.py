"""Closed surfaces with default settings, against closed forms."""

import numpy as np
import pytest
from bridge import add_array, array, field, output, points_of, polydata, source
from checks import LOG, assert_refused, warned
from closed_solids import (
    STEEL,
    Placed,
    block,
    circle,
    deflection,
    inside_out,
    prism,
    revolved,
    solved,
)
from paraview import simple

POSES = [{}, {"angles": (0, 0.4, 0)}, {"angles": (20, 35, 50), "offset": (130, -70, 40)}]
FAR = np.array([1, -0.7, 0.3])
BAR = block((0, -5, -5), (100, 5, 5))


def beam_tip(force, length, inertia, area):
    """Timoshenko's, for a rectangle."""
    return force * length / STEEL * (length**2 / (3 * inertia) + 2.6 * 1.2 / area)


BAR_TIP = beam_tip(100, 100, 1e4 / 12, 100)


def bent(*shells, pose=None, **properties):
    part = Placed(*shells, **(pose or {})).add("Fixed", (0, 0.3, 0.01))
    return part.add("Force", (100, 0.3, 0.01), (0, 0, -100)).solve(**properties)


def assert_deflects(result, expected):
    error = abs(deflection(result) / expected - 1)
    assert error < 0.03
    assert field(result, "EstimatedError") <= 0.03


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize("thickness", [10, 1, 0.2])
def test_a_strip_bends_as_a_beam_however_thin(thickness, pose):
    strip = block((0, -10, -thickness / 2), (100, 10, thickness / 2))
    result = bent(strip, pose=pose, PoissonRatio=0, YoungsModulus=1e6 * STEEL)
    tip = 1e-6 * 100 * 100 / STEEL * (4e4 / (20 * thickness**3) + 2.4 / (20 * thickness))
    sag = -(array(result, "Displacement") @ Placed(BAR, **pose).rotation.apply((0, 0, 1))).min()
    assert abs(sag / tip - 1) < 2 * field(result, "EstimatedError") + 1e-3  # of the theory
    assert_deflects(result, tip)
    assert field(result, "MaximumVonMises") == pytest.approx(6e4 / (20 * thickness**2), rel=0.1)


@pytest.mark.parametrize("angle", [7, 30, 45, 68])
@pytest.mark.parametrize("thickness", [2, 0.2])
def test_a_wall_may_cross_the_grid_at_any_tilt(thickness, angle):
    """The strip stands on a foot, which is held and gives the grid its axes."""
    along, across = np.array([[1, 1j], [1j, -1]]).dot(
        [np.cos(np.radians(angle)), np.sin(np.radians(angle))]
    )
    ends = [
        s * along + t * thickness / 2 * across for s, t in [(-1, -1), (100, -1), (100, 1), (-1, 1)]
    ]
    wall = prism([(p.real, p.imag) for p in ends], 0, 10)
    part = Placed(wall, block((-60, -60, -20), (-40, 0, 20)), block((-41, -3, -1), (-2, 1, 11)))
    normal = [-along.real, -along.imag, 0]
    held = simple.BoundaryCondition(part.last, Region="Plane", Origin=[0, 0, 0], Normal=normal)
    tip = [100 * along.real, 100 * along.imag, 5]
    loaded = simple.BoundaryCondition(
        held,
        Type="Force",
        Region="Face",
        FacePoint=tip,
        Vector=[1e-3 * across.real, 1e-3 * across.imag, 0],
    )
    result = solved(loaded, PoissonRatio=0)
    assert_deflects(result, 4e3 / (STEEL * 10 * thickness**3))
    arm = 100 - points_of(result)[:, :2] @ [along.real, along.imag]
    stress = array(result, "VonMises") * 10 * thickness**2 / 0.6
    on_wall = abs(abs(points_of(result)[:, :2] @ [across.real, across.imag]) - thickness / 2) < 1e-4
    assert (
        abs(stress - arm / 100)[
            on_wall & (arm < 94) & (abs(points_of(result)[:, 2] - 5) < 5.1)
        ].max()
        < 0.1
    )
    assert stress.max() > 0.9


@pytest.mark.parametrize("pose", POSES[::2])
@pytest.mark.parametrize("radius", [2, 0.3])
def test_a_hole_triples_the_stress(radius, pose):
    """Howland's factor for a strip. The hole is a shell within the plate, flush with its faces."""
    plate, hole = block((0, -20, 0), (100, 20, 0.2)), prism(circle(radius, 48, (53.1, 0)), 0, 0.2)
    part = (
        Placed(plate, hole, **pose)
        .add("Fixed", (0, 0, 0.1))
        .add("Traction", (100, 0, 0.1), (1, 0, 0))
    )
    net = 1 - radius / 20
    assert field(part.solve(PoissonRatio=0), "MaximumVonMises") == pytest.approx(
        (2 + net**3) / net, rel=0.1
    )


@pytest.mark.parametrize("ratio", [0.3, 0.4999])
@pytest.mark.parametrize("inner", [5, 9.9])
def test_a_tube_swells_as_lame_says(inner, ratio):
    """Between frictionless plates, which leave it free to slide and to turn."""
    part = Placed(revolved([(inner, 0), (10, 0), (10, 6), (inner, 6)], 360))
    for z in (0, 6):
        part.add("Fixed", (9.95, 0, z), Axes=[0, 0, 1])
    result = part.add("Pressure", (inner, 0, 3), Pressure=1).solve(PoissonRatio=ratio)
    k = inner**2 / (100 - inner**2)
    assert_deflects(result, (1 + ratio) / STEEL * k * ((1 - 2 * ratio) * inner + 100 / inner))
    peak = k * np.sqrt(3 * (100 / inner**2) ** 2 + (1 - 2 * ratio) ** 2)
    assert field(result, "MaximumVonMises") == pytest.approx(peak, rel=0.1)


@pytest.mark.parametrize("pose", POSES[::2])
@pytest.mark.parametrize("gap", [2, 0.05, 1e-3])
def test_a_slot_stays_open(gap, pose):
    outline = [
        (0, 0),
        (100, 0),
        (100, 5),
        (10, 5),
        (10, 5 + gap),
        (100, 5 + gap),
        (100, 20),
        (0, 20),
    ]
    part = Placed(prism(outline, 0, 10), **pose).add("Fixed", (0, 10, 5))
    result = part.add("Force", (100, 2, 5), (0, -10, 0)).solve()
    lower, upper = np.linalg.norm(array(result, "Displacement")[[2, 5]], axis=1)
    assert 1 < lower / beam_tip(10, 90, 1250 / 12, 50) < 1.15  # the root gives a little
    assert upper < 0.05 * lower


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize(
    "shells",
    [
        [block((0, -5, -5), (50, 5, 5)), block((50, -5, -5), (100, 5, 5))],
        [block((0, -5, -5), (43, 5, 5)), block((43.000004, -5, -5), (100, 5, 5))],
        [block((0, -5, -5), (70, 5, 5)), inside_out(block((30, -5, -5), (100, 5, 5)))],
        [BAR, BAR],
    ],
    ids=["share a face", "a rounding apart", "overlap", "twice"],
)
def test_bodies_that_meet_are_one(shells, pose):
    part = Placed(*shells, **pose)
    for kind, x, vector in (("Fixed", 0, (0, 0, 0)), ("Traction", 100, (0, 0, -1))):
        normal = part.rotation.apply((np.sign(x - 50), 0, 0))
        where = {"Region": "Plane", "Origin": part.place((x, 0, 0)), "Normal": normal}
        part.last = simple.BoundaryCondition(
            part.last, Type=kind, Vector=part.rotation.apply(vector), **where
        )
    result = part.solve()
    assert field(result, "SolidVolume") == pytest.approx(1e4, rel=1e-4)
    assert np.linalg.norm(array(result, "Reactions")[0]) == pytest.approx(100, rel=1e-3)
    assert_deflects(result, BAR_TIP)


@pytest.mark.parametrize("size", [(700, 10, 10), (1000, 20, 2), (5000, 10, 10)])
def test_a_slender_bar_is_clamped_at_both_ends(size):
    length, _, height = size
    part = Placed(block((0, 0, 0), size)).add("Fixed", (0, 1, 1)).add("Fixed", (length, 1, 1))
    result = part.add("Pressure", (length / 2, 1, height), Pressure=1e-6).solve(PoissonRatio=0)
    assert_deflects(result, 1e-6 * length**4 / (32 * STEEL * height**3))


def test_layers_that_are_wound_against_each_other_are_one_bar():
    part = Placed(block((0, -5, -5), (100, 5, 1)), inside_out(block((0, -5, 1), (100, 5, 5))))
    result = part.add("Fixed", (0, 0, 0)).add("Force", (100, 0, 0), (0, 0, -100)).solve()
    assert field(result, "SolidVolume") == pytest.approx(1e4, rel=1e-5)
    assert_deflects(result, BAR_TIP)


def test_a_bulkhead_in_a_hollow_bar_is_solid():
    result = bent(BAR, inside_out(block((10, -3, -3), (90, 3, 3))), block((49, -4, -4), (51, 4, 4)))
    assert field(result, "SolidVolume") == pytest.approx(1e4 - 78 * 36, rel=1e-5)


def test_a_face_goes_on_across_a_t_junction():
    points, faces = block((0, -5, -5), (100, 5, 5))
    faces[5] = [3, 0, 4]
    split = np.vstack([points, 0.6 * points[3] + 0.4 * points[4]]), [*faces, [8, 4, 7], [3, 8, 7]]
    assert_deflects(bent(split), BAR_TIP)


def test_a_load_on_a_support_deforms_nothing():
    part = Placed(BAR).add("Fixed", (0, 0, 0)).add("Force", (0, 0, 0), (1, 2, 3))
    result = warned(simple.ElasticDeformation(part.last), "deforms nothing")
    assert deflection(result) == 0
    assert array(result, "Reactions") == pytest.approx(np.array([[-1, -2, -3], [1, 2, 3]]))


def test_bodies_with_a_gap_are_two():
    part = Placed(block((0, -5, -5), (50, 5, 5)), block((50.001, -5, -5), (100, 5, 5)))
    part.add("Fixed", (0, 0, 0)).add("Force", (100, 0, 0), (0, 0, -1))
    assert_refused(simple.ElasticDeformation(part.last), "parts that no support reaches")


@pytest.mark.parametrize("wind", [lambda shell: shell, inside_out])
@pytest.mark.parametrize(
    ("shells", "volume"),
    [
        ([block((20, -3, -3), (80, 3, 3))], 1e4 - 2160),
        ([block((20, -3, -3), (80, 3, 3)), block((10, -1, -1), (90, 1, 1))], 1e4 - 2160 - 80),
        ([block((20, -3, 0), (80, 3, 8))], 1e4 + 1080),
        ([block((20, -3, 5), (80, 3, 8))], 1e4 + 1080),
        (
            [block((20, -7, -7), (40, 7, 7)), block((30, -6, -8), (50, 6, 8))],
            1e4 + 1920 + 1840 - 680,
        ),
    ],
    ids=["cavity", "two cavities", "sunk rib", "rib on top", "collars"],
)
def test_the_solid_is_the_union_less_its_cavities(shells, volume, wind):
    for resolution, limit in ((0, 1e-5), (100, 0.01)):
        result = bent(BAR, *map(wind, shells), Resolution=resolution)
        assert field(result, "SolidVolume") == pytest.approx(volume, rel=limit)


def test_a_bar_across_a_slot_is_no_cavity():
    """All its corners lie within the fork."""
    fork = prism(
        [(0, -9), (100, -9), (100, 1), (10, 1), (10, 2), (100, 2), (100, 9), (0, 9)], -5, 5
    )
    result = bent(fork, block((50, -8, -1), (52, 8, 1)))
    assert field(result, "SolidVolume") == pytest.approx(18000 - 900 + 4, rel=1e-6)


def test_the_medial_axis_runs_through_an_overlap():
    shells = block((0, -5, -5), (70, 5, 5)), block((30, -5, -5), (100, 5, 5))
    axis = points_of(output(simple.MedialAxis(Placed(*shells).last)))
    assert np.histogram(axis[:, 0], 8, (10, 90))[0].min() > 0


@pytest.mark.parametrize(
    "region",
    [
        {"Region": "Plane", "Origin": [13.3, 0, 0], "Normal": [-1, 0, 0]},
        {"Region": "Cylinder", "Center": [0, 0, 0], "Axis": [1, 0, 0], "Radius": 9, "Length": 26.6},
        {"Region": "Sphere", "Center": [-986.7, 0, 0], "Radius": 1000},
    ],
)
def test_a_region_holds_all_that_lies_in_it(region):
    held = simple.BoundaryCondition(Placed(BAR).last, **region)
    result = solved(simple.BoundaryCondition(held, Type="Force", Side="X Max", Vector=[0, 0, -100]))
    assert_deflects(result, beam_tip(100, 86.7, 1e4 / 12, 100))
    assert not array(result, "Displacement")[points_of(result)[:, 0] < 13].any()


@pytest.mark.parametrize("radius", [4, 0.5])
def test_a_load_acts_on_the_part_of_a_face_in_its_region(radius):
    held = simple.BoundaryCondition(Placed(BAR).last)
    patch = {"Region": "Sphere", "Center": [80.3, 0.2, 5], "Radius": radius}
    result = solved(simple.BoundaryCondition(held, Type="Pressure", Pressure=1, **patch))
    force = np.pi * radius**2
    assert array(result, "Reactions")[0] == pytest.approx([0, 0, force], rel=1e-3, abs=1e-6)
    assert_deflects(result, force * 80.3**2 * (300 - 80.3) / (6 * STEEL * 1e4 / 12))


def test_a_linear_field_passes_the_patch_test():
    points, faces = prism([(0, 0), (9, 1), (7, 4), (8, 8), (1, 6)], 0, 3)
    gradient = 1e-3 * np.array([[1, 2, 0], [0, -1, 1], [3, 0, 2]])
    data = polydata(points, faces)
    add_array(data.GetPointData(), "u", points @ gradient.T)
    everywhere = {"Region": "Sphere", "Radius": 99, "ValueArray": ["POINTS", "u"]}
    moved = simple.BoundaryCondition(source(data), Type="Displacement", **everywhere)
    strain = (gradient + gradient.T) / 2
    expected = strain[[0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]]
    assert abs(array(solved(moved), "Strain") - expected).max() < 2e-5


def test_a_rigid_motion_needs_no_refinement():
    result = Placed(BAR).add("Displacement", (0, 0, 0), (1, 2, 3)).solve()
    assert abs(array(result, "Displacement") - [1, 2, 3]).max() < 1e-6
    assert field(result, "DegreesOfFreedom") < 1000


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize(
    "outline", [circle(1, 4), circle(1, 24), [(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)]]
)
def test_an_even_pressure_leaves_no_peak_to_chase(outline, pose):
    around = {"Region": "Sphere", "Center": [0, 0, 0], "Radius": 1e3}
    solid = Placed(prism(outline, 0, 1), **pose).last
    pressed = simple.BoundaryCondition(solid, Type="Pressure", Pressure=3, **around)
    result = output(simple.ElasticDeformation(pressed, YoungsModulus=STEEL))
    assert LOG.take() == []
    assert array(result, "PrincipalStress") == pytest.approx(-3, rel=1e-3)
    assert field(result, "DegreesOfFreedom") < 5000


@pytest.mark.parametrize("angles", [(0, 0, 0), (20, 35, 50)])
@pytest.mark.parametrize("away", [1e3, 1e4])
@pytest.mark.parametrize("size", [(1, 1, 1), (10, 1, 1), (10, 5, 1)])
def test_balanced_loads_need_no_support_far_from_the_origin(size, away, angles):
    bar = Placed(block((0, 0, 0), size), angles=angles, offset=away * size[0] * FAR)
    for end in (0, 1):
        bar.add("Pressure", np.multiply(size, (end, 0.5, 0.5)), Pressure=2)
    energy = 2**2 / (2 * STEEL) * np.prod(size)
    assert field(bar.solve(), "StrainEnergy") == pytest.approx(energy, rel=0.02)
    bar.last.Pressure = 3
    assert_refused(simple.ElasticDeformation(bar.last), "do not balance")


@pytest.mark.parametrize("away", [0, 1e3, 1e4])
def test_a_thin_strip_far_from_the_origin_rings_as_a_free_beam(away):
    strip = Placed(block((0, 0, 0), (16, 1, 1 / 16)), offset=away * 16 * FAR)
    options = {"Analysis": "Modal", "NumberOfModes": 1, "Density": 1, "YoungsModulus": 1}
    found = array(output(simple.ElasticDeformation(strip.last, **options)), "Frequencies")[-1]
    assert found == pytest.approx(22.373 / (2 * np.pi * 16**2) / 16 / 12**0.5, rel=0.01)


def test_a_sharp_corner_is_named_and_not_chased():
    part = Placed(prism([(0, 0), (60, 0), (60, 10), (20, 10), (20, 60), (0, 60)], 0, 10))
    part.add("Fixed", (10, 60, 5)).add("Force", (60, 5, 5), (0, -100, 0))
    solver = simple.ElasticDeformation(part.last, YoungsModulus=STEEL)
    result = warned(solver, r"lies at \(.*\), by a sharp inner corner")
    assert field(result, "MaximumVonMisesLocation")[:2] == pytest.approx([20, 10], abs=1)
    assert field(result, "DegreesOfFreedom") < 30000


def test_a_tighter_tolerance_is_met():
    part = Placed(BAR).add("Fixed", (0, 0, 0)).add("Force", (100, 0, 0), (0, 0, -100))
    assert field(part.solve(ErrorTolerance=1e-3), "EstimatedError") <= 1e-3
    assert_refused(simple.ElasticDeformation(part.last, ErrorTolerance=0), "ErrorTolerance is 0")


def test_a_strip_follows_the_elastica():
    """Bisshopp and Drucker: at F L^2 / E I = 2 the tip moves by (-0.1606, -0.4935) L."""
    part = Placed(block((0, -5, -0.5), (100, 5, 0.5))).add("Fixed", (0, 0, 0))
    part.add("Force", (100, 0, 0), (0, 0, -2 * STEEL * (10 / 12) / 1e4))
    result = part.solve(Model="Corotational", PoissonRatio=0)
    tip = array(result, "Displacement")[points_of(result)[:, 0] == 100].mean(axis=0)
    assert tip == pytest.approx([-16.06, 0, -49.35], abs=0.5)
    assert field(result, "MaximumVonMises") == pytest.approx(
        2 * STEEL * 0.5 / 100 * 0.8394, rel=0.1
    )


@pytest.mark.parametrize("thickness", [2, 0.2])
def test_a_prescribed_tip_stores_the_energy_of_the_elastica(thickness):
    """The end cannot turn, so each half is the cantilever above."""
    part = Placed(block((0, -5, -thickness / 2), (100, 5, thickness / 2))).add("Fixed", (0, 0, 0))
    part.add("Displacement", (100, 0, 0), (-16.064, 0, -49.346))
    result = part.solve(Model="Corotational", PoissonRatio=0)
    # Twice the integral of M^2 / 2 E I, which is F L (sin of the tip's 0.78175 - the drop).
    energy = 2 * (2 * STEEL * 10 * thickness**3 / 12 / 50) * (np.sin(0.78175) - 0.49346)
    assert field(result, "StrainEnergy") == pytest.approx(energy, rel=0.01)


@pytest.mark.parametrize("model", ["Linear", "Corotational"])
def test_a_cantilever_swings_at_its_frequency(model):
    """A sudden load takes it to twice the static deflection in half a period."""
    period = 2 * np.pi / (1.875**2 * np.sqrt(STEEL / 12 / 8e-9) / 1e4)
    part = Placed(block((0, -5, -0.5), (100, 5, 0.5))).add("Fixed", (0, 0, 0))
    motion = {
        "Analysis": "Dynamic",
        "Integrator": "Newmark",
        "TimeStep": period / 40,
        "Model": model,
    }
    solver = simple.ElasticDeformation(
        part.last, YoungsModulus=STEEL, PoissonRatio=0, Density=8e-9, Gravity=[0, 0, -1e4], **motion
    )
    static = 8e-9 * 1e4 * 1e8 * 1.5 / STEEL
    for share, expected in ((0.25, 1), (0.5, 2), (1, 0)):
        solver.UpdatePipeline(share * period)
        assert -solver.PointData["Displacement"].GetRange(2)[0] / static == pytest.approx(
            expected, abs=0.06
        )
    LOG.take()


def test_a_free_body_falls_without_stress():
    ring = Placed(revolved([(5, 0), (6, 0), (6, 2), (5, 2)], 24), angles=(10, 20, 30))
    motion = {
        "Analysis": "Dynamic",
        "Integrator": "Newmark",
        "TimeStep": 0.1,
        "Gravity": [0, 0, -10],
    }
    solver = simple.ElasticDeformation(ring.last, YoungsModulus=1e3, **motion)
    solver.UpdatePipeline(1)
    assert solver.PointData["Displacement"].GetRange(2) == pytest.approx((-5, -5))
    assert solver.PointData["VonMises"].GetRange()[1] < 1e-4


def test_the_elements_fill_the_solid():
    part = Placed(revolved([(5, 0), (6, 0), (6, 20), (5, 20)], 24), angles=(10, 20, 30))
    part.add("Fixed", (5.5, 0, 0)).add("Traction", (5.5, 0, 20), (0, 0, 1))
    solver = simple.ElasticDeformation(
        part.last, YoungsModulus=1e3, PoissonRatio=0, ComputeElements=1, DisplacementScale=0
    )
    elements = output(solver, 1)
    volumes = array(output(simple.CellSize(source(elements))), "Volume")
    assert volumes.min() > 0
    assert volumes.sum() == pytest.approx(20 * 11 * 12 * np.sin(np.pi / 12), rel=1e-3)
    assert array(elements, "VonMises") == pytest.approx(1, rel=0.01)
    heights = part.rotation.inv().apply(points_of(elements))[:, 2]
    assert (
        array(elements, "ConditionId") == (heights > 19.999) * 2 + (heights < 1e-3) - 1
    ).mean() > 0.99


def test_threads_and_backends_agree():
    part = (
        Placed(BAR, prism(circle(2, 24, (40, 1)), -5, 5))
        .add("Fixed", (0, 0, 0))
        .add("Force", (100, 0, 0), (0, -100, 0))
    )
    one, three, serial = (
        array(part.solve(**how), "Displacement")
        for how in ({"Threads": 1}, {"Threads": 3}, {"Backend": "Serial"})
    )
    assert (one == three).all()
    assert abs(serial - one).max() < 1e-6 * abs(one).max()


def test_a_load_of_another_size_keeps_the_cells():
    part = Placed(BAR).add("Fixed", (0, 0, 0)).add("Force", (100, 0, 0), (100, 0, 0))
    solver = simple.ElasticDeformation(part.last, YoungsModulus=STEEL, PoissonRatio=0)
    assert deflection(output(solver)) == pytest.approx(100 / STEEL, rel=1e-3)
    part.last.Vector = [300, 0, 0]
    assert deflection(output(solver)) == pytest.approx(300 / STEEL, rel=1e-3)
    assert field(output(solver), "ReusedSetUp") == 1
