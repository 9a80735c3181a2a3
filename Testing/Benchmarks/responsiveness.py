"""On large inputs: how long the progress bar stands still, and how soon an abort takes effect.

./arete pvpython Testing/Benchmarks/responsiveness.py [PART OF A TITLE ...]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2] / "Data" / "Examples"))

import numpy as np
import shapes
from bridge import image, polydata, source
from paraview import simple

Maker = Callable[[], Any]


def ready(proxy: Any) -> Any:
    proxy.UpdatePipeline()
    return proxy


def gyroid(size: int) -> Any:
    return source(image(shapes.gyroid(size, size / 40).astype(np.float32)))


def sphere(resolution: int, **properties: Any) -> Any:
    return ready(simple.Sphere(ThetaResolution=resolution, PhiResolution=resolution, **properties))


def cube_mesh(size: int) -> Any:
    return ready(simple.Tetrahedralize(gyroid(size)))


def bent(solid: Any, **properties: Any) -> Maker:
    held = ready(simple.BoundaryCondition(solid))
    return partial(simple.ElasticDeformation, held, Gravity=[0, 0, -1e-6], **properties)


def cloud(**properties: Any) -> Maker:
    points = np.random.default_rng(1).random((20_000_000, 3), np.float32)
    return partial(simple.BoxIntersections, source(polydata(points)), **properties)


def patch(**properties: Any) -> Maker:
    return partial(
        simple.HarmonicParameterization, source(polydata(*shapes.hills(700))), **properties
    )


CASES: dict[str, Callable[[], Maker]] = {
    "Ridges, 400^3": lambda: partial(simple.DimensionAwareRidges, gyroid(400)),
    "Ridges, 256^3, 4 scales": lambda: partial(
        simple.DimensionAwareRidges, gyroid(256), NumberOfScales=4, ComputeClassification=1
    ),
    "Ridges, 1M tetrahedra": lambda: partial(simple.DimensionAwareRidges, cube_mesh(60)),
    "Medial axis, 400^3": lambda: partial(
        simple.MedialAxis, gyroid(400), Threshold=0, ComputeClassification=1
    ),
    "Medial axis, surface at 500": lambda: partial(
        simple.MedialAxis, sphere(700), Resolution=500, Dimension="Curves"
    ),
    "Atlas, 1.5M points": patch,
    "Map, 1.5M points": lambda: patch(Boundary="Circle"),
    "Map, 1.5M points, free": lambda: patch(Boundary="Free", Weights="Intrinsic Delaunay"),
    "Map, 1.5M points, direct": lambda: patch(Boundary="Circle", Solver="Direct"),
    "Map, closed, 1M points, baked": lambda: partial(
        simple.HarmonicParameterization,
        sphere(1000),
        BakeArray=["POINTS", "Normals"],
        TextureSize=8192,
    ),
    "Condition, face of 4M triangles": lambda: partial(
        simple.BoundaryCondition, sphere(1415), Region="Face"
    ),
    "Condition, array of 300^3": lambda: partial(
        simple.BoundaryCondition, gyroid(300), Region="Array", RegionArray=["POINTS", "Value"]
    ),
    "Elasticity, 200^3": lambda: bent(gyroid(200), Threshold=0, ComputeElements=1),
    "Elasticity, surface at 150": lambda: bent(sphere(700), Resolution=150),
    "Elasticity, 100^3, corotational": lambda: bent(gyroid(100), Threshold=0, Model="Corotational"),
    "Elasticity, quadratic mesh": lambda: bent(cube_mesh(36), ElementOrder="Quadratic"),
    "Elasticity, refined mesh": lambda: bent(cube_mesh(20), Refinements=2, ElementOrder="As Input"),
    "Elasticity, direct": lambda: bent(cube_mesh(32), Solver="Direct", ElementOrder="As Input"),
    "Boxes, 20M cubes": lambda: cloud(EdgeLength=0.003),
    "Boxes, 20M spheres, clusters": lambda: cloud(
        Boxes="Spheres at Points", Radius=0.002, ComputeClusters=1
    ),
    "Boxes, cells of 200^3": lambda: partial(simple.BoxIntersections, gyroid(200), ListPairs=0),
    "Meshes, 8M triangles": lambda: partial(
        simple.MeshIntersections, sphere(1415), Other=sphere(1415, Center=[0.3, 0.1, 0])
    ),
    "Meshes, 5M tetrahedra": lambda: partial(simple.MeshIntersections, cube_mesh(100)),
}


def run(make: Maker, abort_from: float = 2) -> list[tuple[float, float]]:
    """The time and the progress of the start, of each event up to the abort, and of the end."""
    made = make()
    algorithm = made.GetClientSideObject()
    events = [(time.perf_counter(), 0.0)]

    def note(*_: Any) -> None:
        if not algorithm.GetAbortExecute():
            events.append((time.perf_counter(), algorithm.GetProgress()))
            algorithm.SetAbortExecute(algorithm.GetProgress() >= abort_from)

    algorithm.AddObserver("ProgressEvent", note)
    made.UpdatePipeline()
    events.append((time.perf_counter(), 1.0))
    algorithm.RemoveObservers("ProgressEvent")
    simple.Delete(made)
    return events


def measure(title: str) -> None:
    make = CASES[title]()
    events = run(make)
    gaps = sorted(((b[0] - a[0], a[1], b[1]) for a, b in pairwise(events)), reverse=True)
    # An observer can abort only at an event, so its user waits for the gap as well.
    aborted = run(make, gaps[0][1])
    stop = aborted[-1][0] - aborted[-2][0]
    shown = [gap for gap in gaps if gap[0] > 1] or gaps[:1]
    where = ", ".join(f"{seconds:.2f} ({low:.1%} to {high:.1%})" for seconds, low, high in shown)
    print(f"{title:32} {events[-1][0] - events[0][0]:7.2f} {stop:7.2f}  {where}", flush=True)
    for _, proxy in sorted(simple.GetSources().items(), key=lambda item: -int(item[0][1])):
        simple.Delete(proxy)


if __name__ == "__main__":
    print(f"{'Seconds':32} {'whole':>7} {'abort':>7}  longest gaps between progress events")
    for title in CASES:
        if any(part in title for part in sys.argv[1:] or [""]):
            measure(title)
