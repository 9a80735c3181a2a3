"""Motions under loads that follow the input's time, against closed forms."""

import numpy as np
import pytest
from bridge import array, field, polydata, source
from checks import LOG, one_message
from histories import KINDS, bar, loaded, moving, write_series
from paraview import simple
from pieces import positions
from solid_meshes import block

DRIVES = [
    *((kind, drive) for kind in KINDS for drive in ("Traction", "Pressure", "Displacement")),
    ("scan", "CELLS"),
    ("mesh", "CELLS"),
    ("mesh", "POINTS"),
]


def at(proxy, time):
    proxy.UpdatePipeline(time)
    return proxy.GetClientSideObject().GetOutputDataObject(0)


def tip(result, axis=0):
    return array(result, "Displacement")[positions(result)[:, 0] > 3.999, axis].mean()


def assert_only_peaks_are_told():
    assert [text for text in LOG.take() if "MaximumVonMises lies" not in text] == []


def along(values, times, axis=0):
    return lambda time, _: np.interp(time, times, values) * np.eye(3)[axis]


@pytest.fixture
def series(tmp_path_factory):
    def read(shape, times, load):
        folder = tmp_path_factory.mktemp("series")
        name = write_series(folder, times, lambda time: loaded(shape, load, time))
        return simple.PVDReader(FileName=name)

    return read


@pytest.mark.parametrize(("kind", "drive"), DRIVES)
def test_slow_loads_are_linear_between_the_steps_and_held_outside(series, kind, drive):
    times, values = [0.5, 1, 2.25, 3], [1e-3, 0, 4e-3, -2e-3]
    given = series(bar(kind), times, along(values, times))
    # Linear elements are exact at the nodes, with a lumped weight too.
    options = {
        "Density": 1e-8,
        "TimeStep": 0.1,
        "NumberOfTimeSteps": 40,
        "ElementOrder": "As Input",
    }
    solved = moving(given, kind, drive, **options)
    stretch = {"Traction": 4, "Pressure": -4, "Displacement": 1}.get(drive, 4**2 / 2)
    for time in (0.2, 0.7, 1, 1.6, 2.3, 3, 4, 1.1):
        value, result = np.interp(time, times, values), at(solved, time)
        assert tip(result) == pytest.approx(stretch * value, abs=4e-6 * abs(stretch))
        assert field(result, "Converged") == 1
        if drive == "Traction":
            assert array(result, "Reactions")[:, 0] == pytest.approx([-value, value], abs=4e-6)
    assert_only_peaks_are_told()


@pytest.mark.parametrize("drive", ["Traction", "Displacement"])
def test_newmark_follows_a_harmonic_load_on_one_mass(series, drive):
    """Half of one element's mass on its spring, with a load on the mass or a shaken support."""
    stiffness, mass, rate, times = 1 / 4, 2, 0.6, np.arange(201) / 5
    shape = block("hexahedron 8", (1, 1, 1), (4, 1, 1)).grid()
    given = series(shape, times, lambda time, _: [1e-3 * np.sin(rate * time), 0, 0])
    options = {"Integrator": "Newmark", "TimeStep": 0.1, "NumberOfTimeSteps": 400}
    options |= {"ElementOrder": "As Input", "Analysis": "Dynamic", "PoissonRatio": 0}
    if drive == "Traction":
        solved, static = moving(given, "mesh", drive, **options), 1e-3 / stiffness
    else:
        shaken = simple.BoundaryCondition(given, Type=drive, ValueArray=["POINTS", "Load"])
        solved, static = simple.ElasticDeformation(shaken, DisplacementScale=0, **options), 1e-3
    own, checked = np.sqrt(stiffness / mass), np.arange(1, 41)
    swing = np.sin(rate * checked) - rate / own * np.sin(own * checked)
    expected = static / (1 - (rate / own) ** 2) * swing
    found = [tip(at(solved, time)) for time in checked]
    # Loads that are half a step early would be off by 3 %.
    assert found == pytest.approx(expected, abs=4e-3 * abs(expected).max())


