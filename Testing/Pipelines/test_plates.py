"""A sheet's segments are its plates."""

import numpy as np
import pytest
from bridge import image, source
from checks import real
from paraview.simple import DimensionAwareRidges, MedialAxis
from plate_phantoms import (
    corrugated,
    fan,
    half_plane,
    moebius,
    pipe,
    scan_of,
    shell,
    sieve,
    turned,
)
from skeletons import Skeleton

JUNCTIONS = {
    "T": (0, 90, 180),
    "Y": (0, 120, 240),
    "X": (0, 90, 180, 270),
    "leaning T": (0, 45, 180),
    "leaning X": (0, 60, 180, 240),
}
SCANS = [(0, 2, 0), (1, 1, 0), (2, 3, 0), (3, 2, 0.2)]


def ridges_of(values, spacing=(1, 1, 1), **properties):
    return Skeleton(DimensionAwareRidges(source(image(values, spacing)), **properties))


def assert_a_segment_for_each_arm(found, angles, turn, vague=12):
    """But for so many samples around the junction."""
    rotation = turned(turn, 2)
    axes = [rotation[:, 0, 0, 1], rotation[:, 0, 1, 0], rotation[:, 1, 0, 0]] - rotation[:, 0, 0, 0]
    xyz = (found.points[found.triangles].mean(axis=1) @ axes).T
    arm = np.argmin([half_plane(xyz, angle) for angle in angles], axis=0)
    segment = found["SegmentId"][len(found.lines) :]
    # Plates that cross at a slant overlap in a slab between two Y junctions, which is a plate too.
    assert found.sheets in ((4, 5) if angles == JUNCTIONS["leaning X"] else (len(angles),))
    own = np.array([np.bincount(segment[arm == k]).argmax() for k in range(len(angles))])
    assert len(set(own)) == len(angles)
    assert np.hypot(xyz[0], xyz[1])[own[arm] != segment].max(initial=0) < vague


@pytest.mark.parametrize(("turn", "half", "noise"), SCANS)
@pytest.mark.parametrize("name", JUNCTIONS)
def test_each_plate_of_a_junction_is_a_segment(name, turn, half, noise):
    found = ridges_of(scan_of(fan(*JUNCTIONS[name])(turned(turn)), half, noise))
    # Plates at a narrow angle are one solid for a while.
    merged = half / np.sin(np.radians(np.diff(JUNCTIONS[name]).min()) / 2)
    assert_a_segment_for_each_arm(found, JUNCTIONS[name], turn, 8 + merged)


@pytest.mark.parametrize("name", ["T", "Y", "X"])
def test_junctions_in_thick_slices(name):
    spacing = (1, 1, 2)
    found = ridges_of(scan_of(fan(*JUNCTIONS[name])(turned(1, 72, spacing)), 2.5), spacing)
    assert_a_segment_for_each_arm(found, JUNCTIONS[name], 1)


@pytest.mark.parametrize("name", ["T", "Y", "X"])
def test_junctions_of_thick_plates(name):
    found = ridges_of(scan_of(fan(*JUNCTIONS[name])(turned(2, 96)), 5), Scale=4)
    assert_a_segment_for_each_arm(found, JUNCTIONS[name], 2, 24)


@pytest.mark.parametrize("turn", [0, 1, 2])
@pytest.mark.parametrize("name", ["T", "Y"])
def test_the_medial_axis_has_plates_too(name, turn):
    values = scan_of(fan(*JUNCTIONS[name])(turned(turn)), 3)
    found = Skeleton(MedialAxis(source(image(values)), Threshold=0.5))
    assert_a_segment_for_each_arm(found, JUNCTIONS[name], turn)
    assert found.components == 1


@pytest.mark.parametrize(("turn", "half", "noise"), SCANS)
@pytest.mark.parametrize(
    "shape", [fan(0, 180), fan(0, 90), shell, pipe, corrugated, sieve, moebius]
)
def test_one_plate_stays_one(shape, turn, half, noise):
    assert ridges_of(scan_of(shape(turned(turn)), half, noise)).sheets == 1


def test_a_plate_that_ends_short_of_another_does_not_cut_it():
    x, y, z = turned(1)
    distance = np.minimum(abs(y), half_plane(np.stack([x, y - 6, z]), 90))
    assert ridges_of(scan_of(distance, 1.5)).sheets == 2


def test_a_fin_leaves_the_plate_around_it_whole():
    _, y, z = xyz = turned(2)
    distance = np.minimum(abs(y), np.hypot(half_plane(xyz, 90), np.maximum(abs(z) - 10, 0)))
    assert ridges_of(scan_of(distance, 1.5)).sheets == 2


def test_plates_that_a_strip_joins_are_two_of_one_component():
    x, y, z = turned(0, 120)[:, 50:70, 25:95]
    beyond = np.minimum(np.hypot(abs(x) - 32, y) - 26, np.maximum(abs(y) - 2.5, abs(x) - 32))
    found = ridges_of(scan_of(np.hypot(z, np.maximum(beyond, 0)), 1))
    assert found.counts == (1, 0, 2)
    assert found.column("Area") == pytest.approx(np.pi * 26**2, rel=0.1)


@pytest.fixture(scope="module")
def bone():
    return real("volumes/trabecular_bone.nrrd")


def test_no_plate_holds_most_of_a_bone(bone):
    found = Skeleton(DimensionAwareRidges(bone))
    area, component = found.column("Area"), found.column("ComponentId")
    assert area.max() < 0.25 * area.sum()
    assert np.bincount(component, area).max() > 0.8 * area.sum()
    assert np.median(area[area > 0]) > (10 * 0.0195) ** 2


def test_plates_do_not_depend_on_the_threads(bone):
    one, three = (Skeleton(DimensionAwareRidges(bone, Threads=count)) for count in (1, 3))
    assert np.array_equal(one["SegmentId"], three["SegmentId"])
