"""From a scan of bone to its apparent modulus and its failure load after Pistoia et al. (2002)."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bridge import array, field, output
from demo import read
from paraview import simple

STRAIN = 0.01
# Bone fails when this share of its tissue is strained beyond this much.
CRITICAL_SHARE, CRITICAL_STRAIN = 0.02, 0.007


@dataclass
class Strength:
    apparent_modulus: float
    failure_load: float


def compress(scan: Any, threshold: float | None, modulus: float) -> Strength:
    """Along Z, between frictionless plates."""
    data = output(scan)
    width, depth, height = np.multiply(data.GetDimensions(), data.GetSpacing())
    held = simple.BoundaryCondition(scan, Side="Z Min", Axes=[0, 0, 1])
    pressed = simple.BoundaryCondition(
        held, Type="Displacement", Side="Z Max", Axes=[0, 0, 1], Vector=[0, 0, -STRAIN * height]
    )
    solved = simple.ElasticDeformation(pressed, YoungsModulus=modulus)
    if threshold is not None:
        solved.Threshold = threshold
    result = output(solved)
    force = array(result, "Reactions")[0, 2]
    energy = array(result, "StrainEnergyDensity")[array(result, "Solid") > 0]
    effective_strain = np.quantile(np.sqrt(2 * energy / modulus), 1 - CRITICAL_SHARE)
    print(f"{field(result, 'DegreesOfFreedom')} unknowns, {field(result, 'Iterations')} iterations")
    return Strength(force / (width * depth) / STRAIN, force * CRITICAL_STRAIN / effective_strain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument(
        "threshold", type=float, nargs="?", help="the least value of bone (from the histogram)"
    )
    parser.add_argument(
        "--modulus", type=float, default=1e4, help="of the tissue (10000, in MPa for a scan in mm)"
    )
    arguments = parser.parse_args()
    found = compress(read(arguments.scan), arguments.threshold, arguments.modulus)
    print(f"apparent modulus {found.apparent_modulus:.4g}, failure load {found.failure_load:.4g}")


if __name__ == "__main__":
    main()
