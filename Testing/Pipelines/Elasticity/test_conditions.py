"""Supports and loads, against closed forms."""

import numpy as np
import pytest
import surfaces
from bridge import add_array, array, field, image, output, points_of, polydata, source, triangles_of
from checks import LOG, assert_refused, real, warned
from paraview import simple
from paraview.simple import BoundaryCondition, ElasticDeformation


def block(nx, ny, nz, on_cells=False, **arrays):
    data = image(np.ones((nz, ny, nx), np.uint8), on_cells=on_cells)
    for name, values in arrays.items():
        add_array(data.GetPointData(), name, values)
    return source(data)


def on_rollers(solid):
    """Three planes of symmetry."""
    for axis, side in enumerate(["X Min", "Y Min", "Z Min"]):
        solid = BoundaryCondition(solid, Side=side, Axes=[int(k == axis) for k in range(3)])
    return solid


def sphere(radius):
    data = output(simple.Sphere(Radius=radius, ThetaResolution=96, PhiResolution=96))
    return points_of(data), triangles_of(data)


@pytest.mark.parametrize("winding", ["as made", "mixed"])
def test_a_thick_sphere_under_pressure_moves_as_lame_says(winding):
    points, triangles = surfaces.joined(sphere(1), sphere(2))
    if winding == "mixed":
        triangles[::3] = triangles[::3, ::-1]
    hollow = source(polydata(points, triangles))
    pressed = BoundaryCondition(
        hollow, Type="Pressure", Pressure=5, Region="Face", FacePoint=[1, 0, 0]
    )
    held = BoundaryCondition(
        pressed, Region="Box", BoxPosition=[-3, -3, 0], BoxLength=[6, 6, 0], Axes=[0, 0, 1]
    )
    result = output(ElasticDeformation(held, YoungsModulus=1e4, Resolution=48, DisplacementScale=0))
    r = np.linalg.norm(points, axis=1)
    expected = 5 / (1e4 * 7) * ((1 - 0.6) * r + 1.3 * 8 / (2 * r * r))
    assert (array(result, "Displacement")[: len(r)] * points).sum(axis=1) / r == pytest.approx(
        expected, rel=0.03
    )


@pytest.mark.parametrize(
    "solid", [lambda: block(6, 4, 4), lambda: simple.Box(XLength=6, YLength=4, ZLength=4)]
)
def test_pressure_on_a_face_pushes_inward(solid):
    pressed = BoundaryCondition(
        on_rollers(solid()), Type="Pressure", Pressure=2, Region="Face", FacePoint=[3, 1, 0]
    )
    result = output(ElasticDeformation(pressed, YoungsModulus=1e3, Threshold=0.5, Resolution=12))
    assert array(result, "Reactions")[[0, 3], 0] == pytest.approx([32, -32], rel=1e-5)
    assert array(result, "Stress")[:, 0] == pytest.approx(-2, rel=1e-4)


def test_a_face_ends_at_sharp_edges():
    held = BoundaryCondition(simple.Cylinder(Resolution=40), Region="Face", FacePoint=[0.5, 0.1, 0])
    wall = output(held, 1)
    assert wall.GetNumberOfCells() == 80
    held.FeatureAngle = 5
    assert output(held, 1).GetNumberOfCells() == 2


@pytest.mark.parametrize("kind", ["samples", "corners", "surface"])
def test_regions_and_values_from_arrays(kind):
    solid = (
        simple.Box(XLength=8, YLength=4, ZLength=2)
        if kind == "surface"
        else block(8, 4, 2, kind == "corners")
    )
    x, y, _ = np.array(
        [output(solid).GetPoint(i) for i in range(output(solid).GetNumberOfPoints())]
    ).T
    data = output(solid).NewInstance()
    data.DeepCopy(output(solid))
    add_array(data.GetPointData(), "Start", (x == x.min()).astype(np.uint8))
    add_array(data.GetPointData(), "Head", 3 + y)
    held = BoundaryCondition(source(data), Region="Array", RegionArray=["POINTS", "Start"])
    pressed = BoundaryCondition(held, Type="Pressure", Side="X Max", ValueArray=["POINTS", "Head"])
    solved = ElasticDeformation(
        pressed,
        Scalars=["CELLS" if kind == "corners" else "POINTS", "Value"],
        YoungsModulus=1e4,
        Threshold=0.5,
        Resolution=8,
        ComputeElements=1,
        DisplacementScale=0,
    )
    assert array(output(solved), "Reactions")[:, 0] == pytest.approx([24, -24], rel=1e-5)
    nodes = output(solved, 1)
    assert np.array_equal(
        array(nodes, "ConditionId") == 0,
        points_of(nodes)[:, 0] < (-2.5 if kind == "samples" else -3.5),
    )


