"""Machine parts with default settings, beside converged quadratic tetrahedra."""

import shutil

import pytest
from bridge import field, output
from checks import LOG, real
from comparison import deformed, figures, loaded, pressed_case, reference
from parts import PARTS


@pytest.mark.skipif(not shutil.which("gmsh"), reason="gmsh is not installed")
@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.name)
def test_deflection_and_peak_agree_with_calculix(part, tmp_path):
    given = loaded(part, tmp_path)
    solver = deformed(part, given)
    found = figures(solver)
    deflection, peak = found.errors(reference(part))
    assert abs(deflection) < 0.03
    assert abs(peak) < 0.1
    assert ["keeps growing" in message for message in LOG.take()] == [True] * (part.feature is None)

    # CalculiX has the exact faces, which differ from the STL's by about as much as the estimates.
    estimate = field(output(solver), "EstimatedError")
    assert abs(deflection) < 2 * estimate + 0.005
    assert estimate <= 0.03
    if part.feature is None:  # a thin tube turns oval, which takes next to no energy
        finer = figures(deformed(part, given, ErrorTolerance=1e-3))
        assert abs(found.errors(finer)[0]) < 2 * estimate
        assert all("keeps growing" in message for message in LOG.take())


def test_a_housing_changes_by_less_than_twice_its_estimate():
    coarse, fine = (
        pressed_case(real("surfaces/piboy_case.vtp"), ErrorTolerance=t) for t in (0.1, 0.03)
    )
    change = figures(coarse).errors(figures(fine))[0]
    assert abs(change) < 2 * field(output(coarse), "EstimatedError")
    assert field(output(fine), "EstimatedError") <= 0.03
    assert all("keeps growing" in message for message in LOG.take())
