"""Draws the pictures in docs/pictures, all from data made here."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import bridge
import numpy as np
import phantoms
import pipelines
import surfaces
from demo import read
from examples import EXAMPLES
from paraview import simple
from pictures import Picture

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


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    headline = [EXAMPLES[name] for name in ("ridges", "parameterization", "elasticity", "boxes")]
    save("gallery", [headline], (400, 300))
    save("charts", [[partial(chart, name) for name in ("Circle", "Square", "Free")]], (480, 250))
    save("atlas", [[partial(chart, "Automatic")]], (900, 440))
    save("ribbon", [[partial(ribbon, [0.35, 0.55])], [partial(ribbon, [0.45, 0.45])]], (1200, 130))
    save("meshes", [[EXAMPLES["meshes"]]], (720, 540))