def test_a_displacement_from_an_array_passes_the_patch_test():
    corners = np.indices((5, 5, 5))[::-1].reshape(3, -1).T - 2.0
    gradient = np.array([[1, 2, 0], [0, -1, 3], [1, 0, 2]]) * 1e-3
    held = block(
        4, 4, 4, True, Motion=corners @ gradient.T, Skin=(np.abs(corners).max(axis=1) == 2) * 1.0
    )
    held = BoundaryCondition(
        held,
        Type="Displacement",
        Region="Array",
        RegionArray=["POINTS", "Skin"],
        ValueArray=["POINTS", "Motion"],
    )
    result = output(
        ElasticDeformation(held, Scalars=["CELLS", "Value"], Threshold=0.5, Tolerance=1e-10)
    )
    assert array(result, "Displacement") == pytest.approx(corners @ gradient.T, abs=1e-10)


def test_a_selection_of_cells_is_a_region():
    top = simple.IDSelectionSource(FieldType="CELL", IDs=[0, 5])
    held = BoundaryCondition(simple.Box(), Side="Z Min")
    pulled = BoundaryCondition(
        held, Type="Traction", Vector=[0, 0, 0.01], Region="Selection", Selection=top
    )
    result = output(ElasticDeformation(pulled, PoissonRatio=0, Resolution=4))
    assert array(result, "Stress")[:, 2] == pytest.approx(0.01, rel=1e-4)
    assert not result.GetPointData().HasArray("AreteSelection1")


def test_missing_regions_and_wrong_arrays_are_refused():
    box = simple.Box()
    assert_refused(BoundaryCondition(box, Region="Selection"), "Select points or cells")
    assert_refused(BoundaryCondition(box, Region="Array"), "Choose a RegionArray")
    assert_refused(BoundaryCondition(box, Region="Array", RegionArray=["POINTS", "Gone"]), "'Gone'")
    assert_refused(
        BoundaryCondition(box, Type="Traction", ValueArray=["POINTS", "TCoords"]),
        "three components",
    )
    assert_refused(BoundaryCondition(box, Region="Face", FeatureAngle=-1), "FeatureAngle")


def frictionless(solid, shift):
    held = BoundaryCondition(solid, Side="Z Min", Axes=[0, 0, 1])
    return BoundaryCondition(
        held, Type="Displacement", Side="Z Max", Axes=[0, 0, 1], Vector=[0, 0, shift]
    )


def test_frictionless_compression_is_uniaxial_and_does_not_drift():
    result = output(
        ElasticDeformation(frictionless(block(20, 12, 16), -0.16), YoungsModulus=100, Threshold=0.5)
    )
    assert array(result, "Reactions")[0, 2] == pytest.approx(240, rel=1e-5)
    x = np.tile(np.arange(20) - 9.5, 12 * 16)
    assert array(result, "Displacement")[:, 0] == pytest.approx(0.003 * x, abs=1e-6)


def test_frictionless_compression_of_the_bone_converges():
    volume = array(output(real("volumes/trabecular_bone.nrrd")), "ImageFile").reshape(200, 200, 200)
    crop = source(image(volume[50:150, 50:150, 50:150], [0.0195] * 3))
    result = warned(
        ElasticDeformation(frictionless(crop, -0.0195), YoungsModulus=1e4, Threshold=64), "left out"
    )
    assert field(result, "Converged") == 1
    # Freeing the plates can only soften it.
    assert 0.5 * 49.99 < array(result, "Reactions")[0, 2] < 49.99


