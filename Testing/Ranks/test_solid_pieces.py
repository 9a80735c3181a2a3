"""Elasticity of images and closed surfaces on several ranks, against that on one."""

import numpy as np
import pytest
from bridge import add_array, field, image, polydata
from checks import LOG
from closed_solids import prism
from paraview.simple import BoundaryCondition, ElasticDeformation
from pieces import (
    assert_same,
    assert_same_fields,
    at_cells,
    at_points,
    both,
    layouts,
    piece,
    port,
    positions,
    split,
)
from ranks import given
from shapes import gyroid
from solid_meshes import block
from surfaces import torus

TOTALS = [
    "Reactions",
    "StrainEnergy",
    "MaximumVonMises",
    "SolidVolume",
    "SolidBounds",
    "DegreesOfFreedom",
    "RemovedElements",
]
FIELDS = at_points("Displacement", "VonMises")
FEW = layouts((3, "even"), (4, "gaps"), only=True)


def foam(on_cells=False, size=26):
    values = (gyroid(size, 1.5) > -0.6)[:, : size - 5].astype(np.float32) * np.linspace(
        1, 3, size, dtype=np.float32
    )
    values[8:13, 8:13, 9:17] = 0
    values[10, 10, 11:15] = 1  # an island across the middle
    return image(values, (1, 1.2, 0.9), on_cells=on_cells)


def bend(source, vector=(0, 0, -1e-3), held=(1, 1, 1), **properties):
    fixed = BoundaryCondition(source, Side="X Min", Axes=held)
    loaded = BoundaryCondition(fixed, Type="Force", Side="X Max", Vector=vector)
    return ElasticDeformation(
        loaded, **{"Threshold": 0.5, "Tolerance": 1e-9, "DisplacementScale": 0, **properties}
    )


def assert_same_solution(whole, job, tolerance=1e-5):
    assert job.each(lambda data: field(data, "Converged")) == [1] * job.count
    assert_same_fields(whole, job, TOTALS, tolerance)
    assert_same(whole, job, FIELDS, tolerance, repeats=True)


@layouts()
@pytest.mark.parametrize("on_cells", [False, True])
def test_a_foam_with_an_island(layout, on_cells):
    whole, job = both(layout, lambda s: bend(s, ComputeElements=1), foam(on_cells))
    assert field(port(whole), "RemovedElements") >= 4
    assert_same_solution(whole, job)
    assert_same(whole, job, at_cells("VonMises"), 1e-5, 1)
    assert_same(whole, job, at_points("Displacement", "VonMises", "ConditionId"), 1e-5, 1, True)


@FEW
@pytest.mark.parametrize(
    "properties",
    [
        {"Precision": "Double", "Cycle": "W"},
        {"Cycle": "F", "Smoother": "Jacobi"},
        {"Smoother": "Gauss-Seidel"},
        {"Solver": "Block Jacobi CG", "MaximumIterations": 5000},
        {"Solver": "Direct"},
        {"ModulusSource": "Power Law", "PowerLaw": [1, 2, 0], "Gravity": [0, 1e-7, 0]},
        {"Model": "Corotational", "vector": (0, 0, -0.3)},
        {"held": (1, 0, 0), "vector": (1e-2, 0, 0)},
    ],
    ids=str,
)
def test_solvers_and_models(layout, properties):
    assert_same_solution(*both(layout, lambda s: bend(s, **properties), foam(size=18)), 2e-5)


@FEW
def test_a_motion_goes_on_from_frame_to_frame(layout):
    def make(source):
        return bend(
            source,
            Analysis="Dynamic",
            TimeStep=20,
            NumberOfTimeSteps=6,
            Model="Corotational",
            Integrator="Newmark",
        )

    data = image(np.ones((6, 7, 20)))
    job, whole = split(layout, make, data), make(given(data))
    for time in (40, 100, 20):
        job.update(time=time)
        whole.GetClientSideObject().UpdateTimeStep(time, 0, 1, 0)
        assert_same_solution(whole, job, 1e-4)
        assert_same_fields(whole, job, ["KineticEnergy"], 1e-4)


