"""Meshes that rounding, Transform and Clip have been over."""

import numpy as np
import pytest
from bridge import array, field, output
from checks import LOG, warned
from feast_models import QUAD
from paraview import simple
from paraview.simple import BoundaryCondition, ElasticDeformation
from scipy.spatial.transform import Rotation
from solid_meshes import Mesh, block

HEX = "hexahedron 8"
BEAM = block(HEX, (8, 2, 2), (4, 1, 1))


def loaded(given, force, **properties):
    ends = BoundaryCondition(BoundaryCondition(given), Type="Force", Side="X Max", Vector=force)
    return ElasticDeformation(ends, **{"PoissonRatio": 0, "Tolerance": 1e-10, **properties})


@pytest.mark.parametrize("refinements", [0, 2])
@pytest.mark.parametrize("fault", ["noise", "turn"])
def test_a_side_is_whole_though_not_quite_flat(fault, refinements):
    noise = np.random.default_rng(0).normal(0, 1e-5, BEAM.points.shape)
    turn = Rotation.from_euler("z", 0.01, degrees=True)
    points = BEAM.points + noise if fault == "noise" else turn.apply(BEAM.points)
    given = Mesh(points, BEAM.cells, HEX).source()
    result = output(loaded(given, [0.01, 0, 0], Refinements=refinements))
    assert array(result, "VonMises") == pytest.approx(0.01, rel=0.01)
    pressed = BoundaryCondition(BoundaryCondition(given), Type="Pressure", Side="Y Max", Pressure=1)
    result = output(ElasticDeformation(pressed, YoungsModulus=1e5, Refinements=refinements))
    assert array(result, "Reactions")[1] == pytest.approx([0, -4, 0], abs=1e-3)


def test_a_side_that_is_an_edge_is_warned_of():
    turned = Mesh(Rotation.from_euler("z", 0.3).apply(BEAM.points), BEAM.cells, HEX).source()
    held = BoundaryCondition(turned, Region="Face", FacePoint=[-0.15, 0.48, 0.5])
    pulled = BoundaryCondition(held, Type="Force", Side="X Max", Vector=[1e-4, 0, 0])
    warned(ElasticDeformation(pulled), "no flat face")


def test_blocks_join_to_rounding():
    other = BEAM.mapped(lambda x, y, z: [x + 4, y * (1 + 1e-9), z + 1e-16])
    solved = loaded(simple.GroupDatasets(Input=[BEAM.source(), other.source()]), [0.01, 0, 0])
    assert field(output(solved), "MaximumVonMises") == pytest.approx(0.01, rel=1e-6)


@pytest.mark.parametrize("order", ["As Input", "Quadratic"])
def test_the_slivers_of_a_clip_make_no_peak(order):
    clip = simple.Clip(block(HEX, (8, 3, 3), (4, 1, 1)).source())
    clip.ClipType.Origin, clip.ClipType.Normal = [2, 0.613, 0.507], [0.00989, 1, 0.3942]
    solved = loaded(clip, [0, -1, 0], YoungsModulus=1e5, ElementOrder=order, ComputeElements=1)
    peak = field(output(solved), "MaximumVonMises")
    LOG.take()
    # The section is about 0.6 high and 1 wide, so M c / I is about 4 * 0.3 / 0.018.
    assert 67 / 2 < peak < 67 * 2


def test_automatic_solves_a_slender_beam_of_stretched_patches():
    beam = block(QUAD, (2, 2), (25, 1)).source()
    results = [
        output(
            loaded(
                beam, [0, -1e-6, 0], Refinements=4, Solver=solver, PoissonRatio=0.3, Tolerance=1e-6
            )
        )
        for solver in ("Automatic", "Multigrid CG")
    ]
    assert field(results[0], "Converged")
    assert field(results[0], "StrainEnergy") == pytest.approx(
        field(results[1], "StrainEnergy"), rel=1e-5
    )


def test_a_corotational_load_near_rounding_bends_as_a_linear_one():
    bar = block(HEX, (20, 2, 2), (10, 1, 1)).source()
    linear, turning = (
        array(
            output(loaded(bar, [0, -0.1, 0], YoungsModulus=2e11, Model=model, Tolerance=1e-6)),
            "Displacement",
        )
        for model in ("Linear", "Corotational")
    )
    assert all("rounding" in message for message in LOG.take())
    assert abs(turning - linear).max() < 0.01 * abs(linear).max()


def test_a_solid_without_loads_is_warned_of():
    warned(ElasticDeformation(BoundaryCondition(BEAM.source())), "Nothing loads")
