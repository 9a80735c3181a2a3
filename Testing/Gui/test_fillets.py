"""StopAtFillets, against the areas of the true faces."""

import shutil
import subprocess

import numpy as np
import pytest
from bridge import add_array, array, output, points_of, polydata, source, triangles_of
from paraview import simple
from scipy.spatial.transform import Rotation

# A plate of 40 by 20 by 6, with its top edges rounded, and a hole of radius 3.
GEOMETRY = """SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 40, 20, 6};
Fillet{1}{Curve In BoundingBox{-1, -1, 5, 41, 21, 7}}{2}
Cylinder(2) = {12, 10, -1, 0, 0, 8, 3};
BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}
"""
MESHERS = {
    "as CAD exports": "Mesh.StlLinearDeflection = 0.02; Mesh.StlAngularDeflection = 0.3;",
    "even": "Mesh.MeshSizeMax = 0.8;",
    "graded": "Mesh.MeshSizeFromCurvature = 24;",
}


def picked_area(given, point, **properties):
    made = simple.BoundaryCondition(given, Region="Face", FacePoint=list(point), **properties)
    a, b, c = points_of(output(made, 1)).reshape(-1, 3, 3).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def rounded_bar(angles, width=10.0, radius=1.0):
    """Of length 5 along Z. Its section is a square of flats of that width, between four arcs."""
    outline = []
    for quarter in range(4):
        middle = np.sqrt(0.5) * width * np.exp(1j * np.pi * (quarter / 2 + 0.25))
        outline += list(middle + radius * np.exp(1j * np.pi / 2 * (quarter + angles)))
    count = len(outline)
    points = np.array([[at.real, at.imag, z] for z in (0, 5) for at in outline])
    walls = [[i, (i + 1) % count, count + (i + 1) % count, count + i] for i in range(count)]
    ends = [
        [i + k, (i + 1) % count + k, 2 * count + k // count]
        for i in range(count)
        for k in (0, count)
    ]
    return np.r_[points, [[0, 0, 0], [0, 0, 5]]], walls + ends


@pytest.mark.parametrize("facets", [4, 9, 40])
@pytest.mark.parametrize("width", [1, 10, 300])
@pytest.mark.parametrize("tilt", [0, 33])
def test_a_flat_face_ends_at_its_fillets_and_a_fillet_at_its_flats(facets, width, tilt):
    points, faces = rounded_bar(np.linspace(0, 1, facets + 1), width)
    turn = Rotation.from_euler("xyz", [tilt, 2 * tilt, 0.3 * tilt], degrees=True)
    bar = source(polydata((turn.apply(points) + 50).astype(np.float32), faces))
    arc = 2 * facets * np.sin(np.pi / 4 / facets)
    flat, fillet = turn.apply([[width / 2 + 1, 0, 2], [width / 2 + 0.7] * 2 + [2]]) + 50
    assert picked_area(bar, flat) == pytest.approx(20 * (width + arc), rel=1e-3)
    assert picked_area(bar, flat, StopAtFillets=1) == pytest.approx(5 * width, rel=1e-3)
    assert picked_area(bar, fillet, StopAtFillets=1) == pytest.approx(5 * arc, rel=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_a_cylinder_of_uneven_facets_stays_one_face(seed):
    steps = np.random.default_rng(seed).uniform(0.1, 1, 8)
    points, faces = rounded_bar(np.cumsum(steps) / steps.sum(), 0)
    rod = source(polydata(points, faces))
    for point in points[:8] + np.array([0, 0, 2]):
        assert picked_area(rod, point, StopAtFillets=1) == picked_area(rod, point)


def plate(folder, mesher):
    if not shutil.which("gmsh"):
        pytest.skip("gmsh is not installed")
    meshing = "" if mesher == "as CAD exports" else "Mesh 2;"
    (folder / "part.geo").write_text(f'{GEOMETRY}{MESHERS[mesher]}{meshing}Save "part.stl";\n')
    subprocess.run(["gmsh", "part.geo", "-"], cwd=folder, capture_output=True, check=True)
    return source(output(simple.OpenDataFile(str(folder / "part.stl"))))


@pytest.mark.parametrize("mesher", MESHERS)
def test_a_plate_with_rounded_edges_and_a_hole(mesher, tmp_path):
    part = plate(tmp_path, mesher)
    top = 36 * 16 - 9 * np.pi
    assert picked_area(part, [30, 10, 6]) > 2 * top
    assert picked_area(part, [30, 10, 6], StopAtFillets=1) == pytest.approx(top, rel=0.003)
    assert picked_area(part, [20, 0, 2], StopAtFillets=1) == pytest.approx(160, rel=1e-5)
    assert picked_area(part, [15, 10, 3], StopAtFillets=1) == picked_area(part, [15, 10, 3])
    for angle in np.arange(0, 6.2, 1.5):
        point = [12 + 3 * np.cos(angle), 10 + 3 * np.sin(angle), 0.5 + 0.8 * angle]
        assert picked_area(part, point, StopAtFillets=1) == pytest.approx(36 * np.pi, rel=0.01)


@pytest.mark.parametrize("kind", ["surface", "mesh"])
def test_the_solver_presses_the_flat_alone(kind):
    points, faces = rounded_bar(np.linspace(0, 1, 5), 4)
    bar = source(polydata(points, faces))
    if kind == "mesh":
        skin = output(simple.Triangulate(bar))
        cones = np.c_[triangles_of(skin), np.full(skin.GetNumberOfCells(), len(points))]
        mesh = output(simple.AppendDatasets(source(polydata(np.r_[points, [[0, 0, 2.5]]], cones))))
        mesh.SetCells(10, mesh.GetCells())
        bar = source(mesh)
    held = simple.BoundaryCondition(bar, Side="Z Min")
    pressed = simple.BoundaryCondition(
        held, Type="Pressure", Pressure=1, Region="Face", FacePoint=[3, 0, 2]
    )
    solved = simple.ElasticDeformation(
        pressed, Material="Steel", Resolution=12, ElementOrder="Quadratic"
    )
    assert array(output(solved), "Reactions")[1] == pytest.approx([0, 0, 0], abs=0.2)
    pressed.StopAtFillets = 1
    assert array(output(solved), "Reactions")[1] == pytest.approx([-20, 0, 0], abs=0.2)


def test_conditions_that_were_saved_without_the_option_still_load():
    data = output(simple.BoundaryCondition(simple.Box(), Side="Z Max"))
    saved = data.NewInstance()
    saved.DeepCopy(data)
    add_array(saved.GetFieldData(), "AreteConditions", array(data, "AreteConditions")[:, :37])
    solved = simple.ElasticDeformation(source(saved), Gravity=[0, 0, -1e-3], Resolution=4)
    assert array(output(solved), "Reactions")[0] == pytest.approx([0, 0, 1e-3], abs=1e-8)
