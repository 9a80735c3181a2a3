"""Ridges and the medial axis on several ranks, against those of one."""

import numpy as np
import pytest
from bridge import (
    add_array,
    array,
    field,
    image,
    lines_of,
    output,
    points_of,
    polydata,
    triangles_of,
)
from checks import real
from graded_grids import cores, curvilinear, filled, rectilinear, refined, simplices, stretched
from paraview.simple import DimensionAwareRidges, MedialAxis, SkeletonTree, Wavelet
from phantoms import solid, with_noise
from pieces import (
    applied,
    assert_same,
    assert_same_fields,
    at_cells,
    at_points,
    both,
    in_rows,
    layouts,
    piece,
    port,
    positions,
    split,
    stacked,
)
from plate_phantoms import fan, scan_of, turned
from ranks import Job
from scipy import ndimage
from scipy.spatial.transform import Rotation
from shapes import coordinates, plate_with_rods, torus_in_shell
from surfaces import torus
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkAppendFilter

CELLS = at_cells("Dimension", "ComponentId", "ComponentSize", "SegmentId")
SEGMENTS = in_rows(
    "Dimension",
    "ComponentId",
    "Length",
    "Area",
    "MeanRadius",
    "StartNode",
    "EndNode",
    "MinimumRadius",
)


def phantom(on_cells=False):
    values = with_noise(torus_in_shell(44), 0.03)
    return image(values.astype(np.float32), (1, 1.25, 0.75), on_cells=on_cells)


def along_curves(ridges):
    """The points of each line in their order, behind its segment."""
    if ridges.GetNumberOfLines() == 0:
        return np.empty((0, 4))
    lines = ridges.GetLines()
    offsets, ids = map(vtk_to_numpy, (lines.GetOffsetsArray(), lines.GetConnectivityArray()))
    segments = array(ridges, "SegmentId")[: len(offsets) - 1]
    return np.c_[np.repeat(segments, np.diff(offsets)), points_of(ridges)[ids]]


def wound_triangles(ridges):
    """The corners in their order."""
    return (
        points_of(ridges)[triangles_of(ridges)].reshape(-1, 9)
        if ridges.GetNumberOfPolys()
        else None
    )


def assert_same_skeleton(whole, job, *names, tolerance=1e-5):
    assert_same(whole, job, CELLS, tolerance)
    assert_same(whole, job, at_points("Radius", "Degree", *names), tolerance, repeats=True)
    if port(whole).GetNumberOfPolys():
        assert_same(whole, job, wound_triangles, tolerance)
    found, expected = stacked(job.each(along_curves)), along_curves(port(whole))
    found = found[np.argsort(found[:, 0], kind="stable")]
    np.testing.assert_allclose(found, expected, 0, tolerance * port(whole).GetLength())
    first, *others = job.each(SEGMENTS, 2)
    np.testing.assert_allclose(first, SEGMENTS(port(whole, 2)), 10 * tolerance)
    assert others == [None] * len(others)


@layouts()
def test_ridges_have_no_seam(layout):
    whole, job = both(layout, lambda s: DimensionAwareRidges(s, ComputeClassification=1), phantom())
    assert set(array(port(whole), "Dimension")) == {1, 2}
    assert_same_skeleton(whole, job, "Strength", "Value", "RadiusMeasured")
    assert_same_fields(whole, job, ["MaximumStrength", "AppliedStrengthThresholds"], 1e-6)
    assert_same(whole, job, at_points("Dimension", "Strength", "Value"), 1e-5, 1, repeats=True)


@layouts((3, "even"), (4, "thin"), only=True)
@pytest.mark.parametrize(
    "properties",
    [
        {"NumberOfScales": 3},
        {"Dimension": "Curves", "MinimumLength": 20},
        {"Scale": 5},
        {"MinimumArea": 2000},
        {"Feature": "Valleys"},
    ],
    ids=str,
)
def test_options_act_on_the_whole(layout, properties):
    whole, job = both(layout, lambda s: DimensionAwareRidges(s, **properties), phantom())
    assert_same_skeleton(whole, job, "Strength", "Scale")


