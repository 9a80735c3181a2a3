"""Arete shares the user's process."""

import multiprocessing
import time

import numpy as np
import pytest
from bars import pulled
from bridge import field, output
from checks import LOG
from paraview import simple
from solid_meshes import block
from stock_answers import FILTERS
from vtkmodules.vtkCommonCore import vtkSMPTools

# A child may wait forever for a lock that one of TBB's threads held in ParaView's own filters.
vtkSMPTools.SetBackend("Sequential")


def answer(name):
    make, read = FILTERS[name]
    ball = simple.Calculator(simple.Wavelet(), Function="100 * (abs(coordsY) + abs(coordsZ) < 4)")
    made = make(ball)
    if "Threads" in made.ListProperties():
        made.Threads = 3
    found = np.array(read(made), float)
    assert all("no stiffness against" in each for each in LOG.take())  # as a rod has none across it
    return found


@pytest.mark.parametrize("name", FILTERS)
def test_a_forked_child_runs_a_filter_after_its_parent_has(name):
    expected = answer(name)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for found in pool.map_async(answer, [name] * 2).get(timeout=120):
            assert np.array_equal(found, expected)
    assert np.array_equal(answer(name), expected)


def test_the_direct_solver_keeps_to_one_thread_if_told_to():
    given = block("hexahedron 8", [16] * 3, [1] * 3).source()
    solved = pulled(given, Solver="Direct", Threads=1)
    time.sleep(0.5)  # the BLAS spins for a while after it has been loaded
    own, total = time.thread_time(), time.process_time()
    assert field(output(solved), "Threads") == 1
    own, total = time.thread_time() - own, time.process_time() - total
    assert total - own < 0.1 * own
