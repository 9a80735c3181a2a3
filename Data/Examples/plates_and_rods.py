"""The share of plates and rods in a porous scan such as bone, and their thickness."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bridge import array, field, output
from demo import read
from paraview import simple


@dataclass
class Part:
    count: int
    size: float  # the rods' length, the plates' area
    thickness: float
    volume: float


def rods_and_plates(skeleton: Any) -> tuple[Part, Part]:
    """From the Segments table of either filter. Rods count as cylinders, plates as slabs."""
    table = output(skeleton, 2)
    length, area, radius = (array(table, name) for name in ("Length", "Area", "MeanRadius"))

    def part(size: np.ndarray, section: np.ndarray) -> Part:
        thickness = 2 * np.average(radius, weights=size) if size.any() else 0
        return Part(np.count_nonzero(size), size.sum(), float(thickness), size @ section)

    return part(length, np.pi * radius**2), part(area, 2 * radius)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument(
        "threshold", type=float, nargs="?", help="the least value of the solid (from the histogram)"
    )
    arguments = parser.parse_args()
    scan = read(arguments.scan)
    voxel = min(output(scan).GetSpacing())
    axis = simple.MedialAxis(scan)
    if arguments.threshold is not None:
        axis.Threshold = arguments.threshold
    threshold = field(output(axis), "AppliedThreshold")
    skeletons = {
        "Ridges": simple.DimensionAwareRidges(
            scan, Scale=voxel, NumberOfScales=6, ValueRange=[threshold, 1e300]
        ),
        "MedialAxis": axis,
    }
    for name, skeleton in skeletons.items():
        rods, plates = rods_and_plates(skeleton)
        for kind, measure, part in [("rods", "length", rods), ("plates", "area", plates)]:
            share = part.volume / max(rods.volume + plates.volume, 1e-300)
            print(
                f"{name:10} {part.count:5} {kind:6} {share:6.1%} of the volume, "
                f"thickness {part.thickness:.3g}, {measure} {part.size:.4g}"
            )


if __name__ == "__main__":
    main()
