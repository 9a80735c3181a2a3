"""Large rotations and dynamics, against closed forms."""

import numpy as np
import pytest
from bridge import add_array, array, field, image, output, points_of, source
from checks import LOG, assert_refused, warned
from paraview import simple
from paraview.simple import BoundaryCondition, ElasticDeformation
from scipy.spatial.transform import Rotation


def at(proxy, time, port=0):
    simple.OutputPort(proxy, port).UpdatePipeline(time)
    return proxy.GetClientSideObject().GetOutputDataObject(port)


def moved_by(matrix, region):
    """A cube whose corners in the region are mapped by the matrix."""
    corners = np.indices((7, 7, 7))[::-1].reshape(3, -1).T - 3.0
    data = image(np.ones((6, 6, 6)), on_cells=True)
    add_array(data.GetPointData(), "Motion", corners @ matrix.T - corners)
    add_array(data.GetPointData(), "Held", region(corners) * 1.0)
    held = BoundaryCondition(
        source(data),
        Type="Displacement",
        Region="Array",
        RegionArray=["POINTS", "Held"],
        ValueArray=["POINTS", "Motion"],
    )
    solved = ElasticDeformation(
        held, Scalars=["CELLS", "Value"], Threshold=0.5, Model="Corotational", Tolerance=1e-9
    )
    return output(solved), corners


@pytest.mark.parametrize("axis", [(0, 0, 1), (1, 0, 0), (0.6, 0, 0.8)])
@pytest.mark.parametrize("degrees", [90, 150])
def test_a_rigid_turn_gives_no_stress(axis, degrees):
    turn = Rotation.from_rotvec(np.radians(degrees) * np.array(axis)).as_matrix()
    result, corners = moved_by(turn, lambda p: p[:, 0] == -3)
    assert array(result, "Displacement") + corners == pytest.approx(corners @ turn.T, abs=1e-6)
    assert field(result, "MaximumVonMises") < 1e-7


def test_stress_turns_with_the_solid():
    turn = Rotation.from_euler("z", 90, degrees=True).as_matrix()
    result, _ = moved_by(turn @ np.diag([1.01, 1, 1]), lambda p: np.abs(p).max(axis=1) == 3)
    assert np.abs(array(result, "Strain") - [0, 0.01, 0, 0, 0, 0]).max() < 1e-7
    assert field(result, "StrainEnergy") == pytest.approx(216 * 0.7 / 0.52 * 1e-4 / 2, rel=1e-6)


def test_inverted_elements_push_back():
    """Pressed through itself to -0.2 of its height, its strain is -1.2, and not -0.8."""
    result, _ = moved_by(np.diag([1, 1, -0.2]), lambda p: np.ones(len(p)))
    assert array(result, "Strain")[:, 2] == pytest.approx(-1.2, rel=1e-5)


def test_a_motion_recovers_from_inverted_elements():
    held = BoundaryCondition(source(image(np.ones((16, 12, 12)))), Side="Z Min")
    struck = BoundaryCondition(held, Type="Displacement", Side="Z Max", Vector=[0, 0, -1.3])
    solved = ElasticDeformation(
        struck,
        Threshold=0.5,
        PoissonRatio=0,
        Model="Corotational",
        Analysis="Dynamic",
        TimeStep=0.2,
        NumberOfTimeSteps=1000,
        RayleighDamping=[0.4, 0],
    )
    assert array(at(solved, 0.2), "Strain")[:, 2].min() < -1
    assert array(at(solved, 80), "Strain")[:, 2] == pytest.approx(-1.3 / 16, rel=0.01)


def cantilever(length, force, **properties):
    """With EI = 1."""
    held = BoundaryCondition(simple.Box(XLength=length), Side="X Min")
    loaded = BoundaryCondition(held, Type="Force", Side="X Max", Vector=force)
    return ElasticDeformation(
        loaded, **{"YoungsModulus": 12, "PoissonRatio": 0, "Resolution": 6 * length, **properties}
    )


