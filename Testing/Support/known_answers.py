"""Elastic problems on meshes whose answers are published or in closed form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import calculix
import feast_models
import gmsh_part
import numpy as np
from bridge import array, field, output, points_of
from feast_models import FEAST, QUAD, on
from numpy.typing import NDArray
from paraview.simple import BoundaryCondition, ElasticDeformation, UnstructuredCellTypes
from solid_meshes import Mesh, lattice
from vtkmodules.util.numpy_support import vtk_to_numpy

NU = 0.3
MU, LAMBDA = 1 / (2 + 2 * NU), NU / ((1 + NU) * (1 - 2 * NU))
STRAIN = {"PlaneModel": "Plane Strain", "DisplacementScale": 0}
PATCH_LIMIT = 2e-7  # the rounding of a float
PATCH_VARIANTS: list[dict[str, Any]] = [
    {"ElementOrder": "As Input"},
    {"ElementOrder": "As Input", "Refinements": 1},
    {},
]
BLOCK_ITERATIONS = {0.4: 4, 0.45: 5, 0.48: 7.5}
Manufactured = Callable[[int, str], tuple[float, float]]


@dataclass
class Answer:
    title: str
    found: float
    expected: float
    limit: float  # of the relative error

    @property
    def error(self) -> float:
        return abs(self.found / self.expected - 1)


def is_flat(kind: str) -> bool:
    return kind.startswith(("tri", "quad"))


def value_at(mesh: Mesh, solved: Any, name: str, point: list[float]) -> NDArray:
    return array(output(solved), name)[np.linalg.norm(mesh.points - point, axis=1).argmin()]


def lagrange_cells(shape: str, order: int, counts: Sequence[int]) -> Any:
    """A grid of unit squares or cubes, whose points the caller may move."""
    made = UnstructuredCellTypes(
        CellType=f"Lagrange {shape}", BlocksDimensions=counts, CellOrder=order, OutputPrecision=1
    )
    grid = output(made).NewInstance()
    grid.DeepCopy(output(made))
    return grid


def patch_test(kind: str, **properties: Any) -> float:
    """The largest relative error of the stress, when the boundary moves as a linear field."""
    width = 2 if is_flat(kind) else 3
    mesh = lattice(kind, [3] * width, jitter=0.15)
    gradient = np.zeros((3, 3))
    gradient[:width, :width] = (
        1e-3 * np.array([[1, 2, -1], [0.5, -2, 3], [1.5, 1, 4]])[:width, :width]
    )
    held = mesh.source(u=mesh.points @ gradient.T)
    for side in [f"{axis} {end}" for axis in "XYZ"[:width] for end in ("Min", "Max")]:
        held = BoundaryCondition(held, Type="Displacement", Side=side, ValueArray=["POINTS", "u"])
    solved = ElasticDeformation(held, Tolerance=1e-12, **STRAIN, **properties)
    stress = MU * (gradient + gradient.T) + LAMBDA * np.trace(gradient) * np.eye(3)
    expected = stress[[0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]]
    return float(abs(array(output(solved), "Stress") - expected).max() / abs(expected).max())


def quadrilaterals_of(elements: Any) -> Mesh:
    cells = vtk_to_numpy(elements.GetCells().GetConnectivityArray()).reshape(-1, 4)
    return Mesh(points_of(elements), cells, QUAD)


def l2_error(solved: Any, exact: Any) -> float:
    """Of bilinear elements, by Gauss's rule of 3 x 3 points."""
    elements = output(solved, 1)
    cells = quadrilaterals_of(elements).cells
    x, u = points_of(elements)[cells][..., :2], array(elements, "Displacement")[cells][..., :2]
    a, b = np.array([-1, 1, 1, -1]), np.array([-1, -1, 1, 1])
    rule, total = list(zip(*np.polynomial.legendre.leggauss(3), strict=True)), 0.0
    for s, first in rule:
        for t, second in rule:
            shapes = (1 + a * s) * (1 + b * t) / 4
            area = np.cross(a * (1 + b * t) / 4 @ x, b * (1 + a * s) / 4 @ x)
            miss = shapes @ u - np.transpose(exact(*(shapes @ x).T))
            total += first * second * abs(area) @ (miss**2).sum(axis=1)
    return float(np.sqrt(total))


def solve_manufactured(held: Any, exact: Any, **properties: Any) -> tuple[float, float]:
    solved = ElasticDeformation(
        held,
        BodyForceArray=["POINTS", "f"],
        Solver=FEAST,
        ComputeElements=1,
        **STRAIN,
        **properties,
    )
    return l2_error(solved, exact) / 1e-3, field(output(solved), "Iterations")


