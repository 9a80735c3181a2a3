"""Every solver and analysis on meshes, against CalculiX and closed forms."""

import shutil

import calculix
import gmsh_part
import known_answers
import numpy as np
import pytest
from bridge import array, field, output
from checks import LOG, assert_refused, real
from feast_models import FEAST, QUAD
from paraview.simple import BoundaryCondition, ElasticDeformation
from solid_meshes import block

needs_peers = pytest.mark.skipif(
    not (shutil.which(calculix.PROGRAM) and shutil.which(gmsh_part.PROGRAM)),
    reason="calculix-ccx or gmsh is not installed",
)
CHOICES = [
    {},
    {"Precision": "Double", "Cycle": "W"},
    {"Solver": "Multigrid", "Cycle": "F"},
    {"Smoother": "Gauss-Seidel"},
    {"Smoother": "Jacobi"},
    {"Solver": "CG"},
    {"Solver": "Block Jacobi CG"},
    {"Solver": "Direct"},
]


def assert_same(solved, expected, tolerance=1e-5):
    assert (
        abs(array(output(solved), "Displacement") - expected).max()
        < tolerance * abs(expected).max()
    )


@needs_peers
def test_a_mesh_from_gmsh_agrees_with_calculix(tmp_path):
    assert known_answers.beside_calculix(tmp_path, CHOICES) < 1e-5
    assert ["were skipped" in message for message in LOG.take()] == [True] * len(CHOICES)


@needs_peers
@pytest.mark.parametrize("kind", ["hexahedron 8", "hexahedron 20"])
def test_distorted_hexahedra_agree_with_calculix(tmp_path, kind):
    mesh, gravity = block(kind, (12, 5, 5), (3, 1, 1), jitter=0.2), [0, -1e-4, 2e-5]
    calculix.write_job(
        tmp_path,
        mesh.points,
        [calculix.Part(mesh.cells, 1, 0.3, 1)],
        mesh.points[:, 0] == 0,
        gravity,
    )
    assert_same(
        ElasticDeformation(
            BoundaryCondition(mesh.source()), Gravity=gravity, ElementOrder="As Input"
        ),
        calculix.run_job(tmp_path),
    )


@pytest.mark.parametrize(
    "more",
    [{}, {"Analysis": "Dynamic", "TimeStep": 3, "NumberOfTimeSteps": 1}],
    ids=["static", "dynamic"],
)
@pytest.mark.parametrize(
    "choice",
    [
        *CHOICES,
        *(
            {"Solver": FEAST, **each}
            for each in (
                {},
                {"Smoother": "ADI-TRIGS", "Cycle": "F"},
                {"Precision": "Double", "Cycle": "W", "SmoothingSteps": 3},
            )
        ),
    ],
    ids=str,
)
def test_refined_quadrilaterals_equal_their_elements_given_as_input(choice, more):
    """The support ends between the input's nodes, and the two share no operator."""

    def solve(given, **properties):
        held = BoundaryCondition(given, Region="Sphere", Center=[0, 0.3, 0], Radius=0.45)
        solved = ElasticDeformation(
            held,
            Gravity=[0, -1e-3, 0],
            DisplacementScale=0,
            MaximumIterations=5000,
            **more,
            **properties,
        )
        solved.UpdatePipeline(3)
        return solved

    refined = solve(
        block(QUAD, (5, 3), (2, 1), jitter=0.25).source(),
        Refinements=3,
        ComputeElements=1,
        **choice,
    )
    elements = output(refined, 1)
    plain = solve(
        known_answers.quadrilaterals_of(elements).source(), Solver="Direct", ElementOrder="As Input"
    )
    assert_same(plain, array(elements, "Displacement"))
    assert array(output(plain), "VonMises") == pytest.approx(array(elements, "VonMises"), abs=1e-6)


def test_automatic_takes_line_smoothers_for_stretched_patches():
    held = BoundaryCondition(block(QUAD, (2, 2), (1, 64)).source())
    automatic, points = (
        output(ElasticDeformation(held, Gravity=[0, -1e-6, 0], Refinements=5, Solver=each))
        for each in ("Automatic", "Multigrid CG")
    )
    assert 3 * field(automatic, "Iterations") < field(points, "Iterations")


