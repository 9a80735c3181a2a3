"""Under ever wider caps on memory, a filter refuses until it gives its result. It never aborts."""

import ctypes
import resource
from contextlib import contextmanager

import numpy as np
import pytest
import shapes
from bridge import field, image, output, polydata, source
from checks import LOG, assert_refused, memory_status
from paraview import simple


@contextmanager
def spare(megabytes):
    before = resource.getrlimit(resource.RLIMIT_AS)
    cap = memory_status("VmSize") + int(megabytes * 1e6)
    resource.setrlimit(resource.RLIMIT_AS, (cap, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def ready(proxy):
    proxy.UpdatePipeline()
    return proxy


def lattice(*size):
    return ready(source(image(np.ones(size, np.float32))))


def tetrahedra(size):
    return ready(simple.Tetrahedralize(lattice(size, size, size)))


def hills():
    return source(polydata(*shapes.hills(200)))


def sagging(solid, **properties):
    held = ready(simple.BoundaryCondition(solid))
    return simple.ElasticDeformation(held, Gravity=[0, 0, -1e-9], Threshold=0.5, **properties)


CASES = {
    "cells of an image": lambda: simple.BoxIntersections(lattice(120, 120, 120), ListPairs=0),
    "points of an image": lambda: simple.BoxIntersections(
        lattice(150, 150, 150), Boxes="Cubes at Points", EdgeLength=0.5
    ),
    "faces of a flat image": lambda: simple.MeshIntersections(lattice(1, 800, 800)),
    "faces of tetrahedra": lambda: simple.MeshIntersections(tetrahedra(50)),
    "map of a slab": lambda: simple.HarmonicParameterization(lattice(2, 250, 250)),
    "map of blocks": lambda: simple.HarmonicParameterization(
        ready(simple.GroupDatasets(Input=[hills(), simple.Transform(hills())]))
    ),
    "marked points": lambda: simple.BoundaryCondition(
        lattice(150, 150, 150), Region="Array", RegionArray=["POINTS", "Value"]
    ),
    "selected cells": lambda: simple.BoundaryCondition(
        lattice(200, 200, 200),
        Region="Selection",
        Selection=simple.IDSelectionSource(FieldType="CELL", IDs=[0, 5]),
    ),
    "resampled tetrahedra": lambda: simple.DimensionAwareRidges(
        ready(simple.Tetrahedralize(source(image(shapes.torus_in_shell(16))))),
        SamplingDimensions=[110] * 3,
    ),
    "solid of blocks": lambda: sagging(ready(simple.GroupDatasets(Input=[tetrahedra(36)]))),
}


def first_result(made):
    """Also the number of refusals before it."""
    if "Threads" in made.ListProperties():
        made.Threads = 2
    for refusals in range(16):
        made.GetClientSideObject().Modified()
        with spare(12 * 1.5**refusals):
            made.GetClientSideObject().Update()
        result, messages = made.GetClientSideObject().GetOutputDataObject(0), LOG.take()
        if result.GetNumberOfPoints() > 0:
            return result, refusals
        assert len(messages) == 1, messages
        assert "memory" in messages[0]
    pytest.fail("It was always refused.")


@pytest.mark.parametrize("case", CASES)
def test_work_is_refused_until_it_fits(case):
    assert first_result(CASES[case]())[1] > 0


def test_the_direct_solver_is_refused_until_it_fits():
    made = sagging(tetrahedra(10), Solver="Direct")
    with spare(100):
        assert_refused(made, "GB .*Solver|no direct solver")


def test_more_threads_than_can_start_are_refused():
    made = simple.BoxIntersections(lattice(4, 4, 4), Threads=1024)
    with spare(500):
        assert_refused(made, "Threads is 1024.*Lower Threads")
        made.Threads = 4
        assert field(output(made), "Threads") == 4


def test_the_default_takes_fewer_threads_where_not_all_can_start():
    openmp = ctypes.CDLL("libgomp.so.1")
    before = openmp.omp_get_max_threads()
    made = simple.BoxIntersections(lattice(4, 4, 4))
    openmp.omp_set_num_threads(1024)
    try:
        with spare(500):
            assert 1 < field(output(made), "Threads") < 1024
    finally:
        openmp.omp_set_num_threads(before)