@pytest.mark.parametrize(
    ("kind", "drive", "model"),
    [
        ("scan", "Traction", "Corotational"),
        ("mesh", "Displacement", "Corotational"),
        ("mesh", "CELLS", "Linear"),
        ("surface", "Traction", "Linear"),
        ("surface", "Displacement", "Linear"),
    ],
)
def test_frames_are_the_same_in_any_order(series, kind, drive, model):
    times = [0, 7, 30, 45]
    given = series(bar(kind), times, along([0, 1e-4, -2e-4, 0], times, 2))
    options = {"Model": model, "Integrator": "Newmark", "TimeStep": 5, "NumberOfTimeSteps": 12}

    def state(proxy, frame):
        result = at(proxy, 5 * frame)
        names = ("Displacement", "VonMises", "Reactions", "Iterations", "DegreesOfFreedom")
        return np.concatenate([array(result, name).ravel() for name in names]), len(LOG.take())

    played = moving(given, kind, drive, **options)
    frames = [state(played, frame) for frame in range(13)]
    assert len({values[-1] for values, _ in frames}) == 1
    assert field(at(played, 60), "KineticEnergy") > 0
    for proxy in (played, moving(given, kind, drive, **options)):
        for frame in (7, 12, 2, 0, 9, 1, 6):
            values, warnings = state(proxy, frame)
            assert np.array_equal(values, frames[frame][0])
            assert warnings == frames[frame][1]


def test_finite_cells_suit_each_of_the_later_loads(series):
    """A block is unloaded at first, then dented near one end, and then less so near the other."""

    def denting(time, places):
        x = places[:, 0]
        return np.outer([0 * x, 3.5 - x, 0.2 * (x - 0.5)][min(time, 2)], [0, 0, -1e-4])

    end = simple.BoundaryCondition(series(bar("surface"), range(20), denting), Side="Z Min")
    for x in (0.5, 3.5):
        spot = {"Region": "Sphere", "Center": [x, 0.5, 1], "Radius": 0.1}
        end = simple.BoundaryCondition(end, Type="Traction", ValueArray=["POINTS", "Load"], **spot)
    static, slow = (
        simple.ElasticDeformation(end, Analysis=name, Density=1e-10, TimeStep=0.5)
        for name in ("Static", "Dynamic")
    )
    for time in (1, 2):
        found, expected = (field(at(proxy, time), "StrainEnergy") for proxy in (slow, static))
        assert found == pytest.approx(expected, rel=0.03, abs=0)
    assert_only_peaks_are_told()


def test_blocks_have_their_own_loads(series):
    halves = [block("hexahedron 8", (4, 1, 1), (2, 1, 1)) for _ in range(2)]
    halves[1].points[:, 0] += 2
    readers = [series(half.grid(), [0, 2], along([0, 2e-3], [0, 2])) for half in halves]
    solved = moving(simple.GroupDatasets(Input=readers), "mesh", "Traction", Density=1e-8)
    assert tip(at(solved, 0.5).GetBlock(1)) == pytest.approx(2e-3, rel=1e-4)


def test_a_motion_goes_on_after_it_was_stopped_while_reading(series):
    times = np.arange(6)
    given = series(bar("mesh"), times, along(times / 1000, times))
    solved = moving(given, "mesh", "Traction", Density=1e-8, TimeStep=1)
    algorithm, upstream = solved.GetClientSideObject(), solved.Input.GetClientSideObject()
    runs = count_runs(solved.Input)
    watch = upstream.AddObserver(
        "EndEvent", lambda *_: len(runs) == 3 and algorithm.SetAbortExecuteAndUpdateTime()
    )
    algorithm.UpdateTimeStep(4)
    assert len(runs) == 3
    assert algorithm.GetOutputInformation(0).Get(algorithm.ABORTED()) == 1
    upstream.RemoveObserver(watch)
    algorithm.SetAbortExecute(0)
    assert tip(at(solved, 4)) == pytest.approx(16e-3, rel=1e-4)


def count_runs(proxy):
    runs = []
    proxy.GetClientSideObject().AddObserver("EndEvent", lambda *_: runs.append(1))
    return runs


