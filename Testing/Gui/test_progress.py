"""Progress rises, and an abort leaves nothing behind. Benchmarks/responsiveness.py times both."""

from functools import cache

import numpy as np
import pytest
import shapes
from bridge import image, polydata, source
from checks import assert_empty
from paraview import simple
from results import arrays_of


def volume():
    return source(image(shapes.torus_in_shell(64)))


def grid():
    return simple.Tetrahedralize(source(image(shapes.torus_in_shell(16))))


def held_box():
    return simple.BoundaryCondition(simple.Box(XLength=2))


def cloud():
    return source(polydata(np.random.default_rng(1).random((200_000, 3))))


def hills():
    return source(polydata(*shapes.hills(100)))


# BoundaryCondition only attaches a record, and reports no progress but for the preview of a face.
WORK = {
    "DimensionAwareRidges": (volume, {}),
    "DimensionAwareRidges resampled": (grid, {}),
    "MedialAxis": (volume, {"Threshold": 0.5}),
    "HarmonicParameterization": (
        hills,
        {"Boundary": "Circle", "Solver": "Jacobi CG", "TextureSize": 64},
    ),
    "ElasticDeformation": (held_box, {"Resolution": 24, "Gravity": [0, 0, -1e-3]}),
    "EffectiveStiffness": (lambda: source(image(1 - np.pad(np.ones((4, 4, 4)), 4))), {}),
    "BoxIntersections": (cloud, {"EdgeLength": 0.02}),
    "MeshIntersections": (hills, {}),
    "MeshIntersections of a volume": (grid, {}),
    "SkeletonTree": (lambda: simple.ExtractEdges(hills()), {}),
}


def observed(name):
    """A filter, the progress that it reports, and a list for the progress at which it aborts.
    One thread, since only the first reports, and others could take all the work."""
    given, properties = WORK[name]
    made = getattr(simple, name.split()[0])(given(), Threads=1, **properties)
    seen, limits = [], []
    algorithm = made.GetClientSideObject()

    def note(*_):
        seen.append(algorithm.GetProgress())
        if limits and seen[-1] >= limits[0]:
            algorithm.SetAbortExecute(1)

    algorithm.AddObserver("ProgressEvent", note)
    return made, seen, limits


@cache
def undisturbed(name):
    made, seen, _ = observed(name)
    return arrays_of(made), seen


@pytest.mark.parametrize("name", WORK)
def test_progress_rises_through_several_values(name):
    _, seen = undisturbed(name)
    assert seen == sorted(seen)
    assert len({value for value in seen if 0 < value < 1}) >= 4, seen
    assert seen[-1] == 1


@pytest.mark.parametrize("name", WORK)
@pytest.mark.parametrize("limit", [0.01, 0.2])
def test_an_abort_gives_empty_outputs_and_the_next_run_works(name, limit):
    expected, _ = undisturbed(name)
    made, seen, limits = observed(name)
    limits.append(limit)
    assert_empty(made)
    assert len([value for value in seen if limit <= value < 1]) == 1, seen
    limits.clear()
    made.GetClientSideObject().SetAbortExecute(0)  # as for any filter, VTK leaves it set
    made.Threads = 2
    found = arrays_of(made)
    assert set(found) == set(expected)
    for key, values in found.items():
        assert np.array_equal(values, expected[key], equal_nan=True), key