def tangle():
    """Smooth noise: curves, sheets, bridges and cracks, all across the subdomains."""
    noise = np.random.default_rng(4).normal(size=(50, 60, 110))
    return image(ndimage.gaussian_filter(noise, 2).astype(np.float32))


@layouts((2, "even"), (3, "even"), (4, "gaps"), only=True)
@pytest.mark.parametrize("kind", ["tube", "sheet"])
@pytest.mark.parametrize("number", [np.float32, np.float64, np.uint16])
def test_a_profile_may_be_wider_than_the_ghost_layers(layout, kind, number):
    x, y, z = coordinates([20, 90 if kind == "tube" else 20, 100])
    distance = np.hypot(y * (kind == "tube"), z - 0.3 - x / 10)
    data = image((60000 * np.exp2(-((distance / 14) ** 2))).astype(number))
    whole, job = both(layout, lambda s: DimensionAwareRidges(s, Scale=1), data)
    assert array(port(whole), "Radius") == pytest.approx(14, rel=0.1)
    assert_same_skeleton(whole, job, "RadiusMeasured")


@layouts((2, "even"), only=True)
def test_each_of_two_ranks_holds_less_of_a_dense_network_than_one(layout):
    """At its junctions the profiles run along other rods, and far past the ghost layers."""
    x, y, z = (np.cos(axis / 2.5) for axis in coordinates([64, 64, 400]))
    rods = np.maximum(np.maximum(x + y, y + z), z + x)
    whole, job = both(layout, DimensionAwareRidges, image(rods.astype(np.float32)))
    peaks = job.each(lambda data: field(data, "PeakBytes"))
    assert max(peaks) < field(port(whole), "PeakBytes")


@layouts((2, "even"), (4, "gaps"), (8, "even"), only=True)
def test_an_untidy_volume(layout):
    whole, job = both(layout, lambda s: DimensionAwareRidges(s, SuppressNoise=0), tangle())
    assert_same_skeleton(whole, job, "RadiusMeasured")


@layouts((12, "even"), (4, "even"), only=True)
@pytest.mark.parametrize("properties", [{}, {"Scale": 1.5}, {"MinimumLength": 40}], ids=str)
def test_a_network_of_curves(layout, properties):
    """Spurs, loops, bridges and forks at every border, in subdomains that see little of it."""
    noise = np.random.default_rng(5).normal(size=(1, 300, 400))
    data = image(ndimage.gaussian_filter(noise, 2.5).astype(np.float32))
    assert_same_skeleton(*both(layout, lambda s: DimensionAwareRidges(s, **properties), data))


@layouts((9, "even"), only=True)
def test_a_curve_that_winds_through_all_ranks(layout):
    y, x = np.mgrid[-150:150, -150:150] + 0.3
    radius = np.hypot(x, y)
    spiral = np.cos(radius / 2.5 - np.arctan2(y, x)) * (abs(radius - 80) < 60)
    whole, job = both(layout, lambda s: DimensionAwareRidges(s, Scale=2), image(spiral[None]))
    assert array(port(whole, 2), "Length").max() > 3000
    assert_same_skeleton(whole, job)


@pytest.mark.parametrize("count", [25])
def test_curves_stay_on_their_ranks(count):
    """With the same share of one connected network, the busiest of 25 ranks sends and holds about
    what the busiest of 9 does. All of it would be 2.8 times as much."""

    def busiest(side):
        y, x = np.mgrid[: 120 * side, : 120 * side]
        net = np.maximum(np.cos(x / 2 + np.sin(y / 17)), np.cos(y / 2 + np.sin(x / 13)))
        job = split(
            (side**2, "first"), lambda s: DimensionAwareRidges(s, Scale=1), image(net[None])
        )
        peak = max(job.update().each(lambda data: field(data, "PeakBytes")))
        assert array(port(job.ends[0], 2), "ComponentId").max() < 5 * side
        return peak, job.traffic[1:, 1::2].sum(axis=1).max()

    assert max(np.divide(busiest(int(count**0.5)), busiest(3))) < 1.5


@layouts((3, "even"), only=True)
def test_a_tree_grows_on_the_curves_of_all_ranks(layout):
    def make(source):
        return SkeletonTree(DimensionAwareRidges(source, Dimension="Curves"), Root=[30, 20, 100])

    whole, job = both(layout, make, thick_and_thin())
    read = at_points("Distance", "BranchOrder", "NodeId", "ParentId")
    assert_same(whole, job, read, 1e-5, repeats=True)


