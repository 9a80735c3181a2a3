"""The models of Goeddeke et al. (2009), after their descriptions. Each returns its conditions."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from bridge import array, field, output
from paraview import simple
from pictures import Picture
from solid_meshes import Mesh, joined, lattice
from solid_meshes import block as rectangle

QUAD = "quadrilateral 4"
FEAST = "Block Multigrid BiCGStab"
STEEL = {"YoungsModulus": 210e3, "PlaneModel": "Plane Strain"}


def on(name: str) -> dict[str, Any]:
    return {"Region": "Array", "RegionArray": ["POINTS", name]}


def beam(length: int) -> Any:
    """One high, of 2 x (2 length) square patches, and clamped at one end."""
    return simple.BoundaryCondition(rectangle(QUAD, (2 * length, 2), (length, 1)).source())


def block(counts: tuple[int, int] = (8, 4)) -> Any:
    """Pressed on the middle half of its top, which cannot slide."""
    mesh = rectangle(QUAD, counts, (20, 10))
    x, y, _ = mesh.points.T
    held = simple.BoundaryCondition(
        mesh.source(load=(y == 10) & (abs(x - 10) <= 5)), Side="Y Min", Axes=[0, 1, 0]
    )
    held = simple.BoundaryCondition(held, Side="Y Max", Axes=[1, 0, 0])
    return simple.BoundaryCondition(held, Type="Pressure", Pressure=100, **on("load"))


def pipe() -> Any:
    """A quarter of a pipe in a vice."""
    unit = lattice(QUAD, (2, 24))
    mesh = unit.mapped(
        lambda r, t, _: [(8 + 2 * r) * f(t * np.pi / 2) for f in (np.cos, np.sin)] + [0]
    )
    r, t, _ = unit.points.T
    held = simple.BoundaryCondition(
        mesh.source(jaw=(r == 1) & (t > 0.87)), Side="X Min", Axes=[1, 0, 0]
    )
    held = simple.BoundaryCondition(held, Side="Y Min", Axes=[0, 1, 0])
    return simple.BoundaryCondition(held, Type="Force", Vector=[0, -30, 0], **on("jaw"))


def crack() -> Any:
    """Half of a slit test piece, pulled by a pin in its hole."""

    def around_hole(r: np.ndarray, t: np.ndarray, _: np.ndarray) -> list[Any]:
        side = np.minimum(4 * t, 3).astype(int)
        square = (1 + 1j * (2 * (4 * t - side) - 1)) * 1j**side
        z = 2 * (1 - r) * np.exp(2j * np.pi * (t - 1 / 8)) + 4 * r * square + 4 + 16j
        return [z.real, z.imag, 0]

    mesh = joined([lattice(QUAD, (2, 16)).mapped(around_hole), rectangle(QUAD, (4, 6), (8, 12))])
    x, y, _ = mesh.points.T
    given = mesh.source(whole=(x < 1e-9) & (y < 8.1), hole=np.hypot(x - 4, y - 16) < 2.01)
    held = simple.BoundaryCondition(given, Axes=[1, 0, 0], **on("whole"))
    return simple.BoundaryCondition(held, Type="Displacement", Vector=[0.01, 0, 0], **on("hole"))


def frame() -> Any:
    """A girder with three windows, fixed at both ends and loaded off its middle."""
    whole = rectangle(QUAD, (16, 5), (16, 5))
    x, y, _ = whole.points[whole.cells].mean(axis=1).T
    mesh = joined([Mesh(whole.points, whole.cells[(x % 5 < 1) | (abs(y - 2.5) > 1.5)], QUAD)])
    x, y, _ = mesh.points.T
    held = simple.BoundaryCondition(mesh.source(load=(y > 4.9) & (abs(x - 4) < 2.1)), Side="X Min")
    held = simple.BoundaryCondition(held, Side="X Max")
    return simple.BoundaryCondition(held, Type="Pressure", Pressure=20, **on("load"))


MODELS: dict[str, Callable[[], Any]] = {
    model.__name__: model for model in (block, pipe, crack, frame)
}


def solve(name: str, **properties: Any) -> Any:
    return simple.ElasticDeformation(
        MODELS[name](), **{"Refinements": 5, "Solver": FEAST, **STEEL, **properties}
    )


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in MODELS:
        solved, picture = solve(name, ComputeElements=1), Picture()
        solved.DisplacementScale = 0.8 / abs(array(output(solved), "Displacement")).max()
        result = output(solved)
        print(name, *(f"{key} {field(result, key)}" for key in ("DegreesOfFreedom", "Iterations")))
        picture.show_values(simple.PassArrays(simple.OutputPort(solved, 1)), "POINTS", "VonMises")
        picture.save(folder / f"{name}.png", (0, 0, 1), (0, 1, 0))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "demo"))
