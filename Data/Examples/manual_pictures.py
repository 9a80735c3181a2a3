"""Draws the pictures in docs/pictures, all from data made here."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import bridge
import numpy as np
import phantoms
import pipelines
import solid_meshes
import surfaces
from demo import read
from examples import EXAMPLES
from paraview import simple
from pictures import Picture, smoothly_shaded

FOLDER = Path(__file__).resolve().parents[2] / "docs" / "pictures"
Drawing = Callable[[Picture], pipelines.Outcome]


def pixels(draw: Drawing, size: Sequence[int]) -> np.ndarray:
    picture = Picture(size, legends=False)
    outcome = draw(picture)
    print(outcome.summary)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "part.png"
        picture.save(path, outcome.eye, outcome.up)
        return bridge.array(bridge.output(read(path)), "PNGImage").reshape(1, size[1], size[0], -1)


def save(name: str, rows: Sequence[Sequence[Drawing]], size: Sequence[int]) -> None:
    strips = [np.concatenate([pixels(draw, size) for draw in row], axis=2) for row in rows]
    whole = bridge.image(np.concatenate(strips[::-1], axis=1))
    simple.SaveData(str(FOLDER / f"{name}.png"), bridge.source(whole))


def ribbon(thresholds: list[float], picture: Picture) -> pipelines.Outcome:
    volume = phantoms.with_noise(phantoms.ribbon(), 0.15)[..., 60:340]
    found = simple.DimensionAwareRidges(
        bridge.source(bridge.image(volume)), DimensionThresholds=thresholds
    )
    return pipelines.Outcome(
        found, pipelines.skeleton_outcome(found, picture).summary, (0, 0, 1), (0, 1, 0)
    )


def chart(boundary: str, picture: Picture) -> pipelines.Outcome:
    points, triangles = surfaces.torus()
    points[:, 2] *= 1 + 0.5 * np.cos(3 * np.arctan2(points[:, 1], points[:, 0]))
    return pipelines.parameterization(
        bridge.source(bridge.polydata(points.round(9), triangles)), picture, Boundary=boundary
    )


def ring(outer: float, height: float) -> Any:
    washer = simple.Disk(InnerRadius=20, OuterRadius=outer, CircumferentialResolution=96)
    return simple.LinearExtrusion(washer, ScaleFactor=height)


def on_face(solid: Any, kind: str, place: list[float], **values: Any) -> Any:
    return simple.BoundaryCondition(solid, Type=kind, Region="Face", FacePoint=place, **values)


def deformed(loaded: Any, picture: Picture, **properties: Any) -> pipelines.Outcome:
    solved = simple.ElasticDeformation(
        loaded, Material="Steel", ExaggerateDisplacement=1, **properties
    )
    picture.show_values(smoothly_shaded(simple.ExtractSurface(solved)), "POINTS", "VonMises")
    return pipelines.Outcome(solved, str(properties), (0.5, -1.3, 1.2), (0, 0, 1))


def real_loads() -> list[Drawing]:
    pulled = ring(28, 10)
    for force in (-1000, 1000):
        pulled = on_face(pulled, "Bearing", [0, 0, 5], Vector=[force, 0, 0])
    twisted = simple.Box(XLength=60, YLength=24, ZLength=6)
    for end in (-30, 30):
        twisted = on_face(twisted, "Moment", [end, 0, 0], Vector=[end, 0, 0])
    strip = solid_meshes.block("hexahedron 8", (40, 6, 4), (60, 16, 4))
    grid = strip.grid()
    bridge.add_array(grid.GetCellData(), "Metal", 1.0 * (strip.points[strip.cells, 2].mean(1) > 2))
    metals: dict[str, Any] = {
        "ModulusSource": "Table",
        "MaterialArray": ["CELLS", "Metal"],
        "MaterialTable": [0, 140e3, 0.3, 1, 1, 100e3, 0.3, 1],
        "ThermalExpansion": [1e-6, 19e-6],
    }
    return [
        partial(deformed, pulled),
        partial(deformed, twisted),
        partial(deformed, bridge.source(grid), TemperatureChange=100, **metals),
    ]


def modes() -> list[Drawing]:
    plate = simple.BoundaryCondition(simple.Box(XLength=100, YLength=80, ZLength=2))
    tube = on_face(ring(20.5, 40), "Pressure", [21, 0, 20], Pressure=1)
    for height in (0, 40):
        tube = on_face(tube, "Fixed", [20.25, 0, height], Axes=[1, 1, 0])
    return [
        *(partial(deformed, plate, Analysis="Modal", Mode=mode) for mode in (2, 5)),
        partial(deformed, tube, Analysis="Buckling", NumberOfModes=1, DisplacementScale=0.4),
    ]


def stretched_foam() -> Any:
    """Open cells that are longest along z, as in a vertebra."""
    waves = np.random.default_rng(3).normal(size=(40, 4)) * [0.3, 0.3, 0.17, 9]
    z, y, x = np.indices((48, 48, 48))
    values = np.sum([np.cos(a * x + b * y + c * z + phase) for a, b, c, phase in waves], axis=0)
    return bridge.source(bridge.image(values))


def foam(picture: Picture) -> pipelines.Outcome:
    solid = simple.Clip(stretched_foam(), ClipType="Scalar", Scalars="Value", Value=1, Invert=0)
    picture.show(smoothly_shaded(simple.ExtractSurface(solid)), [0.88, 0.84, 0.74])
    return pipelines.Outcome(solid, "A foam", (1, 0.6, 0.45), (0, 0, 1))


def stiffness(picture: Picture) -> pipelines.Outcome:
    found = simple.EffectiveStiffness(stretched_foam(), Threshold=1)
    picture.show_values(smoothly_shaded(found), "POINTS", "YoungsModulus")
    summary = f"Its moduli are {bridge.field(bridge.output(found), 'YoungsModuli')}"
    return pipelines.Outcome(found, summary, (1, 0.6, 0.45), (0, 0, 1))


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    headline = [EXAMPLES[name] for name in ("ridges", "parameterization", "elasticity", "boxes")]
    save("gallery", [headline], (400, 300))
    save("charts", [[partial(chart, name) for name in ("Circle", "Square", "Free")]], (480, 250))
    save("atlas", [[partial(chart, "Automatic")]], (900, 440))
    save("ribbon", [[partial(ribbon, [0.35, 0.55])], [partial(ribbon, [0.45, 0.45])]], (1200, 130))
    save("stiffness", [[foam, stiffness]], (450, 420))
    save("meshes", [[EXAMPLES["meshes"]]], (720, 540))
    save("loads", [real_loads()], (400, 300))
    save("modes", [modes()], (400, 300))
