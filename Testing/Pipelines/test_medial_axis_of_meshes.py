"""MedialAxis on surfaces with default settings: thin parts, tilts, facets and open ends."""

import numpy as np
import pytest
from bridge import array, image, lines_of, output, points_of, polydata, source, triangles_of
from checks import assert_refused, real, warned
from paraview import simple
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from shapes import coordinates, distance_to_polyline
from skeletons import Skeleton

TILTS = [(0, 0, 0), (0, 0, 3), (0, 0, 30), (0, 0, 45), (20, 35, 50), (5, 10, 80), (45, 35.26, 0)]


def turned(given, tilt, shift=(0, 0, 0)):
    made = simple.Transform(given)
    made.Transform.Rotate, made.Transform.Translate = tilt, shift
    return made


def rod(radius, length, **properties):
    return simple.Cylinder(Radius=radius, Height=length, **{"Resolution": 32, **properties})


def tube(curve, radius, **properties):
    line = simple.PolyLineSource(Points=np.ravel(curve))
    return simple.Tube(line, Radius=radius, NumberofSides=24, **properties)


def axis_of(*parts, **properties):
    return Skeleton(simple.MedialAxis(simple.AppendGeometry(Input=list(parts)), **properties))


def free_ends(found):
    return found.points[found["Degree"] == 1]


@pytest.mark.parametrize("tilt", TILTS)
@pytest.mark.parametrize("length", [8, 60, 400, 3000])
def test_a_wire_is_one_curve(length, tilt):
    """The longest one's bounds hold up to 10^11 samples."""
    found = axis_of(turned(rod(1, length), tilt))
    assert found.counts == (1, 1, 0)
    assert found.column("Length") == pytest.approx(length - 2, rel=0.03)
    assert found.column("MeanRadius") == pytest.approx(1, rel=0.08)


@pytest.mark.parametrize("tilt", TILTS)
@pytest.mark.parametrize(("length", "width"), [(3, 1), (8, 1), (8, 1.5), (12, 2), (300, 1)])
def test_the_edges_of_a_bar_grow_no_branches(length, width, tilt):
    found = axis_of(turned(simple.Box(XLength=length, YLength=width), tilt))
    assert found.counts == (1, 1, 0)
    assert found.column("Length") == pytest.approx(length - 1, rel=0.07)
    assert found.column("MeanRadius") == pytest.approx(0.5, rel=0.08)


@pytest.mark.parametrize("tilt", TILTS)
@pytest.mark.parametrize("thickness", [1.5, 4])
def test_a_disc_is_one_sheet(thickness, tilt):
    found = axis_of(turned(rod(25, thickness, Resolution=64), tilt))
    assert found.counts == (1, 0, 1)
    assert found.column("Area") == pytest.approx(np.pi * (25 - thickness / 2) ** 2, rel=0.05)


@pytest.mark.parametrize("tilt", TILTS)
@pytest.mark.parametrize("radius", [2.2, 4])
@pytest.mark.parametrize("kind", ["cubes", "contour"])
def test_the_steps_of_a_voxelized_rod_grow_no_branches(kind, radius, tilt):
    places = np.stack(np.broadcast_arrays(*coordinates([61] * 3)), -1)
    x, y, z = np.moveaxis(places @ Rotation.from_euler("xyz", tilt, True).as_matrix(), -1, 0)
    scan = source(
        image(1.0 * ((np.hypot(y, z) < radius) & (abs(x) < 24)), on_cells=kind == "cubes")
    )
    if kind == "cubes":
        mesh = simple.Threshold(scan, LowerThreshold=0.5, UpperThreshold=2)
    else:
        mesh = simple.Contour(scan, Isosurfaces=[0.5])
    found = Skeleton(simple.MedialAxis(mesh))
    assert found.counts == (1, 1, 0)
    assert found.column("Length") == pytest.approx(48 - 2 * radius, rel=0.08)


def test_a_soma_with_thin_dendrites_is_one_tree():
    tips = 300 * np.array([[1, 0.2, 0.3], [-0.5, 0.8, 0.1], [0.1, -0.6, 0.9], [-0.4, -0.3, -1]])
    soma = simple.Sphere(Radius=8, ThetaResolution=32, PhiResolution=32)
    found = axis_of(soma, *(tube([tip / 300, tip], 0.5) for tip in tips))
    assert (found.components, found.sheets, len(free_ends(found))) == (1, 0, 4)
    assert cKDTree(free_ends(found)).query(tips)[0].max() < 1
    assert np.median(found["Radius"]) == pytest.approx(0.5, rel=0.1)
    assert found["Radius"].max() == pytest.approx(8, rel=0.05)


