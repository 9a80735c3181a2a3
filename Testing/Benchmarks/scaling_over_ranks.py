"""Several ranks, as threads of this process: their cost beside threads, and weak scaling."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import bridge
import numpy as np
import shapes
from feast_models import FEAST
from paraview import simple
from ranks import Job, given
from solid_meshes import block
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator
from vtkmodules.vtkImagingCore import vtkExtractVOI

Make = Callable[..., Any]
HEADINGS = ["ranks", "iterations", "peak MB", "messages", "their MB", "collectives", "their MB"]
GHOSTS = 24  # what the ridges ask for at their Scale, and a little more
WEAK = {1: (1, 1, 1), 2: (2, 1, 1), 4: (2, 2, 1), 8: (2, 2, 2)}


def subdomains(volume: Any, count: int, ghosts: int = 0) -> list[Any]:
    """As a reader gives them."""
    parts = []
    for rank in range(count):
        translator, extract = vtkExtentTranslator(), vtkExtractVOI()
        translator.SetWholeExtent(volume.GetExtent())
        translator.SetNumberOfPieces(count)
        translator.SetPiece(rank)
        translator.SetGhostLevel(ghosts)
        translator.PieceToExtent()
        extract.SetInputData(volume)
        extract.SetVOI(translator.GetExtent())
        extract.Update()
        parts.append(extract.GetOutput())
    return parts


def clouds(count: int, shape: tuple[int, ...], each: int) -> list[Any]:
    """Each rank has the cubes of its own part of space, at one for each unit of volume."""
    side, random = each ** (1 / 3), np.random.default_rng(1)
    parts = [side * (random.random((each, 3)) + place) for place in np.ndindex(*shape)]
    return [
        bridge.polydata(some.reshape(-1, 3).astype(np.float32))
        for some in np.array_split(parts, count)
    ]


def ridges(source: Any, **properties: Any) -> Any:
    return simple.DimensionAwareRidges(source, Scale=1.5, **properties)


def boxes(source: Any, **properties: Any) -> Any:
    return simple.BoxIntersections(source, EdgeLength=0.645, **properties)


def pressed(source: Any, axis: str = "Z", **properties: Any) -> Any:
    """Every number is set, since a default would come from the rank's own piece."""
    same = {
        "BoxPosition": [0] * 3,
        "BoxLength": [1] * 3,
        "Center": [0] * 3,
        "Radius": 1,
        "Length": 1,
        "Origin": [0] * 3,
        "FacePoint": [0] * 3,
    }
    held = simple.BoundaryCondition(source, Side=f"{axis} Min", **same)
    vector = [-0.01 * (name == axis) for name in "XYZ"]
    moved = simple.BoundaryCondition(
        held, Type="Displacement", Side=f"{axis} Max", Vector=vector, **same
    )
    return simple.ElasticDeformation(moved, Threshold=0, **properties)


def run(make: Make, parts: list[Any], **properties: Any) -> tuple[float, Job]:
    job = Job.of(len(parts), lambda rank, _: make(given(parts[rank]), **properties))
    start = time.perf_counter()
    job.update()
    return time.perf_counter() - start, job


def forget() -> None:
    for _, proxy in sorted(simple.GetSources().items(), key=lambda item: -int(item[0][1])):
        simple.Delete(proxy)


def two_ranks(_: Path) -> None:
    shell = bridge.image(shapes.torus_in_shell(256).astype(np.float32))
    foam = bridge.image(shapes.gyroid(128, 4).astype(np.float32))
    scattered = np.random.default_rng(1).random((2, 5_000_000, 3), np.float32) * 1e7 ** (1 / 3)
    cases: dict[str, tuple[Make, Callable[[int], list[Any]]]] = {
        "Ridges, 256³": (ridges, lambda count: subdomains(shell, count, GHOSTS)),
        "The same without ghost layers": (ridges, lambda count: subdomains(shell, count)),
        "10 M cubes": (boxes, lambda count: clouds(count, (2, 1, 1), 5_000_000)),
        "The same, dealt out at random": (
            boxes,
            lambda count: [bridge.polydata(p) for p in scattered.reshape(count, -1, 3)],
        ),
        "A foam of 128³ voxels": (pressed, lambda count: subdomains(foam, count)),
    }
    print(f"\n{'':32} one rank, two threads   two ranks   ratio")
    for name, (make, split) in cases.items():
        parts, seconds = [split(1), split(2)], []
        for _round in range(5):
            seconds.append([run(make, each, Threads=2 // len(each))[0] for each in parts])
            forget()
        one, two = (median(column) for column in zip(*seconds, strict=True))
        print(f"{name:32} {one:21.3f} {two:11.3f} {two / one:7.2f}", flush=True)


def tiled(tile: Any, shape: tuple[int, ...], ghosts: int = 0) -> list[Any]:
    return subdomains(
        bridge.image(np.tile(tile, shape[::-1]), on_cells=not ghosts), int(np.prod(shape)), ghosts
    )


def lattices(kind: str, counts: tuple[int, ...], shape: tuple[int, ...]) -> list[Any]:
    one = block(kind, counts, [1] * len(counts))
    return [
        one.mapped(lambda x, y, z, at=at: (x + at[0], y + at[1], z + at[2])).grid()
        for at in np.ndindex(*shape)
    ]


def weak_scaling(_: Path) -> None:
    shell, foam = (
        shapes.torus_in_shell(128).astype(np.float32),
        shapes.gyroid(64).astype(np.float32),
    )

    def plate(shape: tuple[int, ...]) -> list[Any]:
        return lattices("quadrilateral 4", (2, 2), (shape[0] * shape[2], shape[1], 1))

    cases: dict[str, tuple[Make, Callable[[tuple[int, ...]], list[Any]], dict[str, Any]]] = {
        "Ridges, 128³": (ridges, lambda shape: tiled(shell, shape, GHOSTS), {}),
        "Ridges, 384³": (ridges, lambda shape: tiled(np.tile(shell, (3, 3, 3)), shape, GHOSTS), {}),
        "1 M cubes": (boxes, lambda shape: clouds(int(np.prod(shape)), shape, 1_000_000), {}),
        "A cube of 64³ voxels": (pressed, lambda shape: tiled(np.ones_like(foam), shape), {}),
        "A foam of 64³ voxels": (pressed, lambda shape: tiled(foam, shape), {}),
        "32³ hexahedra": (
            pressed,
            lambda shape: lattices("hexahedron 8", (32,) * 3, shape),
            {"ElementOrder": "As Input"},
        ),
        "4 patches of 256²": (pressed, plate, {"axis": "Y", "Refinements": 8}),
        "The same by FEAST's scheme": (
            pressed,
            plate,
            {"axis": "Y", "Refinements": 8, "Solver": FEAST},
        ),
    }
    print(f"\n{'On each rank':28}", *(f"{heading:>11}" for heading in HEADINGS))
    for name, (make, split, properties) in cases.items():
        for count, shape in WEAK.items():
            job = run(make, split(shape), Threads=1, **properties)[1]
            fields = job.each(lambda data: data.GetFieldData())[0]
            iterations, peak = (
                fields.GetArray(key).GetTuple1(0) if fields.HasArray(key) else 0
                for key in ("Iterations", "PeakBytes")
            )
            figures = [count, iterations, peak / 1e6, *job.traffic.max(axis=0) / [1, 1e6, 1, 1e6]]
            print(f"{name:28}", *(f"{figure:11.4g}" for figure in figures), flush=True)
            forget()


STUDIES = {"two-ranks": two_ranks, "weak-scaling": weak_scaling}
