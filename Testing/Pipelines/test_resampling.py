"""The image that a grid is resampled to, beside closed forms."""

import numpy as np
import pytest
from awkward_inputs import grouped
from bridge import add_array, array, image, output, polydata, source
from checks import one_message
from paraview import simple
from scipy.spatial.transform import Rotation
from tidy_inputs import SIZE, tidy
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkCommonCore import vtkIdList

SLOPE = np.array([0.3, -0.7, 1.1])
# Seen from its centre, which lies outside it, the outline runs both ways.
BRACKET = np.array([[0, 0], [9, 0], [9, 8], [7, 8], [7, 2], [2, 2], [2, 8], [0, 8]], float)


def places(data):
    return np.array([data.GetPoint(i) for i in range(data.GetNumberOfPoints())])


def with_ramp(data):
    add_array(data.GetPointData(), "Ramp", places(data) @ SLOPE)
    add_array(data.GetCellData(), "Number", np.arange(data.GetNumberOfCells()))
    return data


def resampled(data, dimensions, **properties):
    made = simple.DimensionAwareRidges(
        source(data),
        Scalars=["POINTS", "Ramp"],
        SamplingDimensions=dimensions,
        ComputeClassification=1,
        **properties,
    )
    with one_message("Warning", "Nothing was found"):
        return output(made, 1)


def assert_ramp_where(depth, result):
    """The depth is positive inside. A sample just outside may go either way."""
    at = places(result)
    seen = array(result, "vtkGhostType") == 0
    assert seen[depth(at) >= 0].all()
    assert not seen[depth(at) < -0.01].any()
    assert seen.sum() > 100
    assert array(result, "Ramp")[seen] == pytest.approx(at[seen] @ SLOPE, abs=1e-9)


def cell_of(kind, points, ids):
    data = model.vtkUnstructuredGrid()
    data.SetPoints(polydata(points).GetPoints())
    listed = vtkIdList()
    for number in ids:
        listed.InsertNextId(number)
    data.Allocate(1)
    data.InsertNextCell(kind, listed)
    return with_ramp(data)


def in_bracket(at):
    return np.maximum(2 - at[:, 1], abs(at[:, 0] - 4.5) - 2.5)


def test_a_concave_polygon():
    polygon = cell_of(model.VTK_POLYGON, np.c_[BRACKET, np.zeros(8)], list(range(8)))
    assert_ramp_where(in_bracket, resampled(polygon, [37, 33, 1]))


def test_a_concave_polyhedron():
    points = np.r_[np.c_[BRACKET, np.zeros(8)], np.c_[BRACKET, np.full(8, 3)]]
    faces = [[*range(8)][::-1], [*range(8, 16)]]
    faces += [[i, (i + 1) % 8, (i + 1) % 8 + 8, i + 8] for i in range(8)]
    stream = [len(faces), *(number for face in faces for number in (len(face), *face))]
    polyhedron = cell_of(model.VTK_POLYHEDRON, points, stream)
    assert_ramp_where(in_bracket, resampled(polyhedron, [19, 17, 13]))


@pytest.mark.parametrize("start", range(4))
def test_a_dart(start):
    points = np.array([[0, 0, 0], [4, 6, 0], [8, 0, 0], [4, 8, 0]], float)
    dart = cell_of(model.VTK_QUAD, points, np.roll(range(4), start).tolist())

    def depth(at):
        rise = 4 - abs(at[:, 0] - 4)
        return np.minimum(at[:, 1] - 1.5 * rise, 2 * rise - at[:, 1])

    assert_ramp_where(depth, resampled(dart, [60, 60, 1]))


def test_a_turned_image_beside_a_mesh():
    turn, origin = Rotation.from_rotvec([0.3, 0.5, -0.2]).as_matrix(), np.array([14, 0, 0])
    scan = image(np.zeros((5, 6, 7)), [1, 2, 1.5], origin)
    scan.SetDirectionMatrix(turn.ravel())

    def depth(at):
        local = (at - origin) @ turn
        in_scan = np.minimum(local, [6, 10, 6] - local).min(axis=1)
        return np.maximum(in_scan, np.minimum(at, SIZE - at).min(axis=1))

    blocks = grouped(with_ramp(scan), with_ramp(tidy("grid")))
    assert_ramp_where(depth, resampled(blocks, [30, 20, 15]))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_sample_takes_the_cell_that_holds_it_and_on_a_face_the_last(threads):
    result = resampled(with_ramp(tidy("grid")), (2 * SIZE + 1).tolist(), Threads=threads)
    x, y, z = np.floor(places(result) + 1e-12).T
    assert np.array_equal(array(result, "Number"), x + SIZE[0] * (y + SIZE[1] * z))
