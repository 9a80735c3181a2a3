"""What holds for every filter: its field data, and what it does with bad input."""

import numpy as np
import pytest
import shapes
from bridge import array, field, image, output, points_of, polydata, source
from checks import LOG, assert_empty, assert_refused
from paraview import simple
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPolyData, vtkTable, vtkUnstructuredGrid

NAN, INF = float("nan"), float("inf")


def volume():
    return source(image(shapes.torus_in_shell(32)))


def surface():
    return source(polydata(*shapes.hills(6)))


def solid():
    held = simple.BoundaryCondition(simple.Box(), Axes=[1, 0, 0])
    return simple.BoundaryCondition(held, Type="Force", Side="X Max", Vector=[1e-3, 0, 0])


GOOD_INPUT = {
    "DimensionAwareRidges": volume,
    "MedialAxis": lambda: simple.Box(XLength=3, YLength=2),
    "HarmonicParameterization": surface,
    "BoundaryCondition": surface,
    "ElasticDeformation": solid,
    "EffectiveStiffness": lambda: source(image(1 - np.pad(np.ones((2, 2, 2)), 2))),
    "BoxIntersections": lambda: source(polydata(shapes.hills(6)[0])),
    "MeshIntersections": surface,
    "SkeletonTree": lambda: simple.ExtractEdges(surface()),
}
COMPUTING = [name for name in GOOD_INPUT if name != "BoundaryCondition"]
OF_IMAGES = ("DimensionAwareRidges", "EffectiveStiffness")

OUT_OF_RANGE = {
    "DimensionAwareRidges": {
        "Scale": [-1, NAN, 0.01, 1e9],
        "NumberOfScales": [0, 1000],
        "StrengthThresholds": [[0.5, 0.1], [-1, 1], [0, NAN]],
        "DimensionThresholds": [[0, 2]],
        "ValueRange": [[2, 1]],
        "MinimumLength": [-1],
        "MinimumArea": [INF],
        "Component": [1],
        "Threads": [-1, 10**6],
    },
    "MedialAxis": {"Pruning": [-1, NAN], "Resolution": [-1, 10**6], "MinimumVolume": [-1, NAN]},
    "HarmonicParameterization": {
        "Tolerance": [0, NAN, 2],
        "MaximumIterations": [0],
        "ChartPadding": [-1, NAN, 1],
        "MaximumStretch": [0.9, NAN, INF],
        "TextureSize": [0, 10**6],
        "CheckInterval": [0],
        "CheckIntervalRange": [[0, 5], [9, 5]],
    },
    "ElasticDeformation": {
        "YoungsModulus": [0, NAN],
        "PoissonRatio": [0.5, -1],
        "Density": [-1],
        "Gravity": [[0, NAN, 0]],
        "Resolution": [-1, 10**6],
        "DisplacementScale": [INF],
    },
    "EffectiveStiffness": {"YoungsModulus": [0], "PoissonRatio": [0.5], "Tolerance": [0, NAN]},
    "BoundaryCondition": {"Axes": [[0, 0, 0]]},
    "BoxIntersections": {"EdgeLength": [-1, NAN], "Padding": [-1], "MaximumPairs": [-1]},
    "MeshIntersections": {"MaximumPairs": [-1, NAN]},
    "SkeletonTree": {"Root": [[0, NAN, 0]], "Target": [[INF, 0, 0]], "MaximumGap": [-1, NAN]},
}


def make(name, data=None, **properties):
    return getattr(simple, name)(data or GOOD_INPUT[name](), **properties)


def contents(data):
    arrays = [data.GetPoints().GetData()] if data.IsA("vtkPointSet") else []
    for attributes in (data.GetPointData(), data.GetCellData(), data.GetFieldData()):
        arrays += [attributes.GetArray(i) for i in range(attributes.GetNumberOfArrays())]
    return [(each.GetName(), bytes(each)) for each in arrays]


@pytest.mark.parametrize("name", COMPUTING)
@pytest.mark.parametrize(
    ("backend", "ran", "threads"),
    [("Serial", "Serial", 1), ("SIMD", "SIMD", 1), ("Auto", "OpenMP", 3)],
)
def test_the_backend_is_reported(name, backend, ran, threads):
    result = output(make(name, Backend=backend, Threads=3))
    assert (field(result, "Backend"), field(result, "Threads")) == (ran, threads)
    assert field(result, "Seconds") > 0


@pytest.mark.parametrize("name", COMPUTING)
def test_cuda_is_refused_and_the_next_run_works(name):
    made = make(name, Backend="CUDA")
    assert_refused(made, "no CUDA backend|no usable CUDA device")
    made.Backend = "Auto"
    assert output(made).GetNumberOfPoints() > 0


@pytest.mark.parametrize("name", GOOD_INPUT)
def test_the_input_may_be_set_after_the_filter_is_made(name):
    given = GOOD_INPUT[name]()
    simple.SetActiveSource(None)
    early = getattr(simple, name)()
    LOG.take()  # ParaView complains of any filter that has no input
    early.Input = given
    np.testing.assert_array_equal(points_of(output(early)), points_of(output(make(name))))


@pytest.mark.parametrize("name", GOOD_INPUT)
def test_the_input_is_not_modified(name):
    given = GOOD_INPUT[name]()
    before = contents(output(given))
    assert output(make(name, given)).GetNumberOfPoints() > 0
    assert contents(output(given)) == before


