"""The parts in Arete with default settings, beside their references."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bridge import array, field, output
from paraview import simple
from parts import Part, write_stl
from references import TABLE


@dataclass(frozen=True)
class Figures:
    deflection: float
    peak: float | None

    def errors(self, truth: "Figures") -> tuple[float, float]:
        """Relative. A peak that means nothing has none."""
        peak = self.peak / truth.peak - 1 if self.peak and truth.peak else 0
        return self.deflection / truth.deflection - 1, peak


def rungs(part: Part) -> dict[float, Figures]:
    """CalculiX's results by fineness. The last has converged."""
    return {
        float(row["fineness"]): Figures(
            float(row["deflection"]), float(row["peak"]) if row["peak"] else None
        )
        for row in csv.DictReader(TABLE.read_text().splitlines())
        if row["part"] == part.name
    }


def reference(part: Part) -> Figures:
    return list(rungs(part).values())[-1]


def loaded(part: Part, folder: Path) -> Any:
    write_stl(part, folder / f"{part.name}.stl")
    last = simple.OpenDataFile(str(folder / f"{part.name}.stl"))
    for condition in part.conditions:
        last = simple.BoundaryCondition(last, **condition)
    last.UpdatePipeline()
    return last


def deformed(part: Part, given: Any, **properties: Any) -> Any:
    return simple.ElasticDeformation(
        given, YoungsModulus=part.modulus, PoissonRatio=part.poisson_ratio, **properties
    )


def figures(solver: Any) -> Figures:
    result = output(solver)
    deflection = np.linalg.norm(array(result, "Displacement"), axis=1).max()
    return Figures(float(deflection), field(result, "MaximumVonMises"))


def pressed_case(case: Any, **properties: Any) -> Any:
    """The housing piboy_case.vtp, held at one end and pushed sideways at the other."""
    held = simple.BoundaryCondition(case, Side="Y Min")
    pushed = simple.BoundaryCondition(held, Type="Force", Side="Y Max", Vector=[0, 0, 1])
    return simple.ElasticDeformation(pushed, YoungsModulus=2e3, **properties)
