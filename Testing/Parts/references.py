"""Solves the parts with Gmsh and CalculiX, on quadratic tetrahedra. Shares nothing with Arete.

python3 references.py [PART ...]    renews the parts' rows in references.csv
"""

import contextlib
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from parts import PARTS, Condition, Part, run_gmsh
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

TABLE = Path(__file__).with_name("references.csv")
COLUMNS = ["part", "fineness", "unknowns", "deflection", "peak", "x", "y", "z"]
LADDER = [0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8]
LEAST_TOP = 4  # coarser rungs can agree by chance
CREASE = np.radians(30)

# Curving a sliver can invert it. These are tried in turn; the cheapest comes first.
REMEDIES = [
    "",
    "Mesh.OptimizeThreshold = 0.5;",
    "Mesh.Algorithm = 5;",
    "Mesh.HighOrderOptimize = 1;",
]

# Strang and Fix's six points on a triangle, exact to degree 4: (coordinate, weight).
RULE = [(0.445948490915965, 0.223381589678011), (0.091576213509771, 0.109951743655322)]


class InvalidMesh(Exception):
    """The mesh cannot follow the part's curves: its facets cross, or its elements invert."""


@dataclass
class Mesh:
    points: NDArray
    tetrahedra: NDArray  # in CalculiX's order
    triangles: NDArray  # of the boundary, with six points each
    patches: NDArray  # each triangle's surface in the geometry


class Solution(NamedTuple):
    mesh: Mesh
    displacement: NDArray
    von_mises: NDArray
    seconds: float


@dataclass
class Result:
    unknowns: int
    deflection: float  # the greatest magnitude of the displacement
    peak: float | None  # the greatest nodal von Mises stress at the part's feature
    place: NDArray | None
    seconds: float  # in Gmsh and CalculiX, without this script's own work


def mesh_settings(part: Part, fineness: float) -> str:
    text = f"""Mesh.MeshSizeMax = {part.size / fineness};
        Mesh.MeshSizeFromCurvature = {max(6, round(4 * fineness))};
        Mesh.MeshSizeExtendFromBoundary = 0;"""
    if feature := part.feature:
        text += f"""Field[1] = Box; Field[1].Thickness = {1.5 * (part.size - feature.size)};
            Field[1].VIn = {feature.size / fineness}; Field[1].VOut = {part.size / fineness};
            Background Field = 1;"""
        for axis, low, high in zip("XYZ", feature.low, feature.high, strict=True):
            text += f"Field[1].{axis}Min = {low}; Field[1].{axis}Max = {high};"
    return text


def read_mesh(path: Path) -> Mesh:
    text = path.read_text()
    nodes, elements = (text.split(f"${name}\n")[1] for name in ("Nodes", "Elements"))
    points = np.loadtxt(nodes.split("$")[0].splitlines()[1:])[:, 1:]
    rows = [line.split() for line in elements.split("$")[0].splitlines()[1:]]
    triangles, cells = (np.array([r for r in rows if r[1] == kind], int) for kind in ("9", "11"))
    order = [0, 1, 2, 3, 4, 5, 6, 7, 9, 8]
    return Mesh(points, cells[:, 5:][:, order] - 1, triangles[:, 5:] - 1, triangles[:, 4])


def shape(u: float, v: float) -> NDArray:
    w = 1 - u - v
    corners = [t * (2 * t - 1) for t in (w, u, v)]
    return np.array([*corners, 4 * w * u, 4 * u * v, 4 * v * w])


def area_vectors(nodes: NDArray, u: float, v: float) -> NDArray:
    """Central differences are exact for a quadratic."""
    along_u, along_v = shape(u + 1, v) - shape(u - 1, v), shape(u, v + 1) - shape(u, v - 1)
    return np.cross(along_u @ nodes, along_v @ nodes) / 8


def turn_outward(mesh: Mesh) -> None:
    sides = [([4, 5, 6], 3), ([4, 7, 8], 2), ([5, 8, 9], 0), ([6, 7, 9], 1)]
    apex = {
        frozenset(middles): corner
        for side, opposite in sides
        for middles, corner in zip(
            mesh.tetrahedra[:, side].tolist(), mesh.tetrahedra[:, opposite], strict=True
        )
    }
    inner = mesh.points[[apex[frozenset(middles)] for middles in mesh.triangles[:, 3:].tolist()]]
    inward = np.linalg.det(mesh.points[mesh.triangles[:, :3]] - inner[:, None]) < 0
    mesh.triangles[inward] = mesh.triangles[inward][:, [0, 2, 1, 5, 4, 3]]