def parabola_and_sine(cells: int, precision: str) -> tuple[float, float]:
    """The L2 error and the iterations. The force is given on the input, before refinement."""
    mesh = lattice(QUAD, (cells, cells))
    x, y, z = mesh.points.T
    p, q, sine = x * (1 - x), y * (1 - y), np.sin(np.pi * x) * np.sin(np.pi * y)
    cosine = np.cos(np.pi * x) * np.cos(np.pi * y)
    force = [
        32 * ((LAMBDA + 2 * MU) * q + MU * p) - (LAMBDA + MU) * np.pi**2 * cosine,
        (LAMBDA + 3 * MU) * np.pi**2 * sine - 16 * (LAMBDA + MU) * (1 - 2 * x) * (1 - 2 * y),
        z,
    ]
    held = mesh.source(f=1e-3 * np.transpose(force))
    for side in ("X Min", "X Max", "Y Min", "Y Max"):
        held = BoundaryCondition(held, Side=side)

    def exact(x: NDArray, y: NDArray) -> list[NDArray]:
        return [16e-3 * x * (1 - x) * y * (1 - y), 1e-3 * np.sin(np.pi * x) * np.sin(np.pi * y)]

    return solve_manufactured(held, exact, Refinements=3, Precision=precision)


def parabolas(refinements: int, precision: str) -> tuple[float, float]:
    """u = (x^2, xy) on 16 distorted patches. The input holds its linear loads exactly."""
    mesh = lattice(QUAD, (4, 4), jitter=0.2)
    x, y, z = 1e-3 * mesh.points.T
    xx, yy, xy = (3 * LAMBDA + 4 * MU) * x, (3 * LAMBDA + 2 * MU) * x, MU * y
    tractions = {"X Max": [xx, xy, z], "Y Max": [xy, yy, z], "Y Min": [-xy, -yy, z]}
    arrays = {side: np.transpose(value) for side, value in tractions.items()}
    held = BoundaryCondition(
        mesh.source(f=np.outer(1e-3 + z, [-3 * LAMBDA - 5 * MU, 0, 0]), **arrays)
    )
    for side in tractions:
        held = BoundaryCondition(held, Type="Traction", Side=side, ValueArray=["POINTS", side])
    return solve_manufactured(
        held,
        lambda x, y: [1e-3 * x * x, 1e-3 * x * y],
        Refinements=refinements,
        Precision=precision,
    )


def hanging_beam(length: int, **properties: Any) -> tuple[Answer, float]:
    """Its tip beside Timoshenko's, and the iterations."""
    result = output(
        ElasticDeformation(
            feast_models.beam(length), Gravity=[0, -1e-8, 0], DisplacementScale=0, **properties
        )
    )
    tip = array(result, "Displacement")[
        np.linalg.norm(points_of(result) - [length, 0.5, 0], axis=1).argmin()
    ]
    expected = 1.5 * length**4 + length**2 / (2 * 5 / 6 * MU)
    return Answer(f"Beam {length}:1, tip", -1e8 * tip[1], expected, 0.02), field(
        result, "Iterations"
    )


def block_iterations(ratio: float, **properties: Any) -> float:
    return field(
        output(feast_models.solve("block", PoissonRatio=ratio, **properties)), "Iterations"
    )


def quarter_ring(kind: str, counts: list[int], radii: Any, height: float = 0) -> tuple[Mesh, Any]:
    """Held on its planes of symmetry. `radii` gives both half axes along the way out."""
    unit = lattice(kind, counts)
    r, t, z = unit.points.T
    angle = t * np.pi / 2
    mesh = unit.mapped(
        lambda *_: [radii(r)[0] * np.cos(angle), radii(r)[1] * np.sin(angle), height * z]
    )
    pull = np.outer(np.cos(angle), [1, 0, 0])
    given = mesh.source(inner=r == 0, outer=r == 1, middle=(r == 1) & (z == 0.5), pull=pull)
    held = BoundaryCondition(given, Side="X Min", Axes=[1, 0, 0])
    return mesh, BoundaryCondition(held, Side="Y Min", Axes=[0, 1, 0])


def nafems_radii(r: NDArray) -> list[NDArray]:
    return [2 + 1.25 * r, 1 + 1.75 * r]


