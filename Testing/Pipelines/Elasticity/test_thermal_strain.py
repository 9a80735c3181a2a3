"""Changes of temperature, beside closed forms."""

import closed_solids
import numpy as np
import pytest
import solid_meshes
from bridge import add_array, array, field, image, output, source
from checks import assert_refused
from paraview import simple
from simple_solids import ASKEW, KINDS, SMOOTH_KINDS, Solid, block, tube

E, NU, ALPHA = 2e5, 0.3, 1e-5
PLACED = [*((kind, ASKEW) for kind in SMOOTH_KINDS), ("scan", (0, 0, 0))]
BY_ARRAY = {"TemperatureArray": ["POINTS", "T"]}


def solve(solid, **more):
    return closed_solids.solved(
        solid.last, **{"YoungsModulus": E, "ThermalExpansion": ALPHA, **more}
    )


@pytest.mark.parametrize("ratio", [0.3, 0.499])
@pytest.mark.parametrize(("kind", "angles"), PLACED)
def test_a_free_solid_grows_about_its_centre_without_stress(kind, angles, ratio):
    solid = block(kind, (3, 2, 1), angles)
    result = solve(solid, TemperatureChange=50, PoissonRatio=ratio, Tolerance=1e-9)
    places, moved = solid.moved(result)
    assert moved == pytest.approx(50 * ALPHA * (places - [1.5, 1, 0.5]), abs=1e-4 * 50 * ALPHA)
    assert abs(array(result, "Stress")).max() < 1e-4 * E * 50 * ALPHA
    assert 0 <= field(result, "StrainEnergy") < 1e-8 * E * (50 * ALPHA) ** 2


@pytest.mark.parametrize("ratio", [0.3, 0.49])
@pytest.mark.parametrize(("kind", "angles"), PLACED)
def test_a_bar_between_walls_is_pressed(kind, angles, ratio):
    bar = block(kind, (4, 2, 1), angles).add("Sliding", (0, 1, 0.5)).add("Sliding", (4, 1, 0.5))
    result = solve(bar, TemperatureChange=50, PoissonRatio=ratio)
    stress = E * 50 * ALPHA
    assert field(result, "MaximumVonMises") == pytest.approx(stress, rel=1e-3)
    assert field(result, "StrainEnergy") == pytest.approx(8 * stress**2 / (2 * E), rel=1e-3)
    assert bar.back(array(result, "Reactions")) == pytest.approx(
        np.outer([2, -2], [stress, 0, 0]), abs=2e-3 * stress
    )


@pytest.mark.parametrize(("kind", "angles"), PLACED)
def test_a_linear_temperature_bends_a_bar_without_stress(kind, angles):
    bar = block(kind, (10, 1, 1), angles).with_array("T", lambda x, y, z: 100 * (z - 0.5))
    result = solve(bar, **BY_ARRAY)
    places, moved = bar.moved(result)
    x, y, z = (places - [5, 0.5, 0.5]).T
    expected = 50 * ALPHA * (z**2 - x**2 - y**2)
    assert np.ptp(moved[:, 2] - expected) < (0.03 if kind == "scan" else 1e-3) * np.ptp(expected)
    # A voxel has one temperature, which is off by up to half of the step to the next.
    assert field(result, "MaximumVonMises") < E * ALPHA * (100 / 16 if kind == "scan" else 0.05)


@pytest.mark.parametrize("kind", ["surface", "hexahedron 20"])
def test_a_pipe_that_is_hot_inside_has_the_stress_of_steady_heat(kind):
    """Timoshenko and Goodier, section 151. The surface has the temperatures of its two walls."""
    a, b = 1, 2
    if kind == "surface":
        radii = np.linspace(a, b, 9)
        outline = [*((r, 0) for r in radii), *((r, 2) for r in radii[::-1])]
        pipe = Solid(closed_solids.Placed(closed_solids.revolved(outline, 96)).last)
    else:
        pipe = tube(kind, (a, b), 0.1, cell=1 / 12)
    pipe.with_array("T", lambda x, y, z: 100 * np.log(b / np.hypot(x, y)) / np.log(b / a))
    height = 2 if kind == "surface" else 0.1
    result = solve(pipe.add("Sliding", (1.5, 0, 0)).add("Sliding", (1.5, 0, height)), **BY_ARRAY)
    places, stress = pipe.places(result), array(result, "Stress")
    unit = E * ALPHA * 100 / (2 * (1 - NU) * np.log(b / a))
    for radius, other in ((a, b), (b, a)):
        wall = abs(np.hypot(*places.T[:2]) - radius) < 0.002
        hoop = unit * (1 - 2 * other**2 / (b**2 - a**2) * np.log(b / a))
        assert np.mean(stress[wall, 0] + stress[wall, 1]) == pytest.approx(hoop, rel=0.02)


