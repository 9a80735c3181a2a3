"""EffectiveStiffness on several ranks, against that of one."""

import numpy as np
import pytest
from bridge import array, image
from checks import LOG
from paraview.simple import EffectiveStiffness
from pieces import assert_same_fields, both, layouts, port, split
from ranks import is_first_rank
from stiffness_answers import difference, foam

TABLE = {"ModulusSource": "Table", "MaterialTable": [1, 1, 0.3, 1, 2, 30, 0.2, 1]}


def scan(margin):
    """With fragments, of which some touch a face and are free to slide."""
    shape = (10, 11, 21)
    labels = (foam(shape, 0.5) | foam(shape, 0.05, 3, width=0)) * (1 + foam(shape, 0.5, 2))
    return image(np.pad(labels, margin).astype(np.uint8))


@pytest.mark.parametrize(
    ("layout", "margin", "properties"),
    [
        ((2, "even"), 3, {"Threshold": 1}),
        ((3, "first"), 0, TABLE),
        ((5, "even"), 0, {"Threshold": 1}),
        ((4, "gaps"), 3, TABLE | {"Boundary": "Displacement"}),
    ],
)
def test_the_ranks_find_the_stiffness_of_one(layout, margin, properties):
    whole, job = both(layout, lambda s: EffectiveStiffness(s, **properties), scan(margin))
    for found in job.each(lambda data: array(data, "Stiffness")):
        assert difference(found, array(port(whole), "Stiffness")) < 2e-4
    exact = ["VolumeFraction", "SampleBounds", "RemovedElements", "DegreesOfFreedom", "Converged"]
    assert_same_fields(whole, job, exact, 1e-12)
    assert sum(job.each(lambda data: data.GetNumberOfPoints())) == port(whole).GetNumberOfPoints()
    assert sum(job.each(lambda data: data.GetNumberOfRows(), 1)) == 6


@pytest.mark.parametrize("layout", [(2, "even"), (3, "first"), (4, "gaps")])
@pytest.mark.parametrize("boundary", ["Mixed", "Displacement"])
def test_the_ranks_find_the_matrix_in_a_slice_of_a_composite(layout, boundary):
    y, x = np.indices((30, 30))
    grey = np.where(np.hypot(x % 6 - 2.5, y % 6 - 2.5) < 2, 200.5, 70.0) * (
        abs(x - y) + abs(x - 11.5) > 6
    )
    slice_ = image(grey[None], (1, 1, 1e-6))
    whole, job = both(layout, lambda s: EffectiveStiffness(s, Boundary=boundary), slice_)
    assert array(port(whole), "VolumeFraction") == (grey > 0).mean()
    for found in job.each(lambda data: array(data, "Stiffness")):
        assert difference(found, array(port(whole), "Stiffness")) < 2e-4


@layouts((2, "even"), only=True)
def test_periodic_is_refused(layout):
    job = split(layout, lambda s: EffectiveStiffness(s, Boundary="Periodic"), scan(0)).update()
    assert ["on one rank" in message for message in LOG.take()] == [True] * is_first_rank()
    assert job.each(lambda data: data.GetNumberOfPoints()) == [0, 0]
