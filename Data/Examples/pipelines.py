"""One pipeline for each feature, set up from the data alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bridge
import numpy as np
from numpy.typing import ArrayLike
from paraview import simple
from pictures import CURVE_ORANGE, SHEET_BLUE, Picture, smoothly_shaded


@dataclass
class Outcome:
    proxy: Any  # what is worth saving
    summary: str
    eye: ArrayLike = (0.9, -1.5, 0.8)
    up: ArrayLike = (0, 0, 1)


def extents(data: Any) -> np.ndarray:
    return np.ptp(np.reshape(data.GetBounds(), (3, 2)), axis=1)


def timed(data: Any) -> str:
    return f"{bridge.field(data, 'Seconds'):.2g} s"


def facing(data: Any) -> tuple[np.ndarray, np.ndarray]:
    """Looks at the broad side, a little askew. Y is up, unless it is the thin axis."""
    thin = int(np.argmin(extents(data) * [1.2, 1.2, 1]))
    front, up = np.eye(3)[thin], np.eye(3)[2 if thin == 1 else 1]
    askew = float(extents(data)[thin] > 0)
    return front + askew * (0.35 * np.cross(up, front) + 0.15 * up), up


def skeleton_outcome(found: Any, picture: Picture, opacity: float = 1) -> Outcome:
    result, table = bridge.output(found), bridge.output(found, 2)
    if result.GetNumberOfCells() == 0:
        return Outcome(found, "nothing found")
    picture.show_skeleton(
        found,
        max(
            extents(result).max() / 600,
            min(extents(result).max() / 120, 0.25 * np.median(bridge.array(result, "Radius"))),
        ),
        opacity,
    )
    dimension = bridge.array(table, "Dimension")
    branches, sheets = np.sum(dimension == 1), np.sum(dimension == 2)
    summary = f"branches (orange): {branches}, sheets (blue): {sheets}, {timed(result)}"
    return Outcome(found, summary, *(facing(result) if extents(result).min() == 0 else ()))


def ridges(source: Any, picture: Picture, opacity: float = 1, **properties: Any) -> Outcome:
    return skeleton_outcome(simple.DimensionAwareRidges(source, **properties), picture, opacity)


def medial_axis(source: Any, picture: Picture, **properties: Any) -> Outcome:
    """Of a volume's bright part, or of a closed surface, which is shown around it."""
    found, data = simple.MedialAxis(source, **properties), bridge.output(source)
    if data.IsA("vtkImageData"):
        return skeleton_outcome(found, picture)
    picture.show(smoothly_shaded(source), [0.7, 0.7, 0.7], opacity=0.2)
    return Outcome(found, skeleton_outcome(found, picture).summary, *facing(data))


def parameterization(source: Any, picture: Picture, **properties: Any) -> Outcome:
    mapped = simple.HarmonicParameterization(source, TextureSize=2048, **properties)
    result = bridge.output(mapped)
    if result.GetNumberOfPoints() == 0:
        return Outcome(mapped, "no map")
    eye, up = facing(result)
    size = extents(result).max()
    flat = simple.Transform(simple.OutputPort(mapped, 1))
    flat.Transform.Scale = [0.8 * size] * 3
    flat.Transform.Rotate = [[0, 90, 0], [90, 0, 0], [0, 0, 0]][int(np.argmax(eye))]
    right = np.cross(up, np.eye(3)[np.argmax(eye)])
    beside = np.array(result.GetCenter()) + right * (
        np.abs(right) @ extents(result) / 2 + 0.48 * size
    )
    flat.Transform.Translate = list(beside - bridge.output(flat).GetCenter())
    picture.legends = False
    # ParaView reads a texture from a file, when it renders.
    checker = Path(picture.scratch.name) / "checker.png"
    simple.SaveData(str(checker), simple.OutputPort(mapped, 3))
    picture.show_textured(smoothly_shaded(mapped, 60), "UV", checker)
    picture.show_textured(flat, "UV", checker)
    charts, flipped = (
        bridge.field(result, name) for name in ("NumberOfCharts", "FlippedTriangles")
    )
    summary = f"charts: {charts}, flipped triangles: {flipped}, {timed(result)}"
    return Outcome(mapped, summary, eye, up)


def solver_summary(result: Any) -> str:
    unknowns, iterations = (
        bridge.field(result, name) for name in ("DegreesOfFreedom", "Iterations")
    )
    return f"{unknowns} unknowns, {iterations} iterations, {timed(result)}"


