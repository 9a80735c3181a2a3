"""Material presets, safety factors and the scale of the displacement."""

import numpy as np
import pytest
from bridge import array, field, image, output, points_of, source
from checks import assert_refused, warned
from paraview import simple

# The unit of length in metres, and of force in newtons.
UNITS = {"mm N MPa": (1e-3, 1), "m N Pa": (1, 1), "in lbf psi": (0.0254, 4.448222)}
COARSE = {"Resolution": 20, "ElementOrder": "Quadratic"}


def cells(size=1.0):
    """Ten by one by one."""
    return source(image(np.ones((2, 2, 20)), [size / 2] * 3, [0, 0, 0], on_cells=True))


SOLIDS = {
    "scan": cells,
    "surface": lambda: simple.Box(XLength=10),
    "mesh": lambda: simple.Tetrahedralize(simple.PassArrays(cells(), CellDataArrays=[])),
}


def loaded(solid, force):
    held = simple.BoundaryCondition(solid, Side="X Min")
    return simple.BoundaryCondition(held, Type="Force", Side="X Max", Vector=force)


def on_rollers(solid):
    for axis, side in enumerate(["X Min", "Y Min", "Z Min"]):
        solid = simple.BoundaryCondition(solid, Side=side, Axes=[int(k == axis) for k in range(3)])
    return solid


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize(
    ("material", "modulus", "ratio", "density"),
    [("Steel", 210e9, 0.3, 7850), ("Aluminium", 70e9, 0.33, 2700)],
)
def test_the_same_bar_stretches_and_weighs_alike_in_all_units(
    units, material, modulus, ratio, density
):
    """One metre long and a tenth as thick, under 1 MN."""
    metre, newton = 1 / np.array(UNITS[units])
    bar = on_rollers(cells(0.1 * metre))
    pulled = simple.BoundaryCondition(bar, Type="Force", Side="X Max", Vector=[1e6 * newton, 0, 0])
    solved = simple.ElasticDeformation(pulled, Material=material, Units=units)
    corner = array(output(solved), "Displacement")[-1] / metre
    assert corner == pytest.approx(
        1e8 / modulus * np.array([1, -ratio / 10, -ratio / 10]), rel=1e-4
    )
    solved.Gravity = [0, 0, -9.81 * metre]
    weight = array(output(solved), "Reactions")[2, 2] / newton
    assert weight == pytest.approx(9.81 * density / 100, rel=1e-3)


def test_every_material_carries_sound_at_the_speed_of_a_solid():
    solved = simple.ElasticDeformation(loaded(cells(), [1e-3, 0, 0]))
    speeds = set()
    for material in solved.Material.Available[1:]:
        solved.Material = material
        result = output(solved)
        speeds.add(np.sqrt(field(result, "AppliedYoungsModulus") / field(result, "AppliedDensity")))
    assert len(speeds) == len(solved.Material.Available) - 1
    assert 1.2e6 < min(speeds) < max(speeds) < 5.3e6


@pytest.mark.parametrize("kind", SOLIDS)
def test_the_safety_factor_is_the_strength_over_the_stress(kind):
    pulled = simple.BoundaryCondition(
        on_rollers(SOLIDS[kind]()), Type="Force", Side="X Max", Vector=[50, 0, 0]
    )
    solved = simple.ElasticDeformation(pulled, Material="Steel", ComputeElements=1, **COARSE)
    assert not output(solved).GetPointData().HasArray("SafetyFactor")
    assert not output(solved).GetFieldData().HasArray("MinimumSafetyFactor")
    solved.YieldStrength = 250
    assert field(output(solved), "MinimumSafetyFactor") == pytest.approx(5, rel=1e-3)
    for port in (0, 1):
        assert array(output(solved, port), "SafetyFactor") == pytest.approx(5, rel=1e-3)
    pulled.Vector = [1e-9, 0, 0]
    assert (array(output(solved), "SafetyFactor") == 1e6).all()


@pytest.mark.parametrize("strength", [-1, np.nan, np.inf])
def test_a_wrong_strength_is_refused(strength):
    solved = simple.ElasticDeformation(loaded(cells(), [0, 0, 0]), YieldStrength=strength)
    assert_refused(solved, "YieldStrength")


@pytest.mark.parametrize("kind", ["surface", "mesh"])
@pytest.mark.parametrize("force", [1e-6, 1])
def test_exaggeration_moves_the_tip_by_a_tenth_of_the_diagonal(kind, force):
    solved = simple.ElasticDeformation(
        loaded(SOLIDS[kind](), [0, 0, force]),
        Material="Steel",
        ComputeElements=1,
        DisplacementScale=0,
        **COARSE,
    )
    rest = [points_of(output(solved, port)) for port in (0, 1)]
    true = [array(output(solved, port), "Displacement") for port in (0, 1)]
    solved.ExaggerateDisplacement = 1
    scale = field(output(solved), "AppliedDisplacementScale")
    assert scale * np.linalg.norm(true[0], axis=1).max() == pytest.approx(0.1 * np.sqrt(102), 1e-4)
    for port in (0, 1):
        assert np.array_equal(array(output(solved, port), "Displacement"), true[port])
        assert points_of(output(solved, port)) == pytest.approx(rest[port] + scale * true[port])


@pytest.mark.parametrize("kind", SOLIDS)
@pytest.mark.parametrize("force", [1e-3, 100])
def test_with_the_default_modulus_the_one_warning_begins_with_it(kind, force):
    solved = simple.ElasticDeformation(loaded(SOLIDS[kind](), [0, 0, force]), **COARSE)
    result = warned(solved, r"\): YoungsModulus is still 1.*Choose a Material")
    if kind != "scan":
        rest = points_of(result) - array(result, "Displacement")
        assert np.ptp(rest, axis=0) == pytest.approx([10, 1, 1], abs=1e-5)
