"""A drilled block in tetrahedra, as Gmsh writes it: with its points, lines and faces as cells."""

import subprocess
from pathlib import Path
from typing import Any

import bridge
from numpy.typing import NDArray
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

PROGRAM = "gmsh"
GEOMETRY = """SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 4, 1, 1};
Cylinder(2) = {1.2, -1, 0.5, 0, 3, 0, 0.3};
Cylinder(3) = {2.8, 0.5, -1, 0, 0, 3, 0.3};
BooleanDifference{Volume{1}; Delete;}{Volume{2, 3}; Delete;}
Mesh.SecondOrderLinear = 1;
"""


def read(folder: Path, size: float, order: int) -> Any:
    (folder / "part.geo").write_text(GEOMETRY)
    options = ["-3", "-order", str(order), "-clmax", str(size), "-format", "vtk", "-o", "part.vtk"]
    subprocess.run([PROGRAM, "part.geo", *options], cwd=folder, capture_output=True, check=True)
    return simple.OpenDataFile(str(folder / "part.vtk"))


def largest_cells(reader: Any) -> NDArray:
    cells = bridge.output(reader).GetCells()
    offsets, ids = vtk_to_numpy(cells.GetOffsetsArray()), vtk_to_numpy(cells.GetConnectivityArray())
    size = cells.GetMaxCellSize()
    return ids[offsets[:-1][offsets[1:] - offsets[:-1] == size, None] + range(size)]
