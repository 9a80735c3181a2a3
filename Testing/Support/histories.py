"""A bar of 4 x 1 x 1 as each kind of solid, with arrays that change over time."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from bridge import add_array, image, output
from numpy.typing import NDArray
from paraview import simple
from pieces import centres, positions
from solid_meshes import block
from vtkmodules.vtkIOXML import vtkXMLDataSetWriter

KINDS = ["scan", "mesh", "surface"]
Load = Callable[[float, NDArray], Any]


def bar(kind: str) -> Any:
    if kind == "scan":
        return image(np.ones((2, 2, 8)), (0.5, 0.5, 0.5), (0, 0, 0), on_cells=True)
    if kind == "mesh":
        return block("hexahedron 8", (8, 2, 2), (4, 1, 1)).grid()
    return output(simple.Box(XLength=4, Center=[2, 0.5, 0.5]))


def properties_of(kind: str) -> dict[str, Any]:
    return {"Scalars": ["CELLS", "Value"], "Threshold": 0.5} if kind == "scan" else {}


def loaded(shape: Any, load: Load, time: float) -> Any:
    """With the load as 'Load' on the points and 'Weight' on the cells, and its x as 'Push'."""
    data = shape.NewInstance()
    data.DeepCopy(shape)
    at_points, at_cells = (
        np.zeros_like(places) + load(time, places) for places in (positions(data), centres(data))
    )
    add_array(data.GetPointData(), "Load", at_points)
    add_array(data.GetPointData(), "Push", at_points[:, 0])
    add_array(data.GetCellData(), "Weight", at_cells)
    return data


def write_series(folder: Path, times: Sequence[float], make: Callable[[float], Any]) -> str:
    """Returns the name of a collection, which PVDReader reads."""
    rows = []
    for index, time in enumerate(times):
        data, writer = make(time), vtkXMLDataSetWriter()
        ending = {"vtkImageData": "vti", "vtkPolyData": "vtp"}.get(data.GetClassName(), "vtu")
        writer.SetInputData(data)
        writer.SetFileName(str(folder / f"{index}.{ending}"))
        writer.Write()
        rows.append(f'<DataSet timestep="{float(time)!r}" file="{index}.{ending}"/>')
    path = folder / "series.pvd"
    path.write_text(
        f'<VTKFile type="Collection"><Collection>{"".join(rows)}</Collection></VTKFile>'
    )
    return str(path)


def moving(given: Any, kind: str, driven_by: str, **properties: Any) -> Any:
    """Held at one end, and driven by a condition of that Type at the other, or by a body force."""
    end = simple.BoundaryCondition(given, Side="X Min")
    if driven_by in ("POINTS", "CELLS"):
        properties["BodyForceArray"] = [driven_by, "Load" if driven_by == "POINTS" else "Weight"]
    else:
        name = "Push" if driven_by == "Pressure" else "Load"
        end = simple.BoundaryCondition(
            end, Type=driven_by, Side="X Max", ValueArray=["POINTS", name]
        )
    defaults = {"Analysis": "Dynamic", "PoissonRatio": 0, "DisplacementScale": 0}
    return simple.ElasticDeformation(end, **{**defaults, **properties_of(kind), **properties})
