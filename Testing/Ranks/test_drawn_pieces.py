"""What Elastic Solid draws, and the scale of a displacement, on several ranks."""

import numpy as np
import pytest
from bridge import array, field, image, output
from paraview import servermanager, simple
from pieces import both, layouts, port

GREY = np.pad(np.full((4, 4, 20), 180, np.uint8), [(2, 2), (2, 2), (0, 0)], constant_values=30)
SOLIDS = {
    "scan": lambda: image(GREY),
    "surface": lambda: output(simple.Sphere(Radius=5, ThetaResolution=24, PhiResolution=24)),
}


def loaded(given):
    held = simple.BoundaryCondition(given, Side="X Min")
    return simple.BoundaryCondition(held, Type="Force", Side="X Max", Vector=[0, 0, -1])


def drawing(given):
    made = servermanager.CreateProxy("internal_filters", "AreteSolidDrawing")
    made.GetProperty("Input").SetInputConnection(0, given.SMProxy, 0)
    made.UpdateVTKObjects()
    return made


@layouts()
@pytest.mark.parametrize("kind", SOLIDS)
def test_the_marks_are_those_of_the_whole(layout, kind):
    whole, job = both(layout, lambda given: drawing(loaded(given)), SOLIDS[kind]())
    expected = port(whole, 1)
    counts = job.each(lambda data: data.GetNumberOfCells(), 1)
    assert counts == [expected.GetNumberOfCells()] + [0] * (job.count - 1)
    assert set(array(expected, "ConditionId")) == {0, 1}


@layouts()
def test_a_scan_is_exaggerated_alike_on_all_ranks(layout):
    def solved(given):
        return simple.ElasticDeformation(
            loaded(given), Material="Steel", ExaggerateDisplacement=1, Tolerance=1e-9
        )

    whole, job = both(layout, solved, image(GREY))
    name = "AppliedDisplacementScale"
    scales = job.each(lambda data: field(data, name))
    assert scales == pytest.approx([field(port(whole), name)] * job.count)
    whole, job = both(layout, lambda given: drawing(solved(given)), image(GREY))
    lowest = job.each(lambda data: data.GetBounds()[4] if data.GetNumberOfCells() else np.inf)
    assert min(lowest) == pytest.approx(port(whole).GetBounds()[4], abs=0.1)


@layouts()
def test_the_conditions_draw_a_composite_with_its_matrix(layout):
    _, y, x = np.indices((3, 24, 24))
    grey = np.where((x % 6 // 2 == 1) & (y % 6 // 2 == 1), 200, 70).astype(np.uint8)
    scan = image(np.pad(grey, [(0, 0), (4, 4), (4, 4)]))
    whole, _ = both(layout, lambda given: drawing(loaded(given)), scan)
    assert port(whole).GetBounds()[:4] == pytest.approx([-12, 12] * 2, abs=0.6)