def nafems_le1(kind: str, refinements: int) -> list[Answer]:
    mesh, held = quarter_ring(kind, [8, 16], nafems_radii)
    loaded = BoundaryCondition(held, Type="Pressure", Pressure=-10, **on("outer"))
    solved = ElasticDeformation(loaded, YoungsModulus=210e3, Refinements=refinements)
    title = f"NAFEMS LE1, σyy at D; 8×16 of {kind}, refined {refinements}×"
    return [Answer(title, value_at(mesh, solved, "Stress", [2, 0, 0])[1], 92.7, 0.02)]


def nafems_le10(kind: str, refinements: int) -> list[Answer]:
    mesh, held = quarter_ring(kind, [6, 12, 2], nafems_radii, 0.6)
    held = BoundaryCondition(held, Axes=[1, 1, 0], **on("outer"))
    held = BoundaryCondition(held, Axes=[0, 0, 1], **on("middle"))
    loaded = BoundaryCondition(held, Type="Pressure", Pressure=1, Side="Z Max")
    solved = ElasticDeformation(loaded, YoungsModulus=210e3, Refinements=refinements)
    title = f"NAFEMS LE10, σyy at D; 6×12×2 of {kind}, refined {refinements}×"
    return [Answer(title, value_at(mesh, solved, "Stress", [2, 0, 0.6])[1], -5.38, 0.02)]


def kirsch(kind: str) -> list[Answer]:
    mesh, held = quarter_ring(kind, [24, 12], lambda r: [60**r] * 2)
    pulled = BoundaryCondition(held, Type="Traction", ValueArray=["POINTS", "pull"], **on("outer"))
    solved = ElasticDeformation(pulled, YoungsModulus=1e3, Refinements=1)
    title = f"Kirsch's hole, concentration; 24×12 of {kind}, refined 1×"
    return [Answer(title, value_at(mesh, solved, "Stress", [0, 1, 0])[0], 3, 0.02)]


def pressed_cylinder(kind: str) -> tuple[Mesh, Any]:
    """Radii 1 and 2, a pressure of 1 inside, and no strain along the axis."""
    mesh, held = quarter_ring(
        kind, [6, 12, 1][: 2 if is_flat(kind) else 3], lambda r: [1 + r] * 2, 0.2
    )
    for side in () if is_flat(kind) else ("Z Min", "Z Max"):
        held = BoundaryCondition(held, Side=side, Axes=[0, 0, 1])
    return mesh, BoundaryCondition(held, Type="Pressure", Pressure=1, **on("inner"))


def lame(kind: str, refinements: int) -> list[Answer]:
    mesh, loaded = pressed_cylinder(kind)
    solved = ElasticDeformation(loaded, YoungsModulus=1e3, Refinements=refinements, **STRAIN)
    how = f"6×12 of {kind}, refined {refinements}×"
    moved, stress = (value_at(mesh, solved, name, [1, 0, 0]) for name in ("Displacement", "Stress"))
    return [
        Answer(f"Lamé's cylinder, u E; {how}", 1e3 * moved[0], (1 + NU) * (5 - 2 * NU) / 3, 0.005),
        Answer(f"Lamé's cylinder, hoop stress; {how}", stress[1], 5 / 3, 0.005),
    ]


PUBLISHED = [
    partial(nafems_le1, "quadrilateral 8", 1),
    partial(nafems_le1, "triangle 6", 2),
    partial(nafems_le10, "hexahedron 20", 2),
    partial(nafems_le10, "tetrahedron 10", 2),
    partial(kirsch, "quadrilateral 9"),
    partial(kirsch, "triangle 6"),
    partial(lame, "quadrilateral 8", 2),
    partial(lame, "tetrahedron 10", 1),
]


def beside_calculix(folder: Path, choices: list[dict[str, Any]]) -> float:
    """The largest difference of the displacements, over the largest."""
    reader, gravity = gmsh_part.read(folder, 0.2, 2), [0, -1e-4, 2e-5]
    points, part = (
        points_of(output(reader)),
        calculix.Part(gmsh_part.largest_cells(reader), 1, NU, 1),
    )
    calculix.write_job(folder, points, [part], points[:, 0] < 1e-9, gravity)
    theirs, held = calculix.run_job(folder), BoundaryCondition(reader)
    ours = [
        array(
            output(ElasticDeformation(held, Gravity=gravity, MaximumIterations=5000, **each)),
            "Displacement",
        )
        for each in choices
    ]
    return float(abs(np.array(ours) - theirs).max() / abs(theirs).max())
