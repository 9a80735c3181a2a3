"""A bar in tension, whose displacement is known however the bar is meshed."""

from typing import Any

import numpy as np
import pytest
from bridge import array, output, points_of
from paraview import simple
from stock_answers import data_sets, result_field

STRAIN = 1e-3


def pulled(given: Any, **properties: Any) -> Any:
    """Along X, without a sideways contraction for the support to hinder."""
    held = simple.BoundaryCondition(given, Side="X Min")
    loaded = simple.BoundaryCondition(held, Type="Traction", Side="X Max", Vector=[STRAIN, 0, 0])
    return simple.ElasticDeformation(loaded, PoissonRatio=0, DisplacementScale=0, **properties)


def assert_stretched_evenly(solved: Any, volume: float) -> None:
    assert result_field(solved, "SolidVolume") == pytest.approx(volume, rel=1e-5)
    assert result_field(solved, "StrainEnergy") == pytest.approx(volume * STRAIN**2 / 2, rel=1e-4)
    assert result_field(solved, "MaximumVonMises") == pytest.approx(STRAIN, rel=0.01)
    start, end = result_field(solved, "SolidBounds")[:2]
    for block in data_sets(output(solved)):
        if block.IsA("vtkPointSet"):
            expected = np.outer(points_of(block)[:, 0] - start, [STRAIN, 0, 0])
            found = array(block, "Displacement")
            assert abs(found - expected).max() < 1e-3 * STRAIN * (end - start)