def test_a_thread_that_no_grid_affords_still_joins_two_balls():
    balls = [simple.Sphere(Radius=10, Center=[at] * 3) for at in (0, 40)]
    parts = simple.AppendGeometry(Input=[*balls, tube([[0] * 3, [40] * 3], 0.01)])
    made = simple.MedialAxis(parts, Dimension="Curves")
    warned(made, "thickened to stay in one piece")
    assert Skeleton(made).counts == (1, 1, 0)


def test_a_thin_flat_strip_is_one_curve():
    strip = simple.Plane(Origin=[0, 0, 0], Point1=[400, 300, 0], Point2=[-1.2, 1.6, 0])
    found = Skeleton(simple.MedialAxis(strip))
    assert found.counts == (1, 1, 0)
    assert found.column("Length") == pytest.approx(498, rel=0.02)
    assert found.column("MeanRadius") == pytest.approx(1, rel=0.1)


def test_flat_strips_with_and_without_area():
    strips = simple.TriangleStrips(
        simple.Triangulate(simple.Plane(Point1=[9.5, -0.5, 0], XResolution=5))
    )
    flattened = tube([[-0.5, -0.5, 0], [4, -0.5, 0], [9, -0.5, 0]], 0)
    assert axis_of(strips, flattened).column("Length") == pytest.approx([9], rel=0.03)


def test_a_given_resolution_is_the_samples_along_the_longest_side():
    made = simple.MedialAxis(simple.Box(XLength=4), Resolution=40, ComputeClassification=1)
    assert output(made, 1).GetDimensions() == (40, 10, 10)
    assert np.median(array(output(made, 1), "LocalThickness")) == pytest.approx(1, rel=0.05)
    assert_refused(simple.MedialAxis(simple.Box(XLength=400), Resolution=40), "Resolution to 0")


@pytest.mark.parametrize("tilt", TILTS)
@pytest.mark.parametrize("length", [3, 10, 100])
def test_the_axis_of_a_pipe_runs_from_opening_to_opening(length, tilt):
    found = axis_of(turned(rod(1, length, Capping=0), tilt))
    assert found.counts == (1, 1, 0)
    assert np.linalg.norm(free_ends(found), axis=1) == pytest.approx(length / 2, rel=1e-4)
    assert found.column("Length") == pytest.approx(length, rel=0.02)
    assert found.column("MeanRadius") == pytest.approx(1, rel=0.08)


@pytest.mark.parametrize("angle", [20, 45, 55, 60, 70])
def test_an_oblique_cut_ends_the_axis_at_its_centre(angle):
    cut = simple.Clip(rod(1, 20, Capping=0))
    cut.ClipType.Origin = [0, 5, 0]
    cut.ClipType.Normal = [np.sin(np.radians(angle)), np.cos(np.radians(angle)), 0]
    found = Skeleton(simple.MedialAxis(cut))
    assert found.counts == (1, 1, 0)
    assert np.sort(free_ends(found)[:, 1]) == pytest.approx([-10, 5], abs=0.01)
    assert found.column("Length") == pytest.approx(15, rel=0.02)


def test_an_opening_within_another_vessel_is_no_end():
    trunk, side = np.array([[-10.0, 0, 0], [10, 0, 0]]), np.array([[0, 0.1, 0], [4, 8, 3]])
    found = axis_of(tube(trunk, 1.5, Capping=0), tube(side, 0.7, Capping=0))
    assert found.counts == (1, 3, 0)
    assert cKDTree(free_ends(found)).query([*trunk, side[1]])[0].max() < 1e-3


def test_a_flaw_in_the_wall_is_no_opening():
    wall = simple.Sphere(ThetaResolution=40, PhiResolution=40)
    points, faces = points_of(output(wall)) * [1, 1, 8], triangles_of(output(wall))
    at_the_waist = np.abs(points[faces, 2].mean(axis=1)).argmin()
    found = axis_of(source(polydata(points, np.delete(faces, at_the_waist, axis=0))))
    assert found.counts == (1, 1, 0)
    assert np.abs(found.points[:, :2]).max() < 0.05


def test_minimum_volume_drops_a_body():
    parts = rod(1, 10), turned(rod(0.5, 4), (0, 0, 30), (5, 0, 0))
    assert [axis_of(*parts, MinimumVolume=least).components for least in (2.9, 3.4)] == [2, 1]


def test_the_aorta_agrees_with_vmtk():
    found = Skeleton(simple.MedialAxis(real("vessels/aorta-surface-open-ends.stl")))
    reference = output(real("vessels/aorta-centerline.vtk"))
    assert found.counts == (1, 3, 0)
    xyz = list(points_of(reference).T)
    off = np.minimum.reduce([distance_to_polyline(xyz, found.points[each]) for each in found.lines])
    assert (off < 1.5).mean() > 0.99
    ends = points_of(reference)[[each[k] for each in lines_of(reference) for k in (0, -1)]]
    assert cKDTree(free_ends(found)).query(ends)[0].max() < 2.5