def compression(source: Any, picture: Picture, **properties: Any) -> Outcome:
    """Presses a volume's bright part by 1 % along Z, between bonded plates, with E = 1000."""
    held = simple.BoundaryCondition(source, Side="Z Min")
    pressed = simple.BoundaryCondition(
        held,
        Type="Displacement",
        Side="Z Max",
        Vector=[0, 0, -0.01 * extents(bridge.output(source))[2]],
    )
    solved = simple.ElasticDeformation(pressed, YoungsModulus=1000, **properties)
    result = bridge.output(solved)
    if result.GetNumberOfPoints() == 0:
        return Outcome(solved, "no solution")
    solid = simple.Threshold(
        as_voxels(result, ["Solid", "VonMises"]),
        Scalars=["CELLS", "Solid"],
        LowerThreshold=1,
        UpperThreshold=1,
    )
    skin = simple.Smooth(
        simple.CellDatatoPointData(simple.ExtractSurface(solid)), NumberofIterations=200
    )
    picture.show_values(smoothly_shaded(skin, 70), "POINTS", "VonMises")
    threshold = bridge.field(result, "AppliedThreshold")
    return Outcome(solved, f"1 % compression above {threshold:.4g}: {solver_summary(result)}")


def as_voxels(data: Any, names: Sequence[str]) -> Any:
    """An image whose cells are the samples of another."""
    voxels = data.NewInstance()
    voxels.SetDimensions(*(n + 1 for n in data.GetDimensions()))
    voxels.SetSpacing(data.GetSpacing())
    for name in names:
        bridge.add_array(voxels.GetCellData(), name, bridge.array(data, name))
    return bridge.source(voxels)


def bending(source: Any, picture: Picture) -> Outcome:
    """Holds the lowest 3 % of a closed surface's long axis, and lets gravity pull it sideways."""
    shape = bridge.output(source)
    eye, up = facing(shape)
    long = int(np.argmax(extents(shape) * (1 + 0.2 * up)))
    end, size = np.eye(3)[long], extents(shape)[long]
    held = simple.BoundaryCondition(
        source,
        Region="Plane",
        Origin=list(shape.GetCenter() - 0.47 * size * end),
        Normal=list(-end),
    )
    pull = np.cross(end, np.eye(3)[np.argmax(eye)])
    solved = simple.ElasticDeformation(
        held,
        YoungsModulus=1e9,
        Density=1000,
        Gravity=list(9.81 * pull),
        Resolution=160,
        DisplacementScale=0,
    )
    result = bridge.output(solved)
    if result.GetNumberOfPoints() == 0:
        return Outcome(solved, "no solution")
    scale = 0.12 * size / np.linalg.norm(bridge.array(result, "Displacement"), axis=1).max()
    bent = simple.WarpByVector(solved, Vectors=["POINTS", "Displacement"], ScaleFactor=scale)
    picture.show_values(smoothly_shaded(bent), "POINTS", "VonMises")
    picture.show(source, [0.7, 0.7, 0.7], opacity=0.15)
    return Outcome(
        solved, f"sideways gravity, drawn {scale:.3g} times: {solver_summary(result)}", eye, up
    )


def boxes(source: Any, picture: Picture, **properties: Any) -> Outcome:
    found = simple.BoxIntersections(source, **properties)
    result = bridge.output(found)
    if result.GetNumberOfPoints() == 0:
        return Outcome(found, "no boxes")
    outcome = Outcome(found, f"{bridge.field(result, 'NumberOfPairs')} pairs, {timed(result)}")
    if result.GetCellData().HasArray("IntersectionCount"):
        picture.show_values(simple.ExtractSurface(found), "CELLS", "IntersectionCount")
        outcome.eye, outcome.up = facing(result)
    elif result.GetNumberOfPoints() > 100_000:
        picture.show_values(
            simple.MaskPoints(
                found, OnRatio=1, MaximumNumberofPoints=2_000_000, GenerateVertices=1
            ),
            "POINTS",
            "IntersectionCount",
        )
    else:
        cubes = simple.Glyph(
            found,
            GlyphType="Box",
            ScaleArray=["POINTS", "No scale array"],
            OrientationArray=["POINTS", "No orientation array"],
            ScaleFactor=found.EdgeLength,
            GlyphMode="All Points",
        )
        picture.show_values(cubes, "POINTS", "IntersectionCount")
    return outcome


def meshes(source: Any, picture: Picture, **properties: Any) -> Outcome:
    """The surface in glass, with the cells that intersect and the lines along which they do."""
    found = simple.MeshIntersections(source, **properties)
    result = bridge.output(found)
    if result.GetNumberOfPoints() == 0:
        return Outcome(found, "no surface")
    pairs = bridge.field(result, "NumberOfPairs")
    surface = simple.ExtractSurface(found)
    picture.show(smoothly_shaded(surface), [0.7, 0.7, 0.7], opacity=0.3 if pairs else 1)
    if pairs:
        cells = simple.Threshold(
            surface, Scalars=["CELLS", "IntersectionCount"], LowerThreshold=1, UpperThreshold=pairs
        )
        picture.show(cells, SHEET_BLUE)
    if bridge.output(found, 2).GetNumberOfCells():
        lines = simple.TriangleStrips(simple.Clean(simple.OutputPort(found, 2)))
        tubes = simple.Tube(lines, Radius=extents(result).max() / 250, NumberofSides=8)
        picture.show(tubes, CURVE_ORANGE)
    return Outcome(found, f"{pairs} pairs of cells intersect, {timed(result)}", *facing(result))