def tip_of(result):
    """The box's own points come first."""
    corners = array(result, "Displacement")[:24]
    return corners[np.abs(corners).sum(1) > 0].mean(0)


# The elastica's elliptic integrals (Bisshopp and Drucker, 1945).
@pytest.mark.parametrize(
    ("load", "down", "back", "properties"),
    [
        (2, 0.4935, 0.1606, {}),
        (2, 0.4935, 0.1606, {"LoadSteps": 4, "Smoother": "Gauss-Seidel"}),
        (10, 0.8106, 0.5550, {}),
    ],
)
def test_a_slender_cantilever_follows_the_elastica(load, down, back, properties):
    force = load / 30**2
    result = output(cantilever(30, [0, 0, -force], Model="Corotational", **properties))
    assert tip_of(result)[[2, 0]] / 30 == pytest.approx([-down, -back], rel=0.03)
    assert array(result, "Reactions")[0] == pytest.approx([0, 0, force], abs=1e-4 * force)
    assert field(result, "Residual") <= 1e-6


def test_a_column_buckles_the_way_that_it_is_nudged():
    """At 1.152 times Euler's load its tip has turned by 60 degrees, and is 0.593 L aside."""
    force = 1.152 * np.pi**2 / 4 / 20**2
    result = output(cantilever(20, [-force, 0, force / 1000], Model="Corotational", Resolution=200))
    assert tip_of(result)[2] / 20 == pytest.approx(0.593, rel=0.03)


def test_a_tiny_load_gives_the_linear_answer():
    linear, turned = (
        tip_of(output(cantilever(10, [0, 0, -1e-9], Model=model)))
        for model in ("Linear", "Corotational")
    )
    LOG.take()
    assert turned[2] == pytest.approx(linear[2], rel=1e-4)


def test_an_unconverged_corotational_solve_says_so():
    solved = cantilever(10, [0, 0, -0.02], Model="Corotational", Solver="CG", MaximumIterations=3)
    assert field(warned(solved, "did not converge: the result is for 0 %"), "Converged") == 0


def swinging(force, steps_a_period, **properties):
    period = 2 * np.pi / 1.8751**2 * 20**2
    step = period / steps_a_period
    return cantilever(20, [0, 0, -force], Analysis="Dynamic", TimeStep=step, **properties), step


def test_the_first_frequency_is_that_of_beam_theory():
    solved, step = swinging(1e-5, 40, Integrator="Newmark", NumberOfTimeSteps=120)
    swing = np.array([tip_of(at(solved, k * step))[2] for k in range(1, 121)]) + 1e-5 * 20**3 / 3
    k = np.flatnonzero(swing[1:] * swing[:-1] < 0)
    crossings = k + swing[k] / (swing[k] - swing[k + 1])
    assert 2 * np.diff(crossings).mean() == pytest.approx(40, rel=0.03)


@pytest.mark.parametrize(
    ("model", "force", "bound"), [("Linear", 1e-5, 1e-5), ("Corotational", 1 / 20**2, 5e-3)]
)
def test_newmark_keeps_the_energy(model, force, bound):
    solved, step = swinging(force, 30, Integrator="Newmark", Model=model, Resolution=40)
    assert not array(at(solved, 0), "Displacement").any()
    solved.ComputeElements = 1
    largest, errors = 0, []
    for k in range(1, 61):
        result, nodes = at(solved, k * step), at(solved, k * step, 1)
        end = array(nodes, "ConditionId") == 1
        shares = np.outer([1, 2, 1], [1, 2, 1]).ravel() / 16
        work = -force * shares @ array(nodes, "Displacement")[end, 2]
        errors.append(field(result, "StrainEnergy") + field(result, "KineticEnergy") - work)
        largest = max(largest, work)
    assert np.abs(errors).max() < bound * largest


