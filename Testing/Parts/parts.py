"""Machine parts with their supports and loads, in mm, N and MPa.

python3 parts.py FOLDER    writes each part's STL there
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

Point = tuple[float, float, float]
Condition = dict[str, Any]  # the keywords of a BoundaryCondition
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


@dataclass(frozen=True)
class Feature:
    """The smooth place with the greatest stress; of symmetric twins, one."""

    low: Point  # the corners of a box, which may be a line or a point
    high: Point
    size: float  # of the elements there, at fineness 1


@dataclass(frozen=True)
class Part:
    name: str
    geometry: str  # for Gmsh's OpenCASCADE kernel
    conditions: list[Condition]
    size: float  # of the largest elements, at fineness 1
    feature: Feature | None  # None where the peak is singular, and so means nothing
    modulus: float = 210e3
    poisson_ratio: float = 0.3
    facet_angle: float = 0.22  # as Gmsh takes it
    sag: float = 0.2  # how far the STL may lie from the true surface


def region(where: str | Point) -> Condition:
    if isinstance(where, str):
        return {"Region": "Side", "Side": where}
    return {"Region": "Face", "FacePoint": list(where)}


def fixed(where: str | Point) -> Condition:
    return {"Type": "Fixed", **region(where)}


def force(where: str | Point, vector: Point) -> Condition:
    return {"Type": "Force", **region(where), "Vector": list(vector)}


def pressure(where: str | Point, value: float) -> Condition:
    return {"Type": "Pressure", **region(where), "Pressure": value}


PARTS = [
    Part(
        "plate_with_hole",
        """Box(1) = {0, -20, 0, 120, 40, 5};
        Cylinder(2) = {60, 0, -1, 0, 0, 7, 6};
        BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}""",
        [fixed("X Min"), force("X Max", (10000, 0, 0))],
        12,
        Feature((60, 6, 0), (60, 6, 5), 1.2),
    ),
    Part(
        "stepped_shaft",
        """Cylinder(1) = {0, 0, 0, 40, 0, 0, 15};
        Cylinder(2) = {40, 0, 0, 80, 0, 0, 10};
        BooleanUnion(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
        Fillet{3}{Curve In BoundingBox{39, -12, -12, 41, 12, 12}}{2}""",
        [fixed("X Min"), force("X Max", (0, -1000, 0))],
        12,
        Feature((41.5, 10, 0), (41.5, 10, 0), 0.6),
    ),
    Part(
        "grooved_shaft",
        """Cylinder(1) = {0, 0, 0, 0, 0, 100, 15};
        Torus(2) = {0, 0, 50, 15, 3};
        BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}""",
        [fixed("Z Min"), force("Z Max", (0, 0, 30000))],
        12,
        Feature((0, 12, 50), (0, 12, 50), 0.7),
    ),
    Part(
        "c_clamp",
        """Rectangle(1) = {0, 0, 0, 90, 90, 14};
        Rectangle(2) = {14, 14, 0, 90, 62, 6};
        Rectangle(3) = {70, -1, 0, 30, 92};
        BooleanDifference(4) = {Surface{1}; Delete;}{Surface{2, 3}; Delete;};
        Extrude{0, 0, 14}{Surface{4};}
        Cylinder(2) = {60, -1, 7, 0, 92, 0, 4};
        BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}""",
        [fixed((56, 7, 7)), force((56, 83, 7), (0, 1000, 0))],
        11,
        Feature((14.2, 71.5, 4), (14.2, 71.5, 10), 1.5),
    ),
    Part(
        "hook",
        """Torus(1) = {0, 0, 0, 25, 8, Pi};
        Rotate{{0, 0, 1}, {0, 0, 0}, 2 * Pi / 3}{Volume{1};}
        Torus(2) = {-25, 25 * Sqrt(3), 0, 25, 8, Pi / 3};
        Rotate{{0, 0, 1}, {-25, 25 * Sqrt(3), 0}, -Pi / 3}{Volume{2};}
        Cylinder(3) = {0, 25 * Sqrt(3), 0, 0, 25, 0, 8};
        BooleanUnion{Volume{1}; Delete;}{Volume{2, 3}; Delete;}""",
        [fixed("Y Max"), force((12.5, -21.65, 0), (0, -1000, 0))],
        9,
        Feature((-17, 0, 0), (-17, 0, 0), 2.5),
    ),
    Part(
        "thin_tube",
        """Cylinder(1) = {0, 0, 0, 150, 0, 0, 15};
        Cylinder(2) = {-1, 0, 0, 152, 0, 0, 14};
        BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}""",
        [fixed("X Min"), force("X Max", (0, -300, 0))],
        11,
        None,
    ),
    Part(
        "elbow",
        """Disk(1) = {40, 0, 0, 15};
        Disk(2) = {40, 0, 0, 13};
        BooleanDifference(3) = {Surface{1}; Delete;}{Surface{2}; Delete;};
        Extrude{0, 0, -40}{Surface{3};}
        bend() = Extrude{{0, 1, 0}, {0, 0, 0}, -Pi / 2}{Surface{3};};
        Extrude{-40, 0, 0}{Surface{bend(0)};}
        BooleanUnion{Volume{1}; Delete;}{Volume{2, 3}; Delete;}""",
        [fixed("Z Min"), force("X Min", (-1000, 0, 1000))],
        11,
        Feature((27.5, 13, 27.5), (27.5, 13, 27.5), 3),
        sag=0.03,  # coarser facets take 0.5 % from the bend's wall
    ),
    Part(
        "housing",
        """Box(1) = {-50, -35, 0, 100, 70, 50};
        Fillet{1}{Curve{:}}{6}
        Box(2) = {-48, -33, 2, 96, 66, 46};
        Fillet{2}{Abs(Boundary{Surface{Abs(Boundary{Volume{2};})};})}{4}
        Box(3) = {-60, -40, 30, 120, 80, 30};
        BooleanDifference{Volume{1}; Delete;}{Volume{2, 3}; Delete;}""",
        [fixed("Z Max"), pressure((0, 0, 2), 0.3)],
        14,
        Feature((0, 31.5, 3), (0, 31.5, 3), 2),
    ),
    Part(
        "ribbed_bracket",
        """Box(1) = {0, -20, 0, 80, 40, 55};
        Box(2) = {8, -21, 6, 80, 42, 55};
        Fillet{2}{Curve In BoundingBox{7, -22, 5, 9, 22, 7}}{6}
        BooleanDifference(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
        Box(4) = {-40, -4, -40, 80, 8, 40};
        Fillet{4}{Curve In BoundingBox{-41, -5, -1, 41, 5, 1}}{3}
        Rotate{{0, 1, 0}, {0, 0, 0}, Pi / 4}{Volume{4};}
        Translate{28, 0, 26}{Volume{4};}
        Box(5) = {1, -5, 1, 70, 10, 53};
        BooleanIntersection(6) = {Volume{4}; Delete;}{Volume{5}; Delete;};
        BooleanUnion(7) = {Volume{3}; Delete;}{Volume{6}; Delete;};
        Fillet{7}{Curve In BoundingBox{13, 3.9, 5.9, 50, 4.1, 6.1}}{3}""",
        [fixed("X Min"), force("X Max", (0, 0, -800))],
        12,
        Feature((48, 1, 6.3), (48, 1, 6.3), 1),
        sag=0.005,  # coarser facets may fold by 17° at the peak, which is a notch
    ),
    Part(
        "flexure_hinge",
        """Box(1) = {0, -6, 0, 80, 12, 10};
        Cylinder(2) = {25, 6.25, -1, 0, 0, 12, 6};
        Cylinder(3) = {25, -6.25, -1, 0, 0, 12, 6};
        BooleanDifference{Volume{1}; Delete;}{Volume{2, 3}; Delete;}""",
        [fixed("X Min"), force("X Max", (0, -1, 0))],
        12,
        Feature((24.5, -0.25, 0), (25.5, 0.25, 10), 0.9),
        facet_angle=0.05,  # the usual facets would thicken the neck by 2 %
    ),
    Part(
        "split_ring",
        """Cylinder(1) = {0, 0, 0, 0, 0, 5, 28};
        Cylinder(2) = {0, 0, -1, 0, 0, 7, 20};
        Box(3) = {0, -0.05, -1, 30, 0.1, 7};
        Cylinder(4) = {23.5, -5, -1, 0, 0, 7, 2};
        Cylinder(5) = {23.5, 5, -1, 0, 0, 7, 2};
        BooleanDifference{Volume{1}; Delete;}{Volume{2:5}; Delete;}""",
        [fixed((23.5, -7, 2.5)), force((23.5, 7, 2.5), (0, 150, 0))],
        7,
        Feature((-20, 0, 0), (-20, 0, 5), 2.5),
    ),
    Part(
        "curved_sheet",
        """Cylinder(1) = {0, 0, 0, 0, 0, 25, 50, Pi};
        Cylinder(2) = {0, 0, -1, 0, 0, 27, 49.8};
        BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}""",
        [fixed((-49.9, 0, 12.5)), force((49.9, 0, 12.5), (0.02, 0, 0))],
        5,
        Feature((0, 49.8, 0), (0, 50, 25), 4),
    ),
    Part(
        "rubber_mount",
        """Cylinder(1) = {0, 0, 0, 0, 0, 50, 20};
        Torus(2) = {0, 0, 25, 21, 10};
        BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}""",
        [fixed("Z Min"), force("Z Max", (0, 0, -50))],
        11,
        Feature((0, 11, 25), (0, 11, 25), 2),
        modulus=5,
        poisson_ratio=0.4999,
    ),
]


def run_gmsh(folder: Path, part: Part, settings: str, *options: str) -> None:
    (folder / "part.geo").write_text(f'SetFactory("OpenCASCADE");\n{part.geometry}\n{settings}\n')
    subprocess.run(["gmsh", "part.geo", *options], cwd=folder, capture_output=True, check=True)


def write_stl(part: Part, path: Path) -> None:
    """With no mesh, Gmsh saves OpenCASCADE's own facets: few on flat faces, about 6° on curved."""
    settings = f"Mesh.StlAngularDeflection = {part.facet_angle};"
    settings += f"Mesh.StlLinearDeflection = {part.sag};"
    # Later versions take the sag as a share of each curve, so that faces do not meet.
    options = subprocess.run(["gmsh", "-help_options"], capture_output=True, text=True, check=True)
    if "StlLinearDeflectionRelative" in options.stdout + options.stderr:
        settings += "Mesh.StlLinearDeflectionRelative = 0;"
    with tempfile.TemporaryDirectory() as name:
        run_gmsh(Path(name), part, settings, "-0", "-bin", "-format", "stl", "-o", "part.stl")
        content = (Path(name) / "part.stl").read_bytes()
    facets = np.frombuffer(content, FACET, offset=84).copy()

    # Each face is cut on its own, so that neighbours' points differ by roundings.
    points = facets["corners"].reshape(-1, 3)
    twins = [min(near) for near in KDTree(points).query_ball_point(points, 1e-4)]
    facets["corners"] = points[twins].reshape(-1, 3, 3)
    facets = facets[[len(set(corners)) == 3 for corners in np.reshape(twins, (-1, 3))]]
    path.write_bytes(content[:80] + len(facets).to_bytes(4, "little") + facets.tobytes())


if __name__ == "__main__":
    for each in PARTS:
        write_stl(each, Path(sys.argv[1]) / f"{each.name}.stl")
