"""Tables, spheres and assemblies on which a wrong answer would pass unnoticed."""

import numpy as np
import pytest
from bridge import add_array, array, field, output, points_of, polydata, source, triangles_of
from checks import assert_refused, warned
from paraview import simple
from scipy.spatial.transform import Rotation
from vtkmodules.vtkCommonDataModel import vtkPartitionedDataSet, vtkPartitionedDataSetCollection


def count(found):
    return field(output(found), "NumberOfPairs")


@pytest.fixture
def csv(tmp_path):
    def read(text, **reader):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text(text)
        return simple.CSVReader(FileName=[str(path)], **reader)

    return read


def test_open_spheres_that_overlap_by_less_than_their_coordinates_resolve():
    lattice = source(polydata(1e9 + np.indices((10, 10, 10)).reshape(3, -1).T))
    for radius, pairs in ((0.5, 0), (0.50000001, 3 * 9 * 10 * 10)):
        assert (
            count(
                simple.BoxIntersections(
                    lattice, Boxes="Spheres at Points", Radius=radius, Touching=0
                )
            )
            == pairs
        )


def test_two_tables_match_their_axes_by_name(csv):
    first = csv("xmin,xmax,ymin,ymax\n1,2,5,6\n")
    assert count(simple.BoxIntersections(first, Other=csv("ymin,ymax,xmin,xmax\n5,6,1,2\n"))) == 1
    warned(
        simple.BoxIntersections(first, Other=csv("umin,umax,vmin,vmax\n1,2,5,6\n")),
        "compared with 'umin'",
    )


@pytest.mark.parametrize(
    "header", ["terminal,xmin,xmax", "id,min_minutes,max_minutes", "id,t_min (min),t_max (min)"]
)
def test_other_words_with_min_do_not_disturb_the_guess(csv, header):
    assert count(simple.BoxIntersections(csv(header + "\n1,1,3\n2,2,4\n3,5,6\n"))) == 1


def test_a_maximum_without_its_minimum_is_refused(csv):
    assert_refused(
        simple.BoxIntersections(csv("xmin,xmax,ymn,ymax\n1,2,3,4\n")), "'ymax' has no partner"
    )


def test_infinite_bounds_as_text(csv):
    table = csv("xmin,xmax\n-inf,1\n0,Infinity\n5,6\n", DetectNumericColumns=0)
    assert count(simple.BoxIntersections(table)) == 2


def test_an_array_of_sizes_is_meant_for_the_points_of_a_mesh():
    mesh = polydata(np.eye(3), [[0, 1, 2]])
    add_array(mesh.GetPointData(), "r", np.array([1, 0.5, 0.1]))
    assert count(simple.BoxIntersections(source(mesh), RadiusArray=["POINTS", "r"])) == 1


def test_lines_of_nearly_coplanar_triangles_lie_in_both():
    flat = np.array(
        [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.3, -0.2, 0], [1.1, 0.6, 0], [-0.2, 0.5, 0]]
    )
    checked = 0
    for turn in Rotation.random(30, random_state=1):
        found = simple.MeshIntersections(source(polydata(turn.apply(flat), [[0, 1, 2], [3, 4, 5]])))
        if not output(found, 2).GetNumberOfPoints():
            continue
        ends = turn.inv().apply(points_of(output(found, 2)))
        checked += len(ends)
        for corners in flat.reshape(2, 3, 3):
            shares = np.linalg.solve(
                corners.T + np.array([[0], [0], [1]]), ends.T + np.array([[0], [0], [1]])
            )
            assert shares.min() > -1e-12
    assert checked > 20


@pytest.mark.parametrize("nested", [False, True])
def test_the_partitions_of_one_object_are_one_part(nested):
    sphere, whole = output(simple.Sphere()), vtkPartitionedDataSet()
    for index, half in enumerate(np.array_split(triangles_of(sphere), 2)):
        whole.SetPartition(index, polydata(points_of(sphere), half))
    collection = vtkPartitionedDataSetCollection()
    collection.SetPartitionedDataSet(0, whole)
    assert count(simple.MeshIntersections(source(collection if nested else whole))) == 0


def test_a_header_without_rows_has_no_pairs(csv):
    found = simple.BoxIntersections(csv("xmin,xmax\n"))
    assert count(found) == 0
    assert (
        array(output(found), "IntersectionCount").size == array(output(found, 1), "First").size == 0
    )
    assert count(simple.BoxIntersections(csv("xmin,xmax\n1,2\n"), Other=csv("xmin,xmax\n"))) == 0


def test_columns_with_the_same_name_must_be_chosen(csv):
    table = csv("xmin,xmax,XMIN,XMAX,id,ID\n1,2,5,6,0,0\n1,2,7,8,0,0\n")
    assert_refused(simple.BoxIntersections(table), "Several columns are named like 'XMIN'")
    assert (
        count(simple.BoxIntersections(table, MinimumColumns=["XMIN"], MaximumColumns=["XMAX"])) == 0
    )
    assert count(simple.BoxIntersections(csv("xmin,xmax,id,ID\n1,2,0,0\n1,2,0,0\n"))) == 1


def test_a_radius_alone_asks_for_spheres():
    cloud = source(polydata(7.0 * np.eye(3)))
    assert [count(simple.BoxIntersections(cloud, Radius=radius)) for radius in (4.9, 5)] == [0, 3]
    assert count(simple.BoxIntersections(cloud)) == 0
    assert count(simple.BoxIntersections(cloud, EdgeLength=8)) == 3
