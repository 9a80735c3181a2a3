"""What the representation Elastic Solid draws, as data."""

import numpy as np
import pytest
from bridge import add_array, array, image, output, points_of, source
from checks import LOG, warned
from paraview import servermanager, simple
from paraview.simple import BoundaryCondition, ElasticDeformation
from stock_pipelines import PIPELINES, transformed

Z, Y, X = np.indices((8, 10, 20))
GREY = np.where((Y >= 3) & (Y < 7) & (Z >= 2) & (Z < 6), 180, 30).astype(np.uint8)


def scan(on_cells=False, spacing=(1, 1, 1)):
    return source(image(GREY, spacing, on_cells=on_cells))


def grid():
    return simple.Tetrahedralize(
        simple.PassArrays(source(image(np.ones((5, 5, 21)))), PointDataArrays=[])
    )


# Each is the same bar of 20 by 4 by 4, around the origin.
SCANS = {
    "scan": scan,
    "scan of cells": lambda: scan(True),
    "mirrored scan": lambda: scan(spacing=(-1, 1, 1)),
    "turned scan": lambda: transformed(scan(), Rotate=[90, 0, 0]),
    "tiles": lambda: simple.GroupDatasets(
        Input=[simple.ExtractSubset(scan(), VOI=[*x, 0, 9, 0, 7]) for x in [(0, 9), (9, 19)]]
    ),
}
BARS = SCANS | {
    "surface": lambda: simple.Box(XLength=20, YLength=4, ZLength=4),
    "surface wound inward": lambda: transformed(
        simple.Box(XLength=20, YLength=4, ZLength=4), Scale=[1, -1, 1]
    ),
    "mesh": grid,
}


def drawn(given):
    """The surface that stands in for the data, and the marks."""
    given.UpdatePipeline()
    proxy = servermanager.CreateProxy("internal_filters", "AreteSolidDrawing")
    algorithm = proxy.GetClientSideObject()
    algorithm.SetInputDataObject(output(given))
    algorithm.Update()
    return algorithm.GetOutputDataObject(0), algorithm.GetOutputDataObject(1)


def triangles(marks, condition, arrows):
    chosen = (array(marks, "ConditionId") == condition) & (array(marks, "IsArrow") == arrows)
    return points_of(marks).reshape(-1, 3, 3)[chosen]


def area(corners):
    a, b, c = corners.transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def span(corners):
    return np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))]).T


@pytest.mark.parametrize("kind", BARS)
def test_all_conditions_so_far_are_faces_with_arrows_outside(kind):
    held = BoundaryCondition(BARS[kind](), Side="X Min")
    pulled = BoundaryCondition(held, Type="Force", Side="X Max", Vector=[1, 0, 0])
    pressed = BoundaryCondition(
        pulled, Type="Pressure", Pressure=1, Region="Face", FacePoint=[0, 0, 2]
    )
    solid, marks = drawn(pressed)
    assert solid.GetNumberOfCells() == (4 * 80 + 2 * 16 if kind in SCANS else 0)
    faces = [triangles(marks, index, 0) for index in range(3)]
    assert [area(each) for each in faces] == pytest.approx([16, 16, 80])
    assert span(faces[0])[0] == pytest.approx([-10, -10], abs=0.03)
    assert span(faces[2])[2] == pytest.approx([2, 2], abs=0.03)
    cones, pulls, pushes = (triangles(marks, index, 1) for index in range(3))
    assert span(cones)[0, 1] == pytest.approx(-10)
    assert span(pulls)[0, 0] == pytest.approx(10)
    assert span(pushes)[2, 0] == pytest.approx(2)
    # The tip of an arrow is one point, and its tail a disc.
    for arrows, axis, tip, tail in [(pulls, 0, np.max, np.min), (pushes, 2, np.min, np.max)]:
        points = np.unique(arrows.reshape(-1, 3).round(5), axis=0)[:, axis]
        assert (points == tip(points)).sum() < (points == tail(points)).sum()
    colors = array(marks, "Colors")[[0, -1]]
    assert list(colors.argmax(axis=1)) == [2, 0]


@pytest.mark.parametrize("kind", ["surface", "mesh", "scan"])
@pytest.mark.parametrize(
    ("region", "expected"),
    [
        ({"Region": "Sphere", "Center": [1, 0, 3], "Radius": 2}, 3 * np.pi),
        ({"Region": "Cylinder", "Radius": 1.5}, 4.5 * np.pi),
        ({"Region": "Plane", "Origin": [7.3, 0, 0]}, 16 + 2.7 * 16),
        ({"Region": "Box", "BoxPosition": [0.2, -1, 2], "BoxLength": [5, 2.5, 0]}, 12.5),
    ],
)
def test_a_region_is_cut_out_of_large_faces(kind, region, expected):
    _, marks = drawn(BoundaryCondition(BARS[kind](), **region))
    assert area(triangles(marks, 0, 0)) == pytest.approx(expected, rel=0.02)