def test_the_input_is_read_once_and_again_when_it_changes(series):
    times = np.arange(40) / 4
    scaled = simple.Calculator(
        series(bar("mesh"), times, lambda time, _: [0, 0, time]),
        ResultArrayName="Load",
        Function="Load_Z * iHat / 1000",
    )
    solved = moving(scaled, "mesh", "Traction", Density=1e-8, TimeStep=1, NumberOfTimeSteps=5)
    runs = count_runs(solved.Input)
    at(solved, 1)
    assert len(runs) <= 6 + 1
    runs.clear()
    for time in (2, 5, 3):
        solved.ComputeElements = time % 2
        assert tip(at(solved, time)) == pytest.approx(4e-3 * time, rel=1e-4)
        assert field(at(solved, time), "ReusedSetUp") == 1
    assert not runs
    scaled.Function = "Load_Z * iHat / 500"
    assert tip(at(solved, 3)) == pytest.approx(8e-3 * 3, rel=1e-4)
    solved.NumberOfTimeSteps = 9
    assert tip(at(solved, 9)) == pytest.approx(8e-3 * 9, rel=1e-4)
    solved.Analysis = "Static"
    assert tip(at(solved, 2)) == pytest.approx(8e-3 * 2, rel=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_arrays_that_do_not_change_act_as_those_of_an_input_without_times(series, kind):
    load = along([1e-3], [0])
    steady, timed = (
        array(at(moving(given, kind, "Traction", TimeStep=1, Integrator="Newmark"), 3), "Stress")
        for given in (source(loaded(bar(kind), load, 0)), series(bar(kind), [0, 1, 2], load))
    )
    assert np.array_equal(steady, timed)


def test_a_source_without_steps_is_asked_for_each_frame():
    given = simple.ProgrammableSource(OutputDataSetType="vtkImageData")
    given.ScriptRequestInformation = """keys = self.GetExecutive()
self.GetOutputInformation(0).Set(keys.WHOLE_EXTENT(), 0, 4, 0, 1, 0, 1)
self.GetOutputInformation(0).Set(keys.TIME_RANGE(), [0., 3.], 2)"""
    given.Script = """import numpy
now = self.GetOutputInformation(0).Get(self.GetExecutive().UPDATE_TIME_STEP()) or 0
output.SetExtent(0, 4, 0, 1, 0, 1)
output.CellData.append(numpy.ones(4), 'Value')
output.PointData.append(numpy.tile([1e-3 * now**2, 0., 0.], (20, 1)), 'Load')"""
    solved = moving(given, "scan", "Traction", Density=1e-8, TimeStep=0.5, NumberOfTimeSteps=8)
    for time in (0.5, 2, 4):
        assert tip(at(solved, time)) == pytest.approx(4e-3 * min(time, 3) ** 2, rel=1e-4)


def test_the_solid_is_that_of_the_first_step(tmp_path):
    def make(time):
        shape = block("hexahedron 8", (4, 1, 1), (4 + time, 1, 1)).grid()
        return loaded(shape, along([0, 2e-3], [0, 2]), time)

    given = simple.PVDReader(FileName=write_series(tmp_path, [0, 2], make))
    result = at(moving(given, "mesh", "Traction", Density=1e-8, TimeStep=0.5), 1)
    assert field(result, "SolidVolume") == pytest.approx(4)
    assert tip(result) == pytest.approx(4e-3, rel=1e-4)


def test_other_points_are_refused_only_with_load_arrays_and_the_remedy_works(tmp_path):
    def make(time):
        shape = block("hexahedron 8", (4 + time, 1, 1), (4, 1, 1)).grid()
        return loaded(shape, along([0, 2e-3], [0, 2]), time)

    given = simple.PVDReader(FileName=write_series(tmp_path, [0, 2], make))
    with one_message("ERROR", "other points or cells .* Force Time.* at time 2"):
        assert at(moving(given, "mesh", "Traction"), 0.1).GetNumberOfPoints() == 0
    fallen = simple.ElasticDeformation(given, Analysis="Dynamic", Gravity=[1, 0, 0], TimeStep=1)
    assert at(fallen, 2).GetNumberOfCells() == 4
    held = simple.ForceTime(given, ForcedTime=0)
    resampled = simple.ResampleWithDataset(SourceDataArrays=given, DestinationMesh=held)
    solved = moving(resampled, "mesh", "Traction", Density=1e-8, TimeStep=0.5)
    assert tip(at(solved, 1)) == pytest.approx(4e-3, rel=1e-4)


def test_an_empty_step_is_refused_with_its_time(tmp_path):
    full = loaded(bar("surface"), along([1e-3], [0]), 0)
    empty = polydata(np.zeros((0, 3)))
    name = write_series(tmp_path, [0, 1], lambda time: empty if time else full)
    with one_message("ERROR", "is empty.* at time 1"):
        at(moving(simple.PVDReader(FileName=name), "surface", "Traction"), 0)


@pytest.mark.parametrize(
    ("kind", "drive"), [("scan", "CELLS"), ("mesh", "Displacement"), ("surface", "Traction")]
)
def test_memory_does_not_grow_from_frame_to_frame(series, kind, drive):
    given = series(bar(kind), [0, 1], along([0, 1e-3], [0, 1]))
    solved = moving(given, kind, drive, Integrator="Newmark", TimeStep=0.1)
    peaks = [field(at(solved, time), "PeakBytes") for time in (0.9, 0.3) * 4]
    assert peaks[-1] == peaks[3]
    assert_only_peaks_are_told()


@pytest.mark.parametrize(("kind", "drive"), [("scan", "CELLS"), ("surface", "Traction")])
def test_a_bad_value_is_refused_with_its_time(series, kind, drive):
    given = series(bar(kind), [0, 1, 2], lambda time, _: [np.nan if time == 2 else 1e-3, 0, 0])
    with one_message("ERROR", r"NaN .* This is at time 2\."):
        at(moving(given, kind, drive, TimeStep=1), 1)
