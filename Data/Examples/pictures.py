"""Renders results the same way in the demo, the docs and the image tests."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bridge
import numpy as np
from numpy.typing import ArrayLike
from paraview import servermanager, simple

INK = [0.15, 0.17, 0.2]
SHEET_BLUE = [0.45, 0.66, 0.86]
CURVE_ORANGE = [0.93, 0.42, 0.12]
HEAT = [
    (0.2, 0.25, 0.55),
    (0.2, 0.6, 0.75),
    (0.75, 0.87, 0.6),
    (0.98, 0.7, 0.25),
    (0.75, 0.1, 0.12),
]


class Picture:
    def __init__(self, size: Sequence[int] = (1200, 900), legends: bool = True) -> None:
        simple._DisableFirstRenderCameraReset()
        self.view = simple.CreateRenderView(
            ViewSize=list(size),
            OrientationAxesVisibility=0,
            UseColorPaletteForBackground=0,
            Background=[1, 1, 1],
            UseFXAA=1,
            KeyLightWarmth=0.52,
            FillLightKFRatio=2.0,
            HeadLightKHRatio=2.0,
        )
        self.legends = legends
        self.scratch = tempfile.TemporaryDirectory()
        self.points: list[np.ndarray] = []

    def show(self, proxy: Any, colour: Sequence[float], opacity: float = 1) -> Any:
        data = bridge.output(proxy)
        if data.GetNumberOfPoints():
            self.points.append(bridge.points_of(data))
        display = simple.Show(proxy, self.view)
        display.ColorArrayName = ["POINTS", ""]
        display.DiffuseColor = display.AmbientColor = list(colour)
        display.Ambient, display.Diffuse, display.Specular, display.SpecularPower = (
            0.15,
            0.9,
            0.15,
            30,
        )
        display.Opacity = opacity
        return display

    def show_values(
        self, proxy: Any, association: str, name: str, limits: Sequence[float] | None = None
    ) -> Any:
        """Without limits, the colours span all but the outer hundredths of the values."""
        display = self.show(proxy, [1, 1, 1])
        low, high = limits or np.percentile(bridge.array(bridge.output(proxy), name), [1, 99])
        stops = np.linspace(low, high if high > low else low + 1, len(HEAT))
        table = servermanager.CreateProxy("lookup_tables", "PVLookupTable")
        colours = servermanager._getPyProxy(table)
        colours.RGBPoints = [
            float(x) for stop, rgb in zip(stops, HEAT, strict=True) for x in (stop, *rgb)
        ]
        colours.ColorSpace = "Lab"
        display.ColorArrayName = [association, name]
        display.LookupTable = colours
        if self.legends:
            bar = simple.GetScalarBar(colours, self.view)
            bar.Title, bar.ComponentTitle, bar.Visibility = name, "", 1
            bar.TitleColor = bar.LabelColor = INK
            # ParaView 6.1 has the formats of std::format.
            digits = "{:.3g}" if "{" in bar.LabelFormat else "%.3g"
            bar.RangeLabelFormat = bar.LabelFormat = digits
        return display

    def show_skeleton(self, proxy: Any, tube_radius: float, opacity: float = 1) -> None:
        sheets, curves = (
            simple.ExtractSurface(
                simple.Threshold(
                    proxy,
                    Scalars=["CELLS", "Dimension"],
                    LowerThreshold=dimension,
                    UpperThreshold=dimension,
                )
            )
            for dimension in (2, 1)
        )
        if bridge.output(sheets).GetNumberOfCells():
            self.show(smoothly_shaded(sheets, 60), SHEET_BLUE, opacity)
        if bridge.output(curves).GetNumberOfCells():
            self.show(simple.Tube(curves, Radius=tube_radius, NumberofSides=8), CURVE_ORANGE)

    def show_textured(self, proxy: Any, coordinates: str, png: Path) -> None:
        display = self.show(proxy, [1, 1, 1])
        display.SelectTCoordArray = coordinates
        display.Texture = bridge.texture(str(png))

    def aim(self, eye: ArrayLike, up: ArrayLike) -> None:
        """Looks from the direction `eye`, from just far enough to see everything."""
        points = np.concatenate(self.points or [np.eye(3)])
        eye, up = np.array(eye), np.array(up)
        back = eye / np.linalg.norm(eye)
        right = np.cross(up, back) / np.linalg.norm(np.cross(up, back))
        axes = np.array([right, np.cross(back, right), back])
        seen = points @ axes.T
        centre = (seen.min(axis=0) + seen.max(axis=0)) / 2
        width, height = self.view.ViewSize
        slopes = (
            0.92
            * np.tan(np.radians(self.view.CameraViewAngle / 2))
            * np.array([(0.8 if self.legends else 1) * width / height, 1])
        )
        distance = np.max(np.abs(seen - centre)[:, :2] / slopes + (seen - centre)[:, 2:])
        self.view.CameraFocalPoint = list(centre @ axes)
        self.view.CameraPosition = list(centre @ axes + distance * back)
        self.view.CameraViewUp = list(up)

    def save(self, path: Path, eye: ArrayLike, up: ArrayLike) -> None:
        self.aim(eye, up)
        simple.SaveScreenshot(str(path), self.view, ImageResolution=list(self.view.ViewSize))
        simple.Delete(self.view)
        self.scratch.cleanup()


def smoothly_shaded(surface: Any, crease: float = 40) -> Any:
    return bridge.renamed("SurfaceNormals", "GenerateSurfaceNormals")(surface, FeatureAngle=crease)