@layouts((3, "even"), only=True)
def test_the_ridges_of_a_bone(layout):
    """Many of its sheets are one-sided."""
    bone = piece(output(real("volumes/trabecular_bone.nrrd")), "even", 1, 3)
    assert_same_skeleton(*both(layout, DimensionAwareRidges, bone))


@layouts((2, "even"), (3, "even"), (4, "thin"), only=True)
@pytest.mark.parametrize("turn", [0, 1])
def test_plates_are_cut_alike(layout, turn):
    values = scan_of(fan(0, 90, 180)(turned(turn)), 1.5, 0.1)
    whole, job = both(layout, DimensionAwareRidges, image(values))
    assert np.sum(array(port(whole, 2), "Dimension") == 2) == 3
    assert_same_skeleton(whole, job)


def two_cores(on_cells):
    grid = simplices(rectilinear(np.linspace(0, 2, 7), *[stretched(31)] * 2))
    field = cores(*[((0, y, 0), (1, 0, 0), 0.07) for y in (-0.15, 0.15)])
    return filled(grid, field, on_cells)


def out_of_a_fine_region():
    grid = refined(lambda p: 0.04 + 0.08 * np.linalg.norm(p, axis=1), 2)
    return filled(grid, cores(((0, 0, 0), (1, 0.6, 0), 0.3)))


@layouts((2, "even"), (3, "scattered"), (2, "ghosts"), only=True)
@pytest.mark.parametrize(
    "data", [lambda: two_cores(False), lambda: two_cores(True), out_of_a_fine_region]
)
def test_graded_grids(layout, data):
    whole, job = both(layout, DimensionAwareRidges, data())
    assert len(lines_of(port(whole))) == (1 if data is out_of_a_fine_region else 2)
    assert_same_skeleton(whole, job, "Strength", "Value")
    assert_same_fields(whole, job, ["MaximumStrength", "AppliedRange"], 1e-6)


@layouts((3, "scattered"), (3, "ghosts"), (4, "gaps"), only=True)
@pytest.mark.parametrize("on_cells", [False, True], ids=["points", "cells"])
@pytest.mark.parametrize("angles", [(0, 0, 0), (20, 35, 50)], ids=["level", "tilted"])
def test_a_layer_with_a_hot_value(layout, angles, on_cells):
    def values(p):
        own = cores(((0, 1, 0), (1, 0, 0), 0.5))(p * [1, 1, 0])
        own[np.linalg.norm(p[:, :2] - (-3, 4), axis=1).argmin()] = 1e4
        return own

    layer = curvilinear(rectilinear(stretched(41), stretched(41), [0, 0.1]), np.copy)
    grid = filled(applied(vtkAppendFilter(), layer), values, on_cells)
    turn = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    grid.GetPoints().SetData(numpy_to_vtk(positions(grid) @ turn.T, True))
    whole, job = both(layout, DimensionAwareRidges, grid)
    assert port(whole).GetNumberOfLines() == 1
    assert_same(whole, job, at_points("Radius", "Strength", "Value"), 1e-5, repeats=True)


@layouts((2, "even"), (3, "scattered"), (4, "ghosts"), only=True)
def test_the_seam_of_an_o_grid_does_not_change_its_sampling(layout):
    def rolled(p):
        return np.c_[p[:, 1] * np.cos(p[:, 2]), p[:, 1] * np.sin(p[:, 2]), p[:, 0]]

    def ring(p):
        return np.exp2(-((np.hypot(p[:, 0], p[:, 1]) - 10) ** 2 + p[:, 2] ** 2) / 2)

    steps = np.linspace(-4, 4, 15), np.linspace(6, 14, 17), np.linspace(0, 2 * np.pi, 65)
    grid = filled(curvilinear(rectilinear(*steps), rolled), ring)
    whole, job = both(layout, DimensionAwareRidges, grid)
    assert array(port(whole, 2), "Length") == pytest.approx([20 * np.pi], rel=0.02)
    assert_same_skeleton(whole, job, "Strength")