@pytest.mark.parametrize("kind", ["scan", "hexahedron 8", "quadrilateral 4"])
def test_a_bimetal_bends_as_timoshenko_found(kind):
    """The rows of the table are not in the order of their labels."""
    if kind == "scan":
        labels = np.broadcast_to(np.repeat([3, 7], 6)[:, None], (6, 12, 240))
        given = image(labels, [1 / 12] * 3, origin=[1 / 24] * 3)
    else:
        mesh = solid_meshes.block(kind, (20, 2, 1)[: 2 + ("hexa" in kind)], (20, 1, 0.5))
        given = mesh.grid()
        add_array(given.GetCellData(), "Value", 3 + 4 * (mesh.points[mesh.cells, 1].mean(1) > 0.5))
    strip = Solid(source(given))
    result = solve(
        strip,
        ModulusSource="Table",
        MaterialArray=["POINTS" if kind == "scan" else "CELLS", "Value"],
        MaterialTable=[7, 3e5, NU, 1, 3, 1e5, NU, 1],
        ThermalExpansion=[1e-5, 3e-5],
        TemperatureChange=10,
    )
    places, moved = strip.moved(result)
    middle = abs(places[:, 0] - 10) < 6
    curvature = 24 * 2e-5 * 10 / (14 + 3 + 1 / 3)
    found = 2 * np.polyfit(places[middle, 0], moved[middle, 1], 2)[0]
    assert found == pytest.approx(curvature, rel=0.01)


@pytest.mark.parametrize("more", [{}, {"Refinements": 2}])
@pytest.mark.parametrize("model", ["Plane Stress", "Plane Strain"])
def test_a_flat_mesh_expands_as_its_model_says(model, more):
    sheet = Solid(solid_meshes.lattice("quadrilateral 4", (3, 3), jitter=0.2).source())
    sheet.add("Sliding", (0, 0.5, 0)).add("Sliding", (0.5, 0, 0))
    result = solve(sheet, TemperatureChange=1, PlaneModel=model, **more)
    places, moved = sheet.moved(result)
    held = model == "Plane Strain"
    assert moved == pytest.approx((1 + NU * held) * ALPHA * places, abs=1e-4 * ALPHA)
    expected = [0, 0, -E * ALPHA * held, 0, 0, 0]
    assert abs(array(result, "Stress") - expected).max() < 1e-4 * E * ALPHA


def test_a_preset_has_its_own_expansion_until_one_is_given():
    solid = block("hexahedron 8", (2, 2, 2))
    solved = solid.solve(Material="Aluminium", TemperatureChange=100)
    assert array(output(solved), "Displacement").max() == pytest.approx(23e-4, rel=1e-5)
    solved.ThermalExpansion = 1e-5
    assert array(output(solved), "Displacement").max() == pytest.approx(1e-3, rel=1e-5)
    solved.TemperatureChange = 200
    assert array(output(solved), "Displacement").max() == pytest.approx(2e-3, rel=1e-5)
    assert field(output(solved), "ReusedSetUp") == 1


def test_heat_rises_with_the_loads_of_a_motion():
    bar = (
        block("hexahedron 8", (4, 1, 1)).add("Sliding", (0, 0.5, 0.5)).add("Sliding", (4, 0.5, 0.5))
    )
    heat = {"YoungsModulus": E, "ThermalExpansion": ALPHA, "TemperatureChange": 50}
    solved = bar.solve(Analysis="Dynamic", LoadSteps=10, TimeStep=1, **heat)
    solved.UpdatePipeline(4.0)
    result = solved.GetClientSideObject().GetOutputDataObject(0)
    assert field(result, "MaximumVonMises") == pytest.approx(0.4 * E * 50 * ALPHA, rel=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_bad_heating_is_refused(kind):
    solid = block(kind, (2, 1, 1)).with_array("T", lambda x, y, z: np.where(x > 1, np.nan, 0))
    warm = {"TemperatureChange": 1, "ThermalExpansion": ALPHA}
    assert_refused(solid.solve(TemperatureChange=1), "ThermalExpansion is 0")
    assert_refused(solid.solve(**warm, Model="Corotational"), "Set Model to Linear")
    assert_refused(solid.solve(TemperatureChange=1, ThermalExpansion=[1, 2]), "has 2 values")
    assert_refused(solid.solve(**warm, **BY_ARRAY), "TemperatureArray is NaN")
    assert_refused(solid.solve(**warm, TemperatureArray=["POINTS", "none"]), "TemperatureArray")


def test_the_voxels_of_a_surface_take_one_temperature_only():
    box = Solid(simple.Box()).with_array("T", lambda x, y, z: x)
    moved = array(solve(box, TemperatureChange=2, Resolution=8), "Displacement")
    assert moved.max() == pytest.approx(ALPHA, rel=1e-3)
    assert_refused(box.solve(ThermalExpansion=ALPHA, Resolution=8, **BY_ARRAY), "Resolution to 0")
