"""The built-in examples: one for each feature, on data made here."""

from collections.abc import Callable
from typing import Any

import bridge
import numpy as np
import pipelines
import shapes
import surfaces
from pictures import Picture
from pipelines import Outcome


def ridges(picture: Picture, **properties: Any) -> Outcome:
    return pipelines.ridges(
        bridge.source(bridge.image(shapes.plate_with_rods())), picture, **properties
    )


def medial_axis(picture: Picture, **properties: Any) -> Outcome:
    solid = bridge.image((shapes.plate_with_rods() >= 0.3).astype(np.uint8))
    return pipelines.medial_axis(bridge.source(solid), picture, **properties)


def parameterization(picture: Picture, **properties: Any) -> Outcome:
    return pipelines.parameterization(
        bridge.source(bridge.polydata(*shapes.hills(60))), picture, Boundary="Circle", **properties
    )


def elasticity(picture: Picture, **properties: Any) -> Outcome:
    return pipelines.compression(
        bridge.source(bridge.image((shapes.gyroid(64) >= 0).astype(np.uint8))),
        picture,
        **properties,
    )


def boxes(picture: Picture, **properties: Any) -> Outcome:
    centres = np.random.RandomState(1).normal(size=(2500, 3)).clip(-2.5, 2.5) * [1, 1, 0.1]
    return pipelines.boxes(
        bridge.source(bridge.polydata(centres)), picture, EdgeLength=0.12, **properties
    )


def meshes(picture: Picture, thickness: float = 0.45, **properties: Any) -> Outcome:
    """A tube around a trefoil knot that is too flat for it."""

    def place(u: np.ndarray, v: np.ndarray) -> list[np.ndarray]:
        along, around = 2 * np.pi * u, 2 * np.pi * v
        centre = np.exp(1j * along) + 2 * np.exp(-2j * along)
        outward = np.exp(1j * along) - 4 * np.exp(-2j * along)
        flat = centre + thickness * np.cos(around) * outward / np.abs(outward)
        return [flat.real, flat.imag, 0.3 * np.sin(3 * along) + thickness * np.sin(around)]

    knot = bridge.polydata(*surfaces.sheet(240, 24, place))
    return pipelines.meshes(bridge.source(knot), picture, **properties)


EXAMPLES: dict[str, Callable[..., Outcome]] = {
    example.__name__: example
    for example in (ridges, medial_axis, parameterization, elasticity, boxes, meshes)
}
