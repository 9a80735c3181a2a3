"""The Automatic boundary: distortion, packing, and the user's seams and pins."""

import numpy as np
import pytest
import shapes
import surfaces
from bridge import add_array, array, cell_array, field, image, output, points_of, polydata, source
from checks import LOG, assert_refused, real, warned
from maps import UvMap
from paraview import simple
from scipy import ndimage
from scipy.spatial.transform import Rotation

# The charts and the efficiency of xatlas 0.0.11, from `./arete bench atlases`.
XATLAS = {
    "hand_lowres.obj": (19, 0.51),
    "spot_low_resolution.obj": (27, 0.58),
    "skull_low_resolution.obj": (56, 0.61),
    "human_man.obj": (176, 0.34),
    "featuretype.stl": (120, 0.71),
    "42400-IDGH.stl": (139, 0.48),
}
FLAT = surfaces.sheet(20, 10, lambda s, t: (2 * s, t, 0 * s))


def welded(points, triangles):
    points, renamed = np.unique(points + 0.0, axis=0, return_inverse=True)
    triangles = renamed[triangles]
    return points, triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]


def ball(south=1.0, count=40):
    """From the north pole down to that share of the way."""

    def place(s, t):
        down, around = np.pi * south * t, 2 * np.pi * s
        return np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)

    return welded(*surfaces.sheet(count, count // 2, place))


def mapping(surface, at_points=None, at_cells=None, **properties):
    data = polydata(*surface)
    for attributes, values in ((data.GetPointData(), at_points), (data.GetCellData(), at_cells)):
        if values is not None:
            add_array(attributes, "Marks", np.asarray(values, float))
    return simple.HarmonicParameterization(source(data), **properties)


def pinned(surface, places, **properties):
    pins = np.full((len(surface[0]), 2), np.nan)
    pins[list(places)] = list(places.values())
    return mapping(surface, pins, PinArray=["POINTS", "Marks"], **properties)


def sound(mapped, most_stretch=1.05):
    result = output(mapped)
    assert [message for message in LOG.take() if "Repaired" not in message] == []
    found = UvMap(output(simple.Triangulate(mapped)))
    assert found.flipped == field(result, "FlippedTriangles") == 0
    assert (
        field(output(simple.MeshIntersections(simple.OutputPort(mapped, 1))), "NumberOfPairs") == 0
    )
    LOG.take()
    assert 0 <= found.uv.min() <= found.uv.max() <= 1
    assert found.stretch() <= most_stretch
    assert field(result, "Stretch") == pytest.approx(found.stretch(), rel=1e-3)
    assert field(result, "TextureCoverage") == pytest.approx(found.mapped.sum(), rel=1e-3)
    return found


def true_lengths(mapped):
    """Of each edge on port 1, over its length on the surface."""
    found = UvMap(output(simple.Triangulate(mapped)))
    flat, ahead = points_of(output(mapped, 1)), np.roll(found.triangles, 1, axis=1)
    lengths = [np.linalg.norm(p[ahead] - p[found.triangles], axis=2) for p in (flat, found.points)]
    return lengths[0] / lengths[1]


def frustum(top, height, around=24, along=8):
    def place(s, t):
        radius = 1 + (top - 1) * t
        return radius * np.cos(2 * np.pi * s), radius * np.sin(2 * np.pi * s), height * t

    return welded(*surfaces.sheet(around, along, place))


def seam_places(found):
    points, uses = np.unique(found.points, axis=0, return_counts=True)
    return points[uses > 1]


@pytest.mark.parametrize("name", XATLAS)
def test_real_surfaces_beat_xatlas(name):
    found = sound(simple.HarmonicParameterization(simple.Triangulate(real(f"surfaces/{name}"))))
    assert field(found.data, "NumberOfCharts") <= XATLAS[name][0]
    assert found.efficiency() >= XATLAS[name][1]


@pytest.mark.parametrize(
    "make",
    [
        simple.Box,
        lambda: simple.Box(XLength=7, YLength=0.1),
        lambda: simple.Cylinder(Resolution=30, Height=3),
        lambda: simple.Cone(Resolution=30),
        lambda: source(polydata(*surfaces.tube())),
        lambda: source(polydata(*surfaces.sheet(9, 3, lambda s, t: (s, t, np.arange(40) % 2)))),
        lambda: source(
            polydata(
                *surfaces.sheet(
                    90, 6, lambda s, t: ((2 + t) * np.cos(9 * s), (2 + t) * np.sin(9 * s), 0 * s)
                )
            )
        ),
    ],
    ids=["cube", "plate", "can", "cone", "tube", "pleats", "spiral"],
)
def test_a_developable_surface_is_not_distorted(make):
    turned = simple.Transform(make())
    turned.Transform.Rotate = [10, 20, 30]
    stretches = sound(simple.HarmonicParameterization(turned)).stretches()
    assert stretches == pytest.approx(stretches.mean(), rel=1e-3)


@pytest.mark.parametrize("cuts", ["Automatic", "Topology Only"])
@pytest.mark.parametrize("height", [0.03, 0.2, 0.48, 0.8, 3])
@pytest.mark.parametrize("top", [0, 0.05, 0.4, 0.8])
def test_a_cone_of_any_slope_unrolls_exactly(top, height, cuts):
    mapped = mapping(frustum(top, height), Cuts=cuts, TrueSize=1)
    assert sound(mapped).chart.max() == 0
    assert true_lengths(mapped) == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize("top", [0, 0.3])
def test_a_cone_with_windows_unrolls_exactly(top):
    points, triangles = frustum(top, 0.5)
    x, y, z = points[triangles].mean(axis=1).T
    window = (np.abs(z - 0.25) < 0.125) & (np.arctan2(y, x) // (np.pi / 6) % 2 == 0)
    mapped = mapping((points, triangles[~window]), TrueSize=1)
    assert sound(mapped).chart.max() == 0
    assert true_lengths(mapped) == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize("height", [0.1, 0.3])
def test_a_shallow_cone_with_a_base_is_not_distorted(height):
    mapped = simple.HarmonicParameterization(simple.Cone(Resolution=30, Height=height), TrueSize=1)
    sound(mapped)
    assert true_lengths(mapped) == pytest.approx(1, rel=1e-3)


def test_a_finely_meshed_dome_with_a_hole_is_no_cone():
    points, triangles = ball(0.15, 80)
    holed = triangles[points[triangles, 2].max(axis=1) < 0.99]
    assert sound(mapping((points, holed))).seam_points == 0


@pytest.mark.parametrize(
    "make",
    [
        simple.Box,
        lambda: simple.Box(XLength=7, YLength=0.1),
        lambda: simple.Subdivide(simple.Triangulate(simple.Box()), NumberofSubdivisions=2),
        lambda: simple.Cylinder(Resolution=100, Height=5),
        lambda: simple.Triangulate(simple.Cylinder(Resolution=6, Height=0.2)),
        lambda: simple.Cone(Resolution=30),
    ],
    ids=["cube", "plate", "fine cube", "can", "nut", "cone"],
)
def test_topology_only_finds_the_net(make):
    mapped = simple.HarmonicParameterization(make(), Cuts="Topology Only", TrueSize=1)
    assert sound(mapped).chart.max() == 0
    assert true_lengths(mapped) == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("sides", [4, 5, 6, 7])
def test_an_o_ring_with_sharp_edges_is_not_cut_into_strips(sides):
    def charts(count):
        def place(s, t):
            reach, around = 50 + np.cos(2 * np.pi * t), 2 * np.pi * s
            return reach * np.cos(around), reach * np.sin(around), np.sin(2 * np.pi * t)

        return sound(mapping(surfaces.sheet(200, count, place))).chart.max() + 1

    assert charts(sides) <= 2 * charts(8)


def test_a_stretch_above_the_maximum_is_reported():
    points, triangles = surfaces.torus()
    points[100] = 1e6
    assert field(warned(mapping((points, triangles)), "above MaximumStretch"), "Stretch") > 1.05


@pytest.mark.parametrize("boundary", ["Square", "Free"])
def test_topology_only_leaves_no_overlap_on_a_noisy_contour(boundary):
    noise = np.random.default_rng(1).integers(0, 3, (8, 8, 8)).astype(float)
    contour = simple.Contour(source(image(noise)), Isosurfaces=[1])
    mapped = simple.HarmonicParameterization(contour, Boundary=boundary, Cuts="Topology Only")
    assert field(output(mapped), "FlippedTriangles") == 0
    assert any("Repaired the map" in message for message in LOG.take())
    assert (
        field(output(simple.MeshIntersections(simple.OutputPort(mapped, 1))), "NumberOfPairs") == 0
    )
    LOG.take()


def test_a_flat_sheet_with_a_long_hole_gets_no_seam():
    def comb(x, y):
        return (np.abs(x - 1) < 0.9) & (np.abs(y - 0.5) < np.where(x // 0.1 % 2, 0.4, 0.1))

    found = sound(mapping(surfaces.without(FLAT, comb)), 1 + 1e-6)
    assert found.seam_points == 0


@pytest.mark.parametrize("most", [1.001, 1.01, 1.05, 1.5])
@pytest.mark.parametrize(
    "surface", [ball(), surfaces.torus(), surfaces.finger()], ids=["ball", "torus", "finger"]
)
def test_each_chart_meets_the_maximum_stretch_at_one_density(surface, most):
    found = sound(mapping(surface, MaximumStretch=most), most)
    density = np.bincount(found.chart, found.mapped) / np.bincount(found.chart, found.area)
    assert density == pytest.approx(density[0], rel=1e-3)
    assert found.least_gap() >= 0.004


def test_more_stretch_gives_fewer_seams():
    seams = [
        UvMap(output(mapping(ball(), MaximumStretch=most))).seam_points
        for most in (1.0005, 1.05, 2)
    ]
    assert seams[0] > seams[1] > seams[2]


@pytest.mark.parametrize("seed", range(3))
def test_a_rough_contour_with_handles(seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(16,) * 3), 1)
    contour = simple.Contour(source(image((noise > 0.03).astype(float))), Isosurfaces=[0.5])
    assert sound(simple.HarmonicParameterization(contour)).mapped.sum() > 0.5


def test_one_chart_of_a_hemisphere_is_no_worse_than_postels_projection():
    """That keeps the meridians and stretches the parallels by t / sin t. The measure is the
    symmetric Dirichlet energy at its best scale."""
    down = np.linspace(1e-6, np.pi / 2, 2000)
    parallel = down / np.sin(down)
    postel = np.prod([np.average(1 + parallel**power, weights=np.sin(down)) for power in (2, -2)])
    found = sound(mapping(ball(0.5, 60), Cuts="Topology Only"))
    corners, flat = found.points[found.triangles], found.uv[found.triangles]
    inverse = np.linalg.solve(flat[:, 1:] - flat[:, :1], corners[:, 1:] - corners[:, :1])
    axes = np.linalg.svd(inverse, compute_uv=False)
    ours = np.prod([found.area @ (axes**power).sum(axis=1) / found.area.sum() for power in (2, -2)])
    assert ours <= postel
    assert (field(found.data, "NumberOfCharts"), found.seam_points) == (1, 0)


@pytest.mark.parametrize(
    "surface", [ball(), surfaces.torus(), surfaces.finger(4)], ids=["ball", "torus", "finger"]
)
def test_topology_only_gives_one_chart_with_less_stretch_than_the_other_boundaries(surface):
    others = [
        field(output(mapping(surface, Cuts="Topology Only", Boundary=name)), "Stretch")
        for name in ("Circle", "Free")
    ]
    LOG.take()
    assert sound(mapping(surface, Cuts="Topology Only"), min(others)).chart.max() == 0


def test_topology_only_rather_divides_than_overlaps():
    coil = surfaces.sheet(
        300, 2, lambda s, t: ((2 + t) * np.cos(60 * s), (2 + t) * np.sin(60 * s), s)
    )
    mapped = mapping(coil, Cuts="Topology Only")
    assert field(warned(mapped, "divided further"), "NumberOfCharts") > 1
    sound(mapped, 2)


def test_a_long_coiled_tube_is_divided_to_fill_the_texture():
    def place(s, t):
        reach = 5 + np.cos(2 * np.pi * t)
        return reach * np.cos(60 * s), reach * np.sin(60 * s), 30 * s + np.sin(2 * np.pi * t)

    assert sound(mapping(surfaces.sheet(400, 8, place))).efficiency() > 0.5


def test_weights_that_flip_leave_no_overlap_if_cuts_are_allowed():
    points, triangles = shapes.disk(12)
    points += np.random.default_rng(3).normal(0, 0.05, points.shape)
    mapped = mapping((points, triangles), Boundary="Circle", Weights="Cotangent")
    warned(mapped, "Repaired the map")
    sound(mapped)


def test_a_free_map_of_a_cad_part_recovers_from_its_breakdown():
    mapped = simple.HarmonicParameterization(real("surfaces/box.stl"), Boundary="Free")
    assert field(warned(mapped, "Repaired the map"), "Converged") == 1
    sound(mapped)


def test_small_charts_go_into_the_holes_of_large_ones():
    frame = surfaces.without(
        surfaces.sheet(10, 10, lambda s, t: (s, t, 0 * s)),
        lambda x, y: np.maximum(np.abs(x - 0.5), np.abs(y - 0.5)) < 0.4,
    )
    tiles = [
        surfaces.sheet(1, 1, lambda s, t, z=z: (0.38 * s, 0.38 * t, z + 0 * s))
        for z in (1, 2, 3, 4)
    ]
    points, triangles = surfaces.joined(frame, *tiles)
    found = sound(mapping((Rotation.from_rotvec([1, 2, 3]).apply(points), triangles)))
    assert found.mapped.sum() > 0.98 * (0.36 + 4 * 0.38**2)


@pytest.mark.parametrize("padding", [0.001, 0.01, 0.04])
def test_the_padding_is_kept_and_not_wasted(padding):
    assert padding <= sound(mapping(ball(), ChartPadding=padding)).least_gap() <= padding + 0.005


@pytest.mark.parametrize("properties", [{"Threads": 3}, {"Backend": "SIMD"}])
def test_threads_do_not_change_the_atlas(properties):
    """Its charts are large enough for multigrid."""
    both = surfaces.joined(shapes.hills(55), (ball()[0] + 5, ball()[1]))
    expected = array(output(mapping(both, Threads=1)), "UV")
    assert np.array_equal(array(output(mapping(both, **properties)), "UV"), expected)


def test_a_large_chart_is_sound_on_the_serial_backend():
    assert sound(mapping(shapes.hills(55), Backend="Serial", Cuts="Topology Only"), 2).pieces() == 1


@pytest.mark.parametrize("size", [1e-6, 1, 250])
def test_true_size_gives_the_flat_pattern(size):
    points, triangles = surfaces.tube()
    mapped = mapping((size * points, triangles), TrueSize=1)
    sound(mapped)
    assert true_lengths(mapped) == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize("boundary", ["Automatic", "Circle", "Free"])
@pytest.mark.parametrize("how", ["points", "cells", "selected points", "selected cells"])
def test_a_ball_is_cut_along_the_given_equator(how, boundary):
    points, triangles = surface = ball()
    on_points, north = points[:, 2] == 0, points[triangles, 2].mean(axis=1) > 0

    def chosen(kind, marks):
        ids = [number for i in np.flatnonzero(marks) for number in (-1, int(i))]
        return {"Selection": simple.IDSelectionSource(FieldType=kind, IDs=ids)}

    seams = {
        "points": {"at_points": on_points, "SeamArray": ["POINTS", "Marks"]},
        "cells": {"at_cells": 7 * north, "SeamArray": ["CELLS", "Marks"]},
        "selected points": chosen("POINT", on_points),
        "selected cells": chosen("CELL", north),
    }[how]
    found = sound(
        mapping(surface, Boundary=boundary, **seams), 1.05 if boundary == "Automatic" else 1.1
    )
    assert np.array_equal(seam_places(found), points[on_points])
    assert np.array_equal(found.chart == found.chart[north][0], north)
    assert "Arete" not in str(found.data)


def test_cell_labels_skip_the_lines():
    data = polydata(*FLAT)
    data.SetLines(cell_array([[0, 1]] * 3))
    left = FLAT[0][FLAT[1], 0].mean(axis=1) < 0.5
    add_array(data.GetCellData(), "Side", np.r_[0, 1, 0, left])
    result = output(simple.HarmonicParameterization(source(data), SeamArray=["CELLS", "Side"]))
    chart = array(result, "ChartId")[3:]
    assert np.array_equal(chart == chart[left][0], left)


def test_a_seam_that_turns_and_ends_in_a_flat_sheet_is_a_slit():
    x, y, _ = FLAT[0].T
    path = ((y == 0.5) & (x <= 1)) | ((x == 1) & (y <= 0.5) & (y >= 0.2))
    for marks in (path, ((y == 0.5) & (x <= 1)) | ((x == 1) & (y >= 0.5) & (y <= 0.8))):
        found = sound(mapping(FLAT, marks, SeamArray=["POINTS", "Marks"]), 1 + 1e-6)
        assert (found.pieces(), len(seam_places(found))) == (1, marks.sum() - 1)


def test_seams_that_cut_nothing_are_reported():
    warned(mapping(FLAT, np.arange(231) == 50, SeamArray=["POINTS", "Marks"]), "cut no edge")


def test_two_pins_place_a_flat_sheet_rigidly():
    found = sound(pinned(FLAT, {0: (0.25, 0.125), 20: (0.75, 0.375)}))
    expected = 0.25 + 0.125j + (0.25 + 0.125j) * (FLAT[0] @ [1, 1j, 0])
    assert found.uv @ [1, 1j] == pytest.approx(expected, abs=1e-6)


def test_pinned_corners_hold_and_the_other_pieces_make_room():
    corners = {0: (0.125, 0.125), 20: (0.75, 0.25), 230: (0.625, 0.5), 210: (0.25, 0.375)}
    found = sound(pinned(surfaces.joined(FLAT, (0.3 * ball()[0] + 5, ball()[1])), corners), 1.1)
    assert np.array_equal(found.uv[list(corners)], list(corners.values()))
    assert found.least_gap() >= 0.004


def test_one_pin_holds_its_point():
    assert list(sound(pinned(ball(0.3), {7: (0.5, 0.25)})).uv[7]) == [0.5, 0.25]


@pytest.mark.parametrize("corner", [0, 20, 210, 230])
@pytest.mark.parametrize("place", [(0, 0), (0.01, 0.01), (1, 0), (0.99, 0.99)])
def test_a_sheet_turns_into_the_texture_around_one_pin(corner, place):
    turned = Rotation.from_rotvec([1, 2, 3]).apply(FLAT[0]), FLAT[1]
    found = sound(pinned(turned, {corner: place}), 1 + 1e-6)
    assert np.array_equal(found.uv[corner], np.float32(place))
    assert found.mapped.sum() >= 0.999 * max(place[0], 1 - place[0]) ** 2 / 2


def test_one_pin_leaves_room_for_the_other_pieces():
    two = surfaces.joined(FLAT, (FLAT[0] + 5, FLAT[1]))
    assert sound(pinned(two, {0: (0, 0)}), 1.001).mapped.sum() > 0.4


def test_one_pin_without_room_around_it_is_reported():
    assert_refused(pinned(FLAT, {115: (0, 0)}), "no room around it")
    warned(pinned(FLAT, {115: (0.01, 0.01)}), "leave the charts only")


def test_each_chart_has_its_true_size_beside_pinned_ones():
    three = surfaces.joined(FLAT, (FLAT[0] + 5, FLAT[1]), (3 * FLAT[0] - 9, FLAT[1]))
    pins = {0: (0.1, 0.1), 20: (0.9, 0.1), 231: (0.1, 0.7), 251: (0.3, 0.7)}
    mapped = pinned(three, pins, TrueSize=1)
    warned(mapped, "above MaximumStretch")
    sound(mapped, np.inf)
    assert true_lengths(mapped) == pytest.approx(1, rel=1e-4)


def test_bad_pins_are_refused():
    assert_refused(pinned(FLAT, {0: (2, 0)}), "point 0 at .* outside")
    assert_refused(pinned(FLAT, {0: (0.5, 0.5), 20: (0.5, 0.5)}), "no size")
    assert_refused(pinned(FLAT, {0: (0.5, 0.5)}, Boundary="Free"), "Only the Automatic")
    assert_refused(mapping(FLAT, np.ones(231), PinArray=["POINTS", "Marks"]), "one component")
    mirrored = dict(enumerate(FLAT[0][:, 1::-1] / 2))
    assert_refused(pinned(FLAT, mirrored), "fold or overlap")
    two = surfaces.joined(FLAT, (FLAT[0] + 5, FLAT[1]))
    inside = {0: (0.1, 0.1), 20: (0.9, 0.1), 231: (0.4, 0.2), 251: (0.6, 0.2)}
    assert_refused(pinned(two, inside), "on top of each other")
    warned(pinned(FLAT, {0: (0.5, 0.9), 20: (1, 0.9)}), "reaches out of the texture")


def test_a_baked_pattern_reads_back():
    points, _ = surface = ball(count=80)
    pattern = np.sin(9 * points).prod(axis=1)
    mapped = mapping(surface, pattern, BakeArray=["POINTS", "Marks"])
    found, texture = UvMap(output(mapped)), array(output(mapped, 3), "Marks").reshape(1024, 1024)
    places = 1024 * found.uv[found.triangles].mean(axis=1) - 0.5
    assert ndimage.map_coordinates(texture, places.T[::-1], order=1) == pytest.approx(
        array(found.data, "Marks")[found.triangles].mean(axis=1), abs=0.02
    )