def with_holes():
    data = phantom()
    hidden = np.zeros(data.GetDimensions()[::-1], np.uint8)
    hidden[:20, 15:30, 18:26] = 2
    add_array(data.GetPointData(), "vtkGhostType", hidden.ravel())
    return data


def with_outliers():
    values = with_noise(torus_in_shell(44), 0.03)
    values[:8, :20] = -9999
    values[[21, 22, 40], [5, 30, 22], [21, 14, 3]] = 50, 3000, -700
    return image(values)


def along_the_border():
    x, y, z = coordinates([80, 30, 24])
    return image(np.exp2(-(np.hypot(y + 11.5 - x / 40, z) ** 2) / 6).astype(np.float32))


def thick_and_thin():
    """A trunk with a branch, and a vessel through a bulge, long enough that no rank sees it all."""
    x, y, z = coordinates([60, 76, 200])
    trunk = solid(np.hypot(x - z / 20, y + 18), np.interp(z, [-80, 80], [4, 13]))
    branch = solid(np.hypot(x, np.maximum(np.abs(y + 18 - z / 2) / 1.12, -z)), 2) * (z < 40)
    vessel = solid(np.hypot(x, y - 22), 2)
    bulge = solid(np.sqrt(x**2 + (y - 22) ** 2 + (z + 30) ** 2), 12)
    return image(with_noise(np.max([trunk, branch, vessel + 0 * z, bulge], axis=0), 0.05))


@layouts((2, "even"), (3, "even"), (4, "gaps"), only=True)
def test_structures_of_all_widths(layout):
    assert_same_skeleton(*both(layout, DimensionAwareRidges, thick_and_thin()), "Value")


def flat():
    return image(torus_in_shell(64)[32:33])


def unstructured():
    return applied(vtkAppendFilter(), image(torus_in_shell(20, 1.2)))


@layouts((3, "even"), (4, "gaps"), only=True)
@pytest.mark.parametrize(
    "data", [lambda: phantom(True), with_holes, with_outliers, along_the_border, flat, unstructured]
)
def test_other_inputs(layout, data):
    assert_same_skeleton(*both(layout, DimensionAwareRidges, data()), "Value")


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_source_that_makes_pieces_supplies_the_ghost_layers(count):
    def build(*_):
        return DimensionAwareRidges(Wavelet(WholeExtent=[-30, 30] * 3), Scale=1.5)

    job, whole = Job.of(count, build).update(), build()
    whole.GetClientSideObject().UpdatePiece(0, 1, 0)
    assert_same_skeleton(whole, job, "RTData")
    given = job.ends[0].GetClientSideObject().GetInputDataObject(0, 0)
    assert given.GetInformation().Get(given.DATA_NUMBER_OF_GHOST_LEVELS()) > 3 * 1.5
    assert given.GetNumberOfPoints() < 61**3


@layouts((3, "even"), only=True)
def test_a_new_threshold_reuses_the_smoothing(layout):
    job = Job.of(layout[0], lambda *_: DimensionAwareRidges(Wavelet(), Scale=1)).update()
    for end in job.ends:
        end.StrengthThresholds = [0.1, 0.3]
    assert job.update().each(lambda data: field(data, "ReusedSmoothing")) == [1] * job.count


@layouts()
def test_the_medial_axis_of_an_image_returns_to_the_ranks(layout):
    whole, job = both(
        layout,
        lambda s: MedialAxis(s, Threshold=0.5, ComputeClassification=1),
        image(plate_with_rods(40)),
    )
    assert_same_skeleton(whole, job, "Value", tolerance=1e-12)
    assert_same(whole, job, at_points("Dimension", "SegmentId"), 0, 1, repeats=True)
    if layout[1] == "even":
        assert min(job.each(lambda data: data.GetNumberOfCells())) > 0


@layouts((3, "even"), (3, "ghosts"), (4, "gaps"), only=True)
def test_the_medial_axis_of_a_surface(layout):
    whole, job = both(
        layout, lambda s: MedialAxis(s, Resolution=40, ComputeClassification=1), polydata(*torus())
    )
    assert_same_skeleton(whole, job, tolerance=1e-9)
    assert_same(whole, job, at_points("Dimension"), 1e-12, 1, repeats=True)