def test_a_load_on_a_free_motion_names_it():
    plates = frictionless(block(8, 8, 8), 0)
    pushed = BoundaryCondition(plates, Type="Force", Side="X Max", Vector=[0, 1, 0])
    assert_refused(ElasticDeformation(pushed, Threshold=0.5), "slide along Y")
    twisted = BoundaryCondition(pushed, Type="Force", Side="X Min", Vector=[0, -1, 0])
    assert_refused(ElasticDeformation(twisted, Threshold=0.5), "turn about Z")


def test_large_rotations_are_warned_of():
    held = BoundaryCondition(simple.Box(XLength=10), Side="X Min")
    bent = BoundaryCondition(held, Type="Force", Side="X Max", Vector=[0, 0, -1])
    for modulus, turns in ((600, True), (6000, False)):
        output(ElasticDeformation(bent, YoungsModulus=modulus))
        assert any("linear model" in message for message in LOG.take()) == turns


@pytest.mark.parametrize(
    "properties",
    [
        {"ModulusSource": "Array", "ModulusArray": ["POINTS", "Modulus"]},
        {"ModulusSource": "Power Law", "ModulusArray": ["POINTS", "Grey"], "PowerLaw": [3, 2, 7]},
    ],
    ids=["array", "power law"],
)
def test_layers_in_series_at_a_contrast_of_ten_thousand(properties):
    grey = np.repeat(np.where(np.arange(30) % 10 < 3, 1.0, 200.0), 12 * 12)
    moduli = 3 * grey**2 + 7
    layered = frictionless(block(12, 12, 30, Grey=grey, Modulus=moduli), -0.01)
    result = output(
        ElasticDeformation(
            layered,
            Scalars=["POINTS", "Value"],
            Threshold=0.5,
            PoissonRatio=0,
            Tolerance=1e-10,
            **properties,
        )
    )
    stress = -0.01 / (30 * np.mean(1 / moduli))
    assert array(result, "Stress")[:, 2] == pytest.approx(stress, rel=1e-4)
    assert array(result, "Strain")[:, 2] == pytest.approx(stress / moduli, rel=1e-4)
    assert field(result, "SolidVolume") == 12 * 12 * 30


def test_a_modulus_below_zero_is_refused():
    held = BoundaryCondition(block(3, 3, 3))
    assert_refused(
        ElasticDeformation(held, Threshold=0.5, ModulusSource="Power Law", PowerLaw=[1, 1, -2]),
        "is -1 at sample 0",
    )


def test_reactions_balance_body_forces_and_weight():
    forces = np.random.default_rng(1).random((5 * 4 * 3, 3))
    held = BoundaryCondition(block(5, 4, 3, Force=forces))
    solved = ElasticDeformation(
        held,
        Scalars=["POINTS", "Value"],
        Threshold=0.5,
        YoungsModulus=1e5,
        BodyForceArray=["POINTS", "Force"],
        Gravity=[0, 0, -2],
        Density=3,
    )
    assert array(output(solved), "Reactions")[0] == pytest.approx(
        [0, 0, 360] - forces.sum(axis=0), rel=1e-5
    )


def test_a_plate_with_a_hole_concentrates_its_stress():
    """A quarter of it. A hole a fifth as wide as the plate gives 2.51 net stresses (Howland)."""

    def place(s, t):
        angle = np.pi / 2 * s
        ray = np.array([np.cos(angle), np.sin(angle)])
        return (*(ray * (1 - t + t / np.maximum(ray[0] / 10, ray[1] / 5))), 0 * s)

    points, triangles = surfaces.sheet(90, 1, place)
    points[91 + np.argmin(np.linalg.norm(points[91:] - [10, 5, 0], axis=1))] = [10, 5, 0]
    plate = simple.LinearExtrusion(source(polydata(points, triangles)), Vector=[0, 0, 0.25])
    pulled = BoundaryCondition(on_rollers(plate), Type="Traction", Side="X Max", Vector=[1, 0, 0])
    result = output(ElasticDeformation(pulled, YoungsModulus=1e4, Resolution=200))
    assert field(result, "MaximumVonMises") == pytest.approx(2.51 / 0.8, rel=0.1)
    assert field(result, "MaximumVonMisesLocation")[:2] == pytest.approx([0, 1], abs=0.2)