@pytest.mark.parametrize("name", GOOD_INPUT)
@pytest.mark.parametrize("kind", [vtkPolyData, vtkImageData, vtkUnstructuredGrid])
def test_empty_input_gives_empty_output(name, kind):
    assert_empty(make(name, source(kind())))


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        (name, key, value)
        for name, keys in OUT_OF_RANGE.items()
        for key, values in keys.items()
        for value in values
    ],
)
def test_a_property_out_of_range_is_named(name, key, value):
    assert_refused(make(name, **{key: value}), key)


@pytest.mark.parametrize("name", [name for name in GOOD_INPUT if name != "BoxIntersections"])
def test_a_table_is_the_wrong_kind_of_data(name):
    table = vtkTable()
    table.AddColumn(output(volume()).GetPointData().GetScalars())
    assert_refused(make(name, source(table)), "vtkTable")


def test_other_wrong_kinds_of_data():
    assert_refused(make("DimensionAwareRidges", surface()), "needs an image")
    assert_refused(make("MeshIntersections", GOOD_INPUT["BoxIntersections"]()), "no faces")


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("DimensionAwareRidges", "Scalars"),
        ("MedialAxis", "Scalars"),
        ("ElasticDeformation", "Scalars"),
        ("EffectiveStiffness", "Scalars"),
        ("BoxIntersections", "EdgeLengthArray"),
        ("HarmonicParameterization", "BakeArray"),
        ("HarmonicParameterization", "SeamArray"),
        ("HarmonicParameterization", "PinArray"),
        ("MeshIntersections", "PartArray"),
    ],
)
def test_a_missing_array_is_named(name, key):
    given = volume() if key == "Scalars" else None
    assert_refused(make(name, given, **{key: ["POINTS", "no %s such"]}), f"'no %s such'.*{key}")


@pytest.mark.parametrize("name", [name for name in COMPUTING if name not in OF_IMAGES])
@pytest.mark.parametrize("value", [NAN, INF])
def test_a_bad_coordinate_is_named(name, value):
    data = vtkPolyData()
    data.DeepCopy(output(GOOD_INPUT[name]()))
    data.GetPoints().SetPoint(5, 0, value, 0)
    assert_refused(make(name, source(data)), "Point 5 has a coordinate")


@pytest.mark.parametrize("name", GOOD_INPUT)
def test_one_update_runs_the_filter_once(name):
    made, runs = make(name), []
    algorithm = made.GetClientSideObject()
    algorithm.AddObserver("StartEvent", lambda *_: runs.append(1))
    made.UpdatePipeline()
    for port in range(algorithm.GetNumberOfOutputPorts()):
        simple.PassArrays(simple.OutputPort(made, port)).UpdatePipeline()
    assert len(runs) == 1


@pytest.mark.parametrize("name", COMPUTING)
def test_an_abort_leaves_empty_outputs(name):
    made = make(name)
    algorithm = made.GetClientSideObject()
    algorithm.AddObserver(
        "ProgressEvent", lambda *_: algorithm.SetAbortExecute(algorithm.GetProgress() > 0)
    )
    assert_empty(made)


@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        ("BoundaryCondition", {"Center": [0, 0, 0], "Origin": [0, 0, 0], "Radius": 1, "Length": 1}),
        ("BoxIntersections", {"EdgeLength": 1, "Radius": 0.5}),
        ("BoxIntersections", {"EdgeLength": 0, "Radius": 0}),
        ("ElasticDeformation", {"Threshold": 0.5}),
        ("MedialAxis", {"Threshold": 0.5}),
        ("MedialAxis", {"Threshold": 0}),
    ],
)
def test_a_default_from_the_data_never_replaces_a_chosen_value(name, chosen):
    given = source(image(100 + shapes.torus_in_shell(8), origin=[5, 5, 5]))
    made, plain = make(name, given, **chosen), make(name, given)
    for key, value in chosen.items():
        assert np.array_equal(getattr(made, key), value)
        assert not np.array_equal(getattr(plain, key), value)


def test_a_state_file_reopens_with_the_same_result(tmp_path):
    held = simple.BoundaryCondition(simple.Box(), Side="Y Max")
    solved = simple.ElasticDeformation(
        held, Gravity=[0, 0, -0.01], Resolution=8, registrationName="solved"
    )
    expected = points_of(output(solved)), array(output(solved), "VonMises")
    simple.SaveState(str(tmp_path / "state.pvsm"))
    simple.ResetSession()
    simple.LoadState(str(tmp_path / "state.pvsm"))
    result = output(simple.FindSource("solved"))
    assert np.array_equal(points_of(result), expected[0])
    assert np.array_equal(array(result, "VonMises"), expected[1])


@pytest.mark.parametrize(
    ("name", "properties"),
    [
        ("BoxIntersections", {"Threads": 1}),
        ("BoundaryCondition", {"Region": "Array", "RegionArray": ["POINTS", "Value"]}),
    ],
)
def test_an_abort_comes_before_the_last_point_of_a_grid_is_read(name, properties):
    grid = output(simple.Transform(source(image(np.ones((50, 50, 50))))))
    grid.GetPoints().SetPoint(50**3 - 1, NAN, 0, 0)
    made = getattr(simple, name)(source(grid), **properties)
    algorithm = made.GetClientSideObject()
    algorithm.AddObserver(
        "ProgressEvent", lambda *_: algorithm.SetAbortExecute(algorithm.GetProgress() > 0)
    )
    assert_empty(made)


def test_one_sample_across_a_solid_grid_is_refused():
    made = simple.DimensionAwareRidges(
        simple.Tetrahedralize(volume()), SamplingDimensions=[9, 1, 9]
    )
    assert_refused(made, "SamplingDimensions is 1")
