"""Filters that run many times, and side by side."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from answers import FILTERS
from awkward_inputs import Case
from checks import memory_status
from tidy_inputs import tidy

SUBJECTS = [(name, form) for name, (_, _, forms) in FILTERS.items() for form in forms]


class MallocInfo(ctypes.Structure):
    _fields_ = [
        ("before", ctypes.c_size_t * 7),
        ("used", ctypes.c_size_t),
        ("after", ctypes.c_size_t * 2),
    ]


MALLOC_INFO = ctypes.CFUNCTYPE(MallocInfo)(("mallinfo2", ctypes.CDLL(None)))


def contents(array):
    if array.IsNumeric():
        return bytes(array)
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())]


class Repeated:
    """A filter, run from its source on without ParaView's observers or Python's lock."""

    def __init__(self, name, form, threads=2):
        self.data = tidy(form)
        made = FILTERS[name][0](Case(self.data), form)
        if name != "BoundaryCondition":
            made.Threads = threads
        self.algorithm = made.GetClientSideObject()
        # They write to VTK's timer log, which is not safe from two threads.
        stage = self.algorithm
        while stage:
            stage.RemoveAllObservers()
            stage = stage.GetInputAlgorithm() if stage.GetNumberOfInputPorts() else None
        plugin = ctypes.CDLL(os.path.join(os.environ["PV_PLUGIN_PATH"], "Arete.so"))
        self.update = plugin["_ZN12vtkAlgorithm6UpdateEv"]
        self.address = ctypes.c_void_p(int(self.algorithm.__this__.split("_")[1], 16))

    def run(self):
        before = self.algorithm.GetOutputDataObject(0).GetUpdateTime()
        self.data.Modified()
        self.update(self.address)
        assert self.algorithm.GetOutputDataObject(0).GetUpdateTime() > before

    def result(self):
        self.run()
        arrays = []
        for port in range(self.algorithm.GetNumberOfOutputPorts()):
            data = self.algorithm.GetOutputDataObject(port)
            if data.IsA("vtkPointSet") and data.GetPoints():
                arrays.append(data.GetPoints().GetData())
            for kind in (data.POINT, data.CELL, data.ROW):
                if attributes := data.GetAttributes(kind):
                    arrays += map(
                        attributes.GetAbstractArray, range(attributes.GetNumberOfArrays())
                    )
        return [contents(each) for each in arrays]


@pytest.mark.parametrize("name", FILTERS)
def test_a_thousand_runs_grow_no_memory(name):
    quickest = next(form for form in ("sheet", "surface", "scan") if form in FILTERS[name][2])
    repeated = Repeated(name, quickest, threads=1)
    for _ in range(50):
        repeated.run()
    heap, mapped = MALLOC_INFO().used, memory_status("VmData")
    for _ in range(1000):
        repeated.run()
    # The smallest block that a run could leak takes 32 bytes.
    assert MALLOC_INFO().used - heap < 1000 * 16
    assert memory_status("VmData") - mapped < 4e6


def results(repeated, start):
    start.wait()
    return [repeated.result() for _ in range(3)]


@pytest.mark.parametrize("step", [0, 5])
@pytest.mark.parametrize("index", range(len(SUBJECTS)))
def test_two_filters_at_once_give_what_each_gives_alone(index, step):
    pair = [Repeated(*SUBJECTS[index - each]) for each in (0, step)]
    alone = [each.result() for each in pair]
    assert all(any(result) for result in alone)
    with ThreadPoolExecutor(2) as threads:
        together = list(threads.map(results, pair, [Barrier(2)] * 2))
    assert together == [[result] * 3 for result in alone]
