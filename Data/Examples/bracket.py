"""The part 42400-IDGH.stl of VTK's data, bolted at its flanges and pressed on its lug."""

import argparse
from pathlib import Path
from typing import Any

from bridge import field, output
from demo import read
from paraview import simple
from pictures import Picture, smoothly_shaded

# A point on a hole's axis is nearest to its wall. The part is in inches.
HOLES = [
    (129.91, 84.05),
    (130.85, 81.24),
    (127.45, 82.3),
    (128.17, 90.98),
    (126.87, 89.2),
    (125.62, 91.77),
    (124.07, 89.8),
]
LUG = [133.3, 86.3, 226.43]
POUNDS, ALUMINIUM_PSI = 100, 1e7


def press(part: Any, resolution: int) -> Any:
    for x, y in HOLES:
        part = simple.BoundaryCondition(part, Region="Face", FacePoint=[x, y, 226.25])
    loaded = simple.BoundaryCondition(
        part, Type="Force", Region="Face", FacePoint=LUG, Vector=[0, 0, -POUNDS]
    )
    return simple.ElasticDeformation(
        loaded,
        YoungsModulus=ALUMINIUM_PSI,
        PoissonRatio=0.33,
        Resolution=resolution,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", type=Path)
    parser.add_argument("--resolution", type=int, default=0)
    parser.add_argument("--picture", type=Path, default=Path("bracket.png"))
    arguments = parser.parse_args()
    solved, picture = (
        press(read(arguments.part), arguments.resolution),
        Picture(),
    )
    for name in ("DegreesOfFreedom", "Seconds", "MaximumVonMises", "MaximumVonMisesLocation"):
        print(name, field(output(solved), name))
    picture.show_values(smoothly_shaded(solved), "POINTS", "VonMises")
    picture.save(arguments.picture, (1, -1.5, 1.3), (0, 0, 1))


if __name__ == "__main__":
    main()