@FEW
def test_regions_and_arrays(layout):
    data = image(np.ones((10, 12, 24)))
    z, y, x = np.indices((10, 12, 24)).reshape(3, -1)
    add_array(data.GetPointData(), "Marks", ((y == 0) & (x > 6)).astype(np.uint8))
    add_array(data.GetPointData(), "Shift", 1e-3 * np.c_[z, x, y])

    def make(source):
        moved = BoundaryCondition(
            source,
            Type="Displacement",
            Region="Array",
            RegionArray=["POINTS", "Marks"],
            ValueArray=["POINTS", "Shift"],
        )
        pressed = BoundaryCondition(
            moved, Type="Pressure", Pressure=1e-3, Region="Face", FacePoint=[-9, 1, 5]
        )
        return ElasticDeformation(
            pressed, Threshold=0.5, Tolerance=1e-9, BodyForceArray=["POINTS", "Shift"]
        )

    assert_same_solution(*both(layout, make, data))


@layouts((3, "scattered"), (3, "ghosts"))
def test_a_closed_surface(layout):
    def make(source):
        fixed = BoundaryCondition(source, Region="Plane", Origin=[-1, 0, 0], Normal=[-1, 0, 0])
        pressed = BoundaryCondition(
            fixed, Type="Pressure", Pressure=1e-3, Region="Sphere", Center=[1, 0, 1], Radius=1.5
        )
        return ElasticDeformation(
            pressed, Resolution=24, Tolerance=1e-9, SubdivideSurface=layout[0] == 4
        )

    whole, job = both(layout, make, polydata(*torus()))
    assert_same_solution(whole, job)
    assert_same(whole, job, at_cells(), 1e-6)


@layouts((3, "scattered"), (3, "ghosts"))
def test_finite_cells(layout):
    def make(source):
        return bend(source, YoungsModulus=1e3)

    whole, job = both(layout, make, polydata(*prism([(0, 0), (9, 1), (9, 2), (0, 3)], 0, 1)))
    assert_same_solution(whole, job)


@layouts((2, "even"), only=True)
@pytest.mark.parametrize("marking", [0, 1])
def test_a_mark_between_two_pieces_counts_if_either_has_it(layout, marking):
    def pieces(rank, count):
        data = piece(image(np.ones((6, 6, 13))), "even", rank, count)
        add_array(
            data.GetPointData(),
            "Marks",
            1.0 * (positions(data)[:, 0] == 0) * (count == 1 or rank == marking),
        )
        return data

    def make(source):
        held = BoundaryCondition(source, Region="Array", RegionArray=["POINTS", "Marks"])
        return ElasticDeformation(
            held, Scalars=["POINTS", "Value"], Threshold=0.5, Gravity=[0, 0, -1e-5], Tolerance=1e-9
        )

    assert_same_solution(*both(layout, make, pieces))


@FEW
@pytest.mark.parametrize("as_mesh", [False, True])
def test_another_load_repeats_no_set_up(layout, as_mesh):
    data = block("hexahedron 8", [12, 4, 4], [6, 2, 2]).grid() if as_mesh else foam()
    ends = []
    job = split(layout, lambda each: ends.append(bend(each)) or ends[-1], data).update()
    for end in ends:
        end.Input.Vector = [0, 2e-4, 0]
    whole = bend(given(data), vector=(0, 2e-4, 0))
    whole.GetClientSideObject().UpdatePiece(0, 1, 0)
    assert_same_fields(whole, job.update(), ["Reactions", "StrainEnergy"], 1e-6)
    assert set(job.each(lambda each: field(each, "ReusedSetUp"))) == {1}
    assert all("not connected" in each for each in LOG.take())
