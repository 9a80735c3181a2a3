"""Animates the ridges of the double gyre's finite-time Lyapunov exponent (FTLE)."""

import argparse
from pathlib import Path
from typing import Any

import bridge
import numpy as np
from paraview import simple
from pictures import INK, Picture
from shapes import Floats

PERIOD, HORIZON = 10.0, 12.0


def velocity(xy: Floats, time: float) -> Floats:
    """The double gyre on [0, 2] x [0, 1] (Shadden, Lekien and Marsden, 2005)."""
    x, y = xy
    sway = 0.25 * np.sin(2 * np.pi * time / PERIOD)
    f, slope = np.pi * (sway * x + 1 - 2 * sway) * x, 2 * sway * x + 1 - 2 * sway
    return (
        0.1
        * np.pi
        * np.array([-np.sin(f) * np.cos(np.pi * y), slope * np.cos(f) * np.sin(np.pi * y)])
    )


def ftle(start: float, rows: int, steps: int = 60) -> Floats:
    xy = np.array(np.meshgrid(np.linspace(0, 2, 2 * rows - 1), np.linspace(0, 1, rows)))
    h = HORIZON / steps
    for time in start + h * np.arange(steps):
        k1 = velocity(xy, time)
        k2 = velocity(xy + h / 2 * k1, time + h / 2)
        k3 = velocity(xy + h / 2 * k2, time + h / 2)
        xy = xy + h / 6 * (k1 + 2 * k2 + 2 * k3 + velocity(xy + h * k3, time + h))
    jacobian = np.stack(np.gradient(xy, 1 / (rows - 1), axis=(1, 2))).transpose(2, 3, 1, 0)
    return np.log(np.linalg.svd(jacobian, compute_uv=False)[..., 0]) / HORIZON


def time_series(folder: Path, frames: int, rows: int) -> Any:
    """Writes one period, and opens it as a user would open a simulation's files."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [str(folder / f"ftle_{frame:03}.vti") for frame in range(frames)]
    for frame, path in enumerate(paths):
        field = ftle(PERIOD * frame / frames, rows)[None]
        snapshot = bridge.source(bridge.image(field, [1 / (rows - 1)] * 3, (0, 0, 0)))
        simple.SaveData(path, snapshot, DataMode="Binary")
        simple.Delete(snapshot)
    return simple.XMLImageDataReader(FileName=paths)


def ridges_of(series: Any) -> Any:
    """Absolute thresholds mean the same in every frame."""
    return simple.DimensionAwareRidges(
        series, StrengthMode="Absolute", StrengthThresholds=[0.012, 0.03], MinimumLength=0.1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("demo/ftle"))
    parser.add_argument("--frames", type=int, default=20)
    arguments = parser.parse_args()
    series = time_series(arguments.folder, arguments.frames, 251)
    picture = Picture((1000, 520), legends=False)
    picture.show_values(simple.ExtractSurface(series), "POINTS", "Value")
    picture.show(simple.Tube(ridges_of(series), Radius=0.003), INK)
    picture.aim((0, 0, 1), (0, 1, 0))
    simple.GetAnimationScene().UpdateAnimationUsingDataTimeSteps()
    simple.SaveAnimation(str(arguments.folder / "ridges.png"), picture.view)
    print(f"{arguments.frames} frames are in {arguments.folder}")


if __name__ == "__main__":
    main()