def faces(mesh: Mesh) -> NDArray:
    """A label for each triangle, shared by the patches that meet without a crease."""
    nodes = mesh.points[mesh.triangles]
    normals = np.stack([area_vectors(nodes, *at) for at in [(0.5, 0), (0.5, 0.5), (0, 0.5)]], 1)
    normals = (normals / np.linalg.norm(normals, axis=2, keepdims=True)).reshape(-1, 3)
    pairs = np.argsort(mesh.triangles[:, 3:].ravel()).reshape(-1, 2)
    smooth = pairs[normals[pairs].prod(axis=1).sum(axis=1) > np.cos(CREASE)]
    count = mesh.patches.max() + 1
    links = coo_matrix((np.ones(len(smooth)), tuple(mesh.patches[smooth // 3].T)), (count, count))
    return connected_components(links, directed=False)[1][mesh.patches]


def distances(corners: NDArray) -> NDArray:
    """From the origin to flat triangles."""
    edges = np.roll(corners, -1, axis=1) - corners
    along = (-(corners * edges).sum(axis=2) / (edges**2).sum(axis=2)).clip(0, 1)
    to_edges = np.linalg.norm(corners + along[:, :, None] * edges, axis=2).min(axis=1)
    normals = np.cross(edges[:, 0], edges[:, 1])
    to_plane = np.abs((corners[:, 0] * normals).sum(axis=1)) / np.linalg.norm(normals, axis=1)
    over = ((np.cross(corners, edges) * normals[:, None]).sum(axis=2) >= 0).all(axis=1)
    return np.where(over, to_plane, to_edges)


def select(mesh: Mesh, condition: Condition) -> NDArray:
    nodes = mesh.points[mesh.triangles]
    if condition["Region"] == "Side":
        axis, end = condition["Side"].split()
        heights = nodes[:, :, "XYZ".index(axis)] * (1 if end == "Max" else -1)
        return mesh.triangles[heights.min(axis=1) > heights.max() - 1e-6]
    quarters = nodes[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]]].reshape(-1, 3, 3)
    nearest = distances(quarters - condition["FacePoint"]).argmin() // 4
    labels = faces(mesh)
    return mesh.triangles[labels == labels[nearest]]


def nodal_forces(mesh: Mesh, condition: Condition) -> NDArray:
    triangles = select(mesh, condition)
    areas, vectors = np.zeros(len(mesh.points)), np.zeros_like(mesh.points)
    for a, weight in RULE:
        for at in [(a, a), (a, 1 - 2 * a), (1 - 2 * a, a)]:
            shares = weight * area_vectors(mesh.points[triangles], *at)
            np.add.at(areas, triangles, np.outer(np.linalg.norm(shares, axis=1), shape(*at)))
            np.add.at(vectors, triangles, shares[:, None] * shape(*at)[:, None])
    if condition["Type"] == "Pressure":
        return -condition["Pressure"] * vectors
    return np.outer(areas / areas.sum(), condition["Vector"])


def write_job(path: Path, part: Part, mesh: Mesh) -> None:
    held = np.vstack([select(mesh, c) for c in part.conditions if c["Type"] == "Fixed"])
    loads = np.sum([nodal_forces(mesh, c) for c in part.conditions if c["Type"] != "Fixed"], 0)
    lines = ["*NODE"]
    lines += [f"{i},{x:.12e},{y:.12e},{z:.12e}" for i, (x, y, z) in enumerate(mesh.points, 1)]
    lines += ["*ELEMENT,TYPE=C3D10,ELSET=PART"]
    lines += [",".join(map(str, [i, *cell])) for i, cell in enumerate(mesh.tetrahedra + 1, 1)]
    lines += ["*MATERIAL,NAME=M", "*ELASTIC", f"{part.modulus},{part.poisson_ratio}"]
    lines += ["*SOLID SECTION,ELSET=PART,MATERIAL=M"]
    lines += ["*BOUNDARY", *(f"{node + 1},1,3" for node in np.unique(held))]
    lines += ["*STEP", "*STATIC,SOLVER=SPOOLES", "*CLOAD"]
    lines += [f"{node + 1},{k + 1},{loads[node, k]:.12e}" for node, k in np.argwhere(loads)]
    lines += ["*NODE FILE", "U", "*EL FILE", "S,NOE", "*END STEP"]
    path.write_text("\n".join(lines) + "\n")


def read_field(results: str, name: str, components: int) -> NDArray:
    block = results.split(f" -4  {name}")[1].split("\n -3")[0]
    rows = [line for line in block.splitlines() if line.startswith(" -1")]
    return np.array(
        [[float(r[13 + 12 * k : 25 + 12 * k]) for k in range(components)] for r in rows]
    )


def von_mises(stress: NDArray) -> NDArray:
    differences = stress[:, :3] - stress[:, [1, 2, 0]]
    return np.sqrt((differences**2).sum(axis=1) / 2 + 3 * (stress[:, 3:] ** 2).sum(axis=1))


def run(part: Part, settings: str, threads: int) -> Solution:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = ["-3", "-order", "2", "-nt", str(threads), "-format", "msh2", "-o", "part.msh"]
        start = time.perf_counter()
        try:
            run_gmsh(folder, part, settings, *options)
        except subprocess.CalledProcessError as error:
            if re.search(b"intersect|overlapping facets|critical value", error.stderr):
                raise InvalidMesh from error
            raise
        seconds = time.perf_counter() - start

        mesh = read_mesh(folder / "part.msh")
        turn_outward(mesh)
        write_job(folder / "job.inp", part, mesh)

        environment = {**os.environ, "OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"}
        start = time.perf_counter()
        job = subprocess.run(["ccx", "job"], cwd=folder, env=environment, capture_output=True)
        seconds += time.perf_counter() - start
        if b"nonpositive jacobian" in job.stdout:
            raise InvalidMesh
        job.check_returncode()
        results = (folder / "job.frd").read_text()
    stress = von_mises(read_field(results, "STRESS", 6))
    return Solution(mesh, read_field(results, "DISP", 3), stress, seconds)


def run_on_valid_mesh(part: Part, fineness: float, threads: int) -> Solution:
    """The time of a failed attempt does not count."""
    for remedy in REMEDIES:
        with contextlib.suppress(InvalidMesh):
            return run(part, mesh_settings(part, fineness) + remedy, threads)
    raise InvalidMesh(f"{part.name} has no valid mesh at fineness {fineness}")


def solve(part: Part, fineness: float, threads: int = 1) -> Result:
    """The elements' sizes are the part's, divided by the fineness."""
    mesh, displacement, stress, seconds = run_on_valid_mesh(part, fineness, threads)
    peak = place = None
    if feature := part.feature:
        away = np.linalg.norm(mesh.points - mesh.points.clip(feature.low, feature.high), axis=1)
        node = np.where(away <= away.min() + 2 * feature.size, stress, 0).argmax()
        peak, place = float(stress[node]), mesh.points[node]
    deflection = float(np.linalg.norm(displacement, axis=1).max())
    return Result(displacement.size, deflection, peak, place, seconds)


def agree(coarse: Result, fine: Result) -> bool:
    peaks = coarse.peak is None or fine.peak is None or abs(coarse.peak / fine.peak - 1) < 0.02
    return peaks and abs(coarse.deflection / fine.deflection - 1) < 0.005


def ladder(part: Part) -> list[list[str]]:
    """A row for each fineness, until two agree."""
    rows, previous = [], None
    for fineness in LADDER:
        try:
            result = solve(part, fineness)
        except InvalidMesh as error:
            print(error, flush=True)
            continue
        row = [part.name, f"{fineness:g}", str(result.unknowns), f"{result.deflection:.5g}"]
        if result.place is None:
            row += [""] * 4
        else:
            row += [f"{result.peak:.5g}", *(f"{round(x, 2) + 0:g}" for x in result.place)]
        print(*row, f"{result.seconds:.1f} s", flush=True)
        rows.append(row)
        if fineness >= LEAST_TOP and previous and agree(previous, result):
            return rows
        previous = result
    raise RuntimeError(f"{part.name} has not converged")


def main(names: list[str]) -> None:
    by_name = {part.name: part for part in PARTS}
    for name in names or by_name:
        rows = ladder(by_name[name])
        if TABLE.exists():
            rows += [r for r in csv.reader(TABLE.read_text().splitlines()[1:]) if r[0] != name]
        rows.sort(key=lambda row: list(by_name).index(row[0]))
        TABLE.write_text("".join(",".join(row) + "\n" for row in [COLUMNS, *rows]))


if __name__ == "__main__":
    main(sys.argv[1:])
