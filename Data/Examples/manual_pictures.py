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