def test_a_coarse_mesh_beyond_the_lu_is_coarsened_further():
    held = BoundaryCondition(block(QUAD, (60, 40), (3, 2), jitter=0.2).source())
    feast, direct = (
        ElasticDeformation(held, Gravity=[0, -1e-4, 0], Refinements=1, Solver=each)
        for each in (FEAST, "Direct")
    )
    assert_same(feast, array(output(direct), "Displacement"))
    assert field(output(feast), "Iterations") <= 8


@pytest.mark.parametrize("kind", ["triangle 3", "hexahedron 8", "tetrahedron 10"])
def test_algebraic_multigrid_hardly_slows_with_the_size(kind):
    for n in (20, 160) if known_answers.is_flat(kind) else (6, 14):
        mesh = block(
            kind, (2 * n, n, n)[: 2 if known_answers.is_flat(kind) else 3], (2, 1, 1), 0.15
        )
        assert (
            field(
                output(
                    ElasticDeformation(
                        BoundaryCondition(mesh.source()),
                        Gravity=[0, -1e-4, 0],
                        ElementOrder="As Input",
                    )
                ),
                "Iterations",
            )
            <= 16
        )


@pytest.mark.parametrize(
    ("kind", "counts"), [("quadrilateral 9", (100, 2)), ("hexahedron 20", (60, 1, 1))]
)
def test_a_slender_cantilever_follows_the_elastica(kind, counts):
    mesh = block(kind, counts, (40, 1, 1))
    loaded = BoundaryCondition(
        BoundaryCondition(mesh.source()), Type="Force", Side="X Max", Vector=[0, -2 / 12 / 40**2, 0]
    )
    result = output(ElasticDeformation(loaded, Model="Corotational", PoissonRatio=0))
    tip = array(result, "Displacement")[mesh.points[:, 0] == 40].mean(axis=0) / 40
    assert tip[:2] == pytest.approx([-0.1606, -0.4935], rel=0.01)


@pytest.mark.parametrize("model", ["Linear", "Corotational"])
def test_the_first_frequency_is_that_of_beam_theory(model):
    period = 2 * np.pi / (1.8751**2 * np.sqrt(1 / 12) / 30**2)
    mesh = block("quadrilateral 8", (30, 2), (30, 1))
    swinging = ElasticDeformation(
        BoundaryCondition(mesh.source()),
        Gravity=[0, -1e-8, 0],
        Model=model,
        Analysis="Dynamic",
        Integrator="Newmark",
        TimeStep=period / 80,
        NumberOfTimeSteps=160,
    )
    energies = []
    for step in range(120, 161):
        swinging.UpdatePipeline(step * period / 80)
        energies.append(
            field(swinging.GetClientSideObject().GetOutputDataObject(0), "StrainEnergy")
        )
    assert np.argmin(energies) >= 37
    assert energies[-1] < 0.01 * energies[0]


@pytest.mark.parametrize(
    "name", ["wheelset", "multi_material_cylinder_plate", "bridge3d", "CylinderQuadratic"]
)
@pytest.mark.parametrize("order", ["As Input", "Quadratic"])
def test_every_real_solid_carries_its_weight(name, order):
    reader = real(f"solids/{name}.vtk")
    held = BoundaryCondition(reader, Side="Z Min" if name == "CylinderQuadratic" else "X Min")
    table = {
        "ModulusSource": "Table",
        "MaterialArray": ["CELLS", "mat_id"],
        "MaterialTable": [x for k in range(1, 5) for x in (k, 10.0**k, 0.3, 1)],
    }
    result = output(
        ElasticDeformation(
            held,
            Gravity=[0, -1e-9, 0],
            ElementOrder=order,
            **table if name.startswith("multi") else {},
        )
    )
    assert all("too stiff" in message or "25 cells" in message for message in LOG.take())
    assert field(result, "Converged") == 1
    assert field(result, "Reactions") == pytest.approx(
        [0, 1e-9 * field(result, "SolidVolume"), 0], abs=1e-14 * field(result, "SolidVolume")
    )


def test_feast_refuses_other_elements():
    held = BoundaryCondition(block("triangle 3", (2, 2), (1, 1)).source())
    assert_refused(
        ElasticDeformation(held, Solver=FEAST, Refinements=2), "needs linear quadrilaterals"
    )
