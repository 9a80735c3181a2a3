"""Forces on single nodes, and arrays of values on the samples of a scan."""

import numpy as np
import pytest
from bridge import add_array, array, field, image, output, points_of, source
from known_answers import LAMBDA, MU, is_flat
from paraview.simple import BoundaryCondition, ElasticDeformation
from solid_meshes import VTK_TYPES, block

FORCE = np.array([3e-4, 1e-4, 0])
GRADIENT = 1e-3 * np.array([[1, 2, -1], [0.5, -2, 3], [1.5, 1, 4]])


def assert_acts_on(given, chosen, shares=None, **region):
    """By Clapeyron's theorem the energy is half the work at the points that carry the force."""
    loaded = BoundaryCondition(BoundaryCondition(given), Type="Force", Vector=list(FORCE), **region)
    result = output(ElasticDeformation(loaded, Tolerance=1e-10))
    moved = np.average(array(result, "Displacement")[chosen], axis=0, weights=shares)
    assert array(result, "Reactions") == pytest.approx(np.array([-FORCE, FORCE]), abs=1e-10)
    assert field(result, "StrainEnergy") == pytest.approx(moved @ FORCE / 2, rel=1e-6)


def marked(data, chosen):
    add_array(data.GetPointData(), "Marks", np.isin(range(data.GetNumberOfPoints()), chosen) * 1.0)
    return source(data)


BY_MARKS = {"Region": "Array", "RegionArray": ["POINTS", "Marks"]}


@pytest.mark.parametrize("kind", VTK_TYPES)
def test_a_force_on_any_point_of_a_mesh(kind):
    mesh = block(kind, (2, 2, 2)[: 3 - is_flat(kind)], (2, 2, 2), jitter=0.1)
    free = np.flatnonzero(mesh.points[:, 0] > 0)
    centre = np.linalg.norm(mesh.points - 1, axis=1).argmin()
    for point in [centre, *np.random.default_rng(0).permutation(free)[:5]]:
        assert_acts_on(
            mesh.source(), [point], Region="Sphere", Center=list(mesh.points[point]), Radius=0.01
        )
        assert_acts_on(marked(mesh.grid(), [point]), [point], **BY_MARKS)


@pytest.mark.parametrize("kind", ["hexahedron 8", "hexahedron 20", "tetrahedron 4"])
def test_separate_points_take_equal_shares(kind):
    mesh = block(kind, (4, 4, 4), (4, 4, 4))
    corner, side, inner = (
        np.linalg.norm(mesh.points - at, axis=1).argmin()
        for at in ([4, 0, 0], [2, 2, 4], [2, 2, 2])
    )
    for chosen in ([corner, side], [corner, side, inner]):
        assert_acts_on(marked(mesh.grid(), chosen), chosen, **BY_MARKS)


def test_a_force_is_spread_evenly_along_an_edge():
    mesh = block("hexahedron 20", (2, 2, 2), (2, 2, 2))
    edge = np.flatnonzero((mesh.points[:, :2] == 2).all(axis=1))
    edge = edge[np.argsort(mesh.points[edge, 2])]
    assert_acts_on(marked(mesh.grid(), edge), edge, [1, 4, 2, 4, 1], **BY_MARKS)


@pytest.mark.parametrize("on_cells", [False, True])
@pytest.mark.parametrize("place", [(2, 2, 2), (4, 1, 3), (3, 0, 2), (4, 4, 4)])
def test_a_force_on_any_point_of_a_scan(place, on_cells):
    data = image(np.ones((5 - on_cells,) * 3), on_cells=on_cells)
    point = data.ComputePointId(place)
    assert_acts_on(source(data), [point], Region="Sphere", Center=data.GetPoint(point), Radius=0.1)
    if on_cells or place == (2, 2, 2):
        assert_acts_on(marked(data, [point]), [point], **BY_MARKS)


def scan_with(solid, spacing, values):
    data = image(solid.astype(np.uint8), spacing)
    x = np.array([data.GetPoint(i) for i in range(solid.size)])
    add_array(data.GetPointData(), "Values", values(x))
    return source(data)


def assert_uniform(held):
    solved = ElasticDeformation(
        held, Threshold=0.5, Tolerance=1e-12, ComputeElements=1, DisplacementScale=0
    )
    elements = output(solved, 1)
    stress = MU * (GRADIENT + GRADIENT.T) + LAMBDA * np.trace(GRADIENT) * np.eye(3)
    assert abs(array(elements, "Displacement") - points_of(elements) @ GRADIENT.T).max() < 1e-9
    assert (
        abs(array(elements, "Stress") - stress[[0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]]).max() < 1e-8
    )


MOVED = {"Type": "Displacement", "ValueArray": ["POINTS", "Values"]}


@pytest.mark.parametrize("outside", [None, 0, np.nan])
@pytest.mark.parametrize("region", ["Side", "Face"])
@pytest.mark.parametrize("size", [(2, 2, 2), (3, 7, 4), (9, 8, 10)])
def test_a_scanned_block_passes_the_patch_test(size, region, outside):
    solid = np.ones(size, bool) if outside is None else np.pad(np.ones(size, bool), 2)
    held = scan_with(
        solid,
        (0.5, 1, 0.75),
        lambda x: np.where(solid.reshape(-1, 1), x @ GRADIENT.T, outside or 0),
    )
    box = np.reshape(output(held).GetBounds(), (3, 2))
    for axis, end in np.ndindex(3, 2):
        point = box.mean(axis=1)
        point[axis] = (
            box[axis, end]
            + (2 * end - 1) * (0.5 if outside is None else -1.5) * (0.5, 1, 0.75)[axis]
        )
        side = f"{'XYZ'[axis]} {('Min', 'Max')[end]}"
        held = BoundaryCondition(held, Region=region, Side=side, FacePoint=list(point), **MOVED)
    assert_uniform(held)


@pytest.mark.parametrize("radius", [3, 4.3, 5.01])
def test_a_scanned_ball_follows_a_linear_array(radius):
    solid = np.linalg.norm(np.indices((13, 13, 13)) - 6, axis=0) <= radius
    given = scan_with(solid, (1, 1, 1), lambda x: solid.reshape(-1, 1) * x @ GRADIENT.T)
    assert_uniform(BoundaryCondition(given, Region="Sphere", Radius=100, **MOVED))


def test_values_that_are_set_only_where_they_act_are_not_extrapolated():
    given = scan_with(
        np.ones((4, 4, 8), bool),
        (1, 1, 1),
        lambda x: np.outer(x[:, 0] == x[:, 0].max(), [0.08, 0, 0]),
    )
    moved = BoundaryCondition(BoundaryCondition(given), Side="X Max", **MOVED)
    assert array(output(ElasticDeformation(moved, PoissonRatio=0)), "VonMises") == pytest.approx(
        0.01, rel=1e-4
    )


def test_a_hydrostatic_pressure_gives_the_buoyancy():
    given = scan_with(np.ones((4, 5, 6), bool), (1, 1, 1), lambda x: 1e-4 * (10 - x[:, 2]))
    pressed = BoundaryCondition(
        BoundaryCondition(given),
        Type="Pressure",
        Region="Sphere",
        Radius=100,
        ValueArray=["POINTS", "Values"],
    )
    assert array(output(ElasticDeformation(pressed)), "Reactions")[1] == pytest.approx(
        [0, 0, 1e-4 * 120], abs=1e-9
    )
