import numpy as np
import pytest
import shapes
from bridge import array, cell_array, field, output, points_of, polydata, source, triangles_of
from checks import assert_refused, real, warned
from paraview import simple
from scipy import sparse
from scipy.sparse.linalg import spsolve


def direct_map(points, triangles):
    """The cotangent map by SuperLU, as complex numbers around 0."""
    laplacian = sparse.csr_matrix((len(points),) * 2)
    for k in range(3):
        apex, a, b = np.roll(triangles, k, axis=1).T
        u, v = points[a] - points[apex], points[b] - points[apex]
        cotangent = (u * v).sum(axis=1) / np.linalg.norm(np.cross(u, v), axis=1)
        laplacian += sparse.csr_matrix((cotangent, (a, b)), laplacian.shape)
    laplacian = sparse.csgraph.laplacian(laplacian + laplacian.T).tocsr()
    edges = set(zip(triangles.ravel(), np.roll(triangles, -1, axis=1).ravel(), strict=True))
    following = {a: b for a, b in edges if (b, a) not in edges}
    border = [min(following)]
    while len(border) < len(following):
        border.append(following[border[-1]])
    steps = np.linalg.norm(points[border] - points[np.roll(border, 1)], axis=1)
    uv = np.zeros(len(points), complex)
    uv[border] = 0.5 * np.exp(2j * np.pi * np.cumsum(steps) / steps.sum())
    inner = np.setdiff1d(np.unique(triangles), border)
    uv[inner] = spsolve(laplacian[inner][:, inner].astype(complex), -(laplacian @ uv)[inner])
    return uv


def distance_from_direct(surface, **properties):
    result = output(simple.HarmonicParameterization(surface, Cuts="Topology Only", **properties))
    points, welded = np.unique(points_of(result), axis=0, return_inverse=True)
    expected = direct_map(points, welded[triangles_of(result)])[welded]
    uv = (array(result, "UV").astype(float) - 0.5) @ [1, 1j]
    turn = np.vdot(expected, uv)
    assert field(result, "Converged") == 1
    return np.abs(uv - expected * turn / abs(turn)).max()


@pytest.mark.parametrize("backend", ["Serial", "SIMD", "OpenMP"])
def test_hills_agree_with_a_direct_solve(backend):
    assert distance_from_direct(source(polydata(*shapes.hills(70))), Backend=backend) < 1e-6


@pytest.mark.parametrize("name", ["face.obj", "mountain.obj"])
def test_real_disks_agree_with_a_direct_solve(name):
    assert distance_from_direct(real(f"surfaces/{name}"), Weights="Cotangent") < 1e-6


def test_points_cells_and_arrays_keep_their_order():
    points, triangles = shapes.hills(8)
    surface = polydata(np.vstack([points, [[9, 9, 9]]]), triangles)
    surface.SetLines(cell_array([[0, 1]]))
    mapped = simple.HarmonicParameterization(simple.Elevation(source(surface)))
    result, flat = output(mapped), output(mapped, 1)
    assert np.array_equal(triangles_of(result), triangles)
    assert np.array_equal(points_of(result)[:-1], points)
    assert result.GetPointData().GetTCoords().GetName() == "UV"
    assert array(result, "UV").dtype == np.float32
    assert len(array(result, "Elevation")) == len(points) + 1
    assert len(array(result, "AreaDistortion")) == len(triangles) + 1
    assert np.array_equal(points_of(flat)[:, :2], array(result, "UV"))
    assert array(output(mapped, 2), "Residual")[-1] < 1e-8


def test_soup_and_mixed_winding_give_the_same_map():
    points, triangles = shapes.hills(20)
    clean = output(simple.HarmonicParameterization(source(polydata(points, triangles))))
    triangles[1::3] = triangles[1::3, ::-1]
    soup = polydata(points[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3))
    radius = [
        np.linalg.norm(array(result, "UV") - 0.5, axis=1)
        for result in (clean, output(simple.HarmonicParameterization(source(soup))))
    ]
    assert radius[1] == pytest.approx(radius[0][triangles.ravel()], abs=1e-6)


def test_a_flat_disk_has_no_distortion():
    result = output(simple.HarmonicParameterization(source(polydata(*shapes.disk(30)))))
    assert array(result, "AngleDistortion") == pytest.approx(1, abs=1e-3)
    assert array(result, "AreaDistortion") == pytest.approx(1, abs=1e-3)


def test_too_few_iterations_warn():
    mapped = simple.HarmonicParameterization(
        source(polydata(*shapes.hills(60))), MaximumIterations=4
    )
    assert field(warned(mapped, "MaximumIterations"), "Converged") == 0


def test_other_shapes_than_disks_are_refused():
    assert_refused(simple.HarmonicParameterization(simple.Sphere()), "closed")
    assert_refused(simple.HarmonicParameterization(simple.Cylinder(Capping=0)), "2 borders")