@pytest.mark.parametrize("damping", ["mass", "stiffness"])
def test_rayleigh_damping_decays_at_its_rate(damping):
    omega = 1.8751**2 / 20**2
    rayleigh = [0.2 * omega, 0] if damping == "mass" else [0, 0.2 / omega]
    solved, step = swinging(1e-5, 40, Integrator="Newmark", RayleighDamping=rayleigh)
    rest = tip_of(output(cantilever(20, [0, 0, -1e-5])))[2]
    swing = np.array([tip_of(at(solved, k * step))[2] for k in range(1, 81)]) - rest
    first, second = np.abs(np.fft.rfft(swing.reshape(2, 40))[:, 1])
    assert np.log(first / second) == pytest.approx(2 * np.pi * 0.1, rel=0.05)


@pytest.mark.parametrize("model", ["Linear", "Corotational"])
@pytest.mark.parametrize(("integrator", "drop"), [("Newmark", 50), ("Implicit Euler", 55)])
def test_a_body_without_support_falls_freely(model, integrator, drop):
    solved = ElasticDeformation(
        simple.Sphere(),
        Resolution=16,
        YoungsModulus=1e3,
        Gravity=[0, 0, -2],
        Model=model,
        Analysis="Dynamic",
        Integrator=integrator,
        TimeStep=0.1,
        NumberOfTimeSteps=10,
    )
    solved.UpdatePipelineInformation()
    assert list(solved.TimestepValues) == pytest.approx(np.arange(11) / 10)
    result = at(solved, 1)
    assert np.abs(array(result, "Displacement") - [0, 0, -2 * drop / 100]).max() < 1e-5
    assert field(result, "MaximumVonMises") < 1e-4


def test_frames_are_the_same_in_any_order():
    properties = {"Model": "Corotational", "Resolution": 40, "NumberOfTimeSteps": 600}
    played, step = swinging(1e-3, 300, **properties)
    frames = {}
    for k in range(601):
        if k in (0, 1, 7, 255, 256, 257, 513, 600):
            frames[k] = points_of(at(played, k * step)), field(at(played, k * step), "Iterations")
    for proxy in (played, swinging(1e-3, 300, **properties)[0]):
        for k in (257, 600, 7, 513, 256, 0, 255, 1):
            assert np.array_equal(points_of(at(proxy, k * step)), frames[k][0])
            assert field(at(proxy, k * step), "Iterations") == frames[k][1]


def test_playing_takes_one_step_a_frame():
    solved, step = swinging(1e-5, 20, Resolution=40)
    reports = []
    solved.GetClientSideObject().AddObserver("ProgressEvent", lambda *_: reports.append(1))
    counts = []
    for k in range(1, 40):
        solved.DisplacementScale = k
        at(solved, k * step)
        counts.append(len(reports))
    assert np.diff(counts)[-1] <= 2 * np.diff(counts)[0]


def test_a_changed_property_or_input_starts_the_motion_anew():
    solved, step = swinging(1e-5, 20, Resolution=40)
    before = tip_of(at(solved, 5 * step))
    solved.Input.Vector = [0, 0, -2e-5]
    assert tip_of(at(solved, 5 * step)) == pytest.approx(2 * before, abs=1e-6)
    solved.YoungsModulus, solved.Density = 24, 2
    assert tip_of(at(solved, 5 * step)) == pytest.approx(before, abs=1e-6)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("TimeStep", 0),
        ("TimeStep", float("nan")),
        ("TimeStep", 1e-200),
        ("NumberOfTimeSteps", 0),
        ("NumberOfTimeSteps", 10**9),
        ("RayleighDamping", [0, -1]),
        ("Density", 0),
        ("LoadSteps", 0),
    ],
)
def test_a_property_out_of_range_is_named(key, value):
    assert_refused(cantilever(2, [0, 0, 1e-3], Analysis="Dynamic", **{key: value}), key)
