"""The pairs of triangles in which two meshes collide, by vtkCollisionDetectionFilter."""

import sys
import time
from pathlib import Path

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonMath import vtkMatrix4x4
from vtkmodules.vtkFiltersModeling import vtkCollisionDetectionFilter

sys.path.append(str(Path(__file__).resolve().parents[3] / "Data" / "Examples"))

from bridge import polydata

given = np.load(sys.argv[1])
collisions = vtkCollisionDetectionFilter()
for port, name in enumerate(("points", "moved")):
    collisions.SetInputData(port, polydata(given[name], given["triangles"]))
    collisions.SetMatrix(port, vtkMatrix4x4())
collisions.SetCollisionModeToHalfContacts()  # one contact a pair
start = time.perf_counter()
collisions.Update()
print("seconds", time.perf_counter() - start)
first, second = (vtk_to_numpy(collisions.GetContactCells(port)) for port in range(2))
(first.astype(np.int64) << 32 | second).tofile(sys.argv[2])