def test_a_round_side_gets_a_cap_and_a_node_its_arrow():
    held = BoundaryCondition(simple.Sphere(ThetaResolution=40, PhiResolution=40), Side="Z Min")
    pole = simple.IDSelectionSource(FieldType="POINT", IDs=[-1, 0])
    _, marks = drawn(
        BoundaryCondition(held, Type="Force", Vector=[0, 0, 1], Region="Selection", Selection=pole)
    )
    assert -0.51 < span(triangles(marks, 0, 0))[2, 1] < -0.45
    assert span(triangles(marks, 1, 1))[2, 0] == pytest.approx(0.5)


def test_arrows_follow_an_array_of_values():
    data = output(simple.Box(XLength=20, YLength=4, ZLength=4))
    add_array(data.GetPointData(), "Load", np.tile([0.0, 0, -2], (24, 1)))
    made = BoundaryCondition(
        source(data), Type="Traction", Side="Z Min", ValueArray=["POINTS", "Load"]
    )
    low, high = span(triangles(drawn(made)[1], 0, 1))[2]
    assert low < -4
    assert high == pytest.approx(-2)


@pytest.mark.parametrize("winding", [1, -1])
def test_a_flat_mesh_is_pressed_on_its_edge(winding):
    sheet = transformed(simple.Plane(XResolution=3, YResolution=3), Scale=[1, winding, 1])
    _, marks = drawn(BoundaryCondition(sheet, Type="Pressure", Pressure=1, Side="X Max"))
    assert span(triangles(marks, 0, 0))[:2].ravel() == pytest.approx(
        [0.5, 0.5, -0.5, 0.5], abs=1e-3
    )
    assert span(triangles(marks, 0, 1))[0, 0] == pytest.approx(0.5)


def stretched(bar, stress, **properties):
    held = BoundaryCondition(bar, Side="X Min")
    pulled = BoundaryCondition(held, Type="Traction", Side="X Max", Vector=[stress, 0, 0])
    return ElasticDeformation(pulled, PoissonRatio=0, Resolution=20, **properties)


@pytest.mark.parametrize("kind", SCANS)
def test_a_scan_is_drawn_as_its_deformed_solid(kind):
    solid, marks = drawn(stretched(SCANS[kind](), 0.01, DisplacementScale=10))
    assert (solid.GetNumberOfCells(), marks.GetNumberOfCells()) == (4 * 80 + 2 * 16, 0)
    assert solid.GetBounds() == pytest.approx([-10, 12, -2, 2, -2, 2], abs=0.051)
    assert array(solid, "VonMises") == pytest.approx(0.01, rel=1e-3)


def test_a_scan_beside_a_mesh_is_drawn_without_its_background():
    both = simple.GroupDatasets(Input=[scan(True), transformed(grid(), Translate=[0, 20.3, 0])])
    solid, _ = drawn(stretched(both, 0.01, ElementOrder="Quadratic", DisplacementScale=10))
    assert solid.GetBounds() == pytest.approx([-10, 12, -2, 22.3, -2, 2], abs=1e-3)
    assert array(solid, "VonMises") == pytest.approx(0.01, rel=1e-3)


@pytest.mark.parametrize("kind", BARS)
def test_the_default_modulus_does_not_explode_the_view(kind):
    solved = stretched(
        BARS[kind](), 500, ElementOrder="Quadratic" if kind == "mesh" else "As Input"
    )
    warned(solved, "YoungsModulus.*times smaller")
    assert drawn(solved)[0].GetBounds()[1] == pytest.approx(10 + 0.1 * np.sqrt(432), abs=0.06)


def test_a_modulus_that_was_set_is_drawn_to_scale():
    assert drawn(stretched(BARS["surface"](), 500, YoungsModulus=2))[0].GetNumberOfCells() == 0


@pytest.mark.parametrize("name", PIPELINES)
def test_whatever_takes_a_condition_is_drawn_without_a_message(name):
    held = BoundaryCondition(PIPELINES[name]())
    held.UpdatePipeline()
    if not LOG.take():
        marks = drawn(BoundaryCondition(held, Type="Force", Vector=[1, 0, 0], Side="X Max"))[1]
        assert marks.GetNumberOfCells() == 0 or np.isfinite(points_of(marks)).all()
