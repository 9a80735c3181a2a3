"""Every filter through proxies alone, with known answers and pictures: in pvbatch, plain or
symmetric, or with a port as a client of that pvserver."""

import os
import sys
import traceback
from math import pi, sqrt
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader


def end_all_ranks(*error):
    """ParaView would go on to MPI_Finalize, and wait there for the ranks that wait for this one."""
    traceback.print_exception(*error, file=sys.__stderr__)
    sys.__stderr__.flush()
    os._exit(1)


sys.excepthook = end_all_ranks
if len(sys.argv) > 1:
    simple.Connect("127.0.0.1", int(sys.argv[1]))
RANKS = servermanager.ActiveConnection.GetNumberOfDataPartitions()
assert int(os.environ.get("ARETE_REAL_RANKS", "1")) == RANKS
# In symmetric pvbatch every rank runs this, and the first gets what is fetched or saved.
IS_FIRST = servermanager.vtkProcessModule.GetProcessModule().GetPartitionId() == 0
SCRATCH = TemporaryDirectory()
PIXELS = 200


def values(proxy, name):
    proxy.UpdatePipeline()
    return proxy.FieldData[name].GetRange()


def value(proxy, name):
    return values(proxy, name)[1]


def near(found, expected, share):
    assert abs(found - expected) <= share * abs(expected), (found, expected)


def check(proxy, port, read, expected, share=0):
    """Reads the whole of a port's output. By itself, the Fetch of ParaView 5.11 joins only polygons
    and blocks, and takes the first rank's piece of all else."""
    proxy.UpdatePipeline()
    if proxy.GetDataInformation(port).GetDataClassName() in ("vtkUnstructuredGrid", "vtkImageData"):
        joined = servermanager.filters.ReductionFilter(Input=simple.OutputPort(proxy, port))
        joined.PostGatherHelperName = "vtkAppendFilter"
        joined.UpdatePipeline()
        proxy, port = joined, 0
    data = servermanager.Fetch(proxy, idx=port)
    if IS_FIRST:
        near(read(data), expected, share)


def numbers(data, name):
    attributes = (data.GetAttributes(kind) for kind in (data.POINT, data.CELL, data.ROW))
    return vtk_to_numpy(next(a.GetArray(name) for a in attributes if a and a.HasArray(name)))


def check_area(proxy, width, expected, share=0.03, centre=(0, 0)):
    """Measures what the ranks draw, seen along z in a square so wide."""
    shown, picture = simple.Show(proxy, VIEW), f"{SCRATCH.name}/picture.png"
    shown.Ambient = 1
    VIEW.CameraFocalPoint, VIEW.CameraPosition = [*centre, 0], [*centre, 5 * width]
    VIEW.CameraParallelScale = width / 2
    simple.SaveScreenshot(picture, VIEW, OverrideColorPalette="BlackBackground")
    simple.Hide(proxy, VIEW)
    if IS_FIRST:
        reader = vtkPNGReader()
        reader.SetFileName(picture)
        reader.Update()
        drawn = vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()).any(axis=1)
        near(drawn.mean() * width**2, expected, share)
    return shown


simple._DisableFirstRenderCameraReset()
VIEW = simple.CreateRenderView(
    ViewSize=[PIXELS, PIXELS],
    CameraParallelProjection=1,
    OrientationAxesVisibility=0,
    RemoteRenderThreshold=0,
)

grid = simple.Wavelet(WholeExtent=[-20, 20] * 3)
ring = simple.Calculator(
    grid, ResultArrayName="Ring", Function="exp(-((sqrt(coordsX^2+coordsY^2)-12)^2+coordsZ^2)/8)"
)
ridges = simple.DimensionAwareRidges(ring, Scalars=["POINTS", "Ring"], ComputeClassification=1)
axis = simple.MedialAxis(ring, Scalars=["POINTS", "Ring"], Threshold=0.4, Dimension="Curves")
for skeleton in (ridges, axis):
    check(skeleton, 2, lambda table: numbers(table, "Length").sum(), 2 * pi * 12, 0.03)
    check_area(simple.Tube(skeleton, Radius=2, NumberofSides=24), 32, 4 * 2 * pi * 12, 0.05)
    tree = simple.SkeletonTree(skeleton, Root=[12, 0, 0], Target=[-12, 0, 0])
    near(value(tree, "PathLength"), pi * 12, 0.04)
check(ridges, 1, lambda image: numbers(image, "Dimension").max(), 1)
swc = Path(SCRATCH.name, "ring.swc")
simple.SaveData(str(swc), tree)
check(tree, 0, lambda data: swc.read_text().count("\n") - numbers(data, "NodeId").max(), 2)

# The unit square. Plane would give all of it to rank 0.
squares = simple.ExtractSurface(simple.Wavelet(WholeExtent=[-4, 4, -4, 4, 0, 0]))
plane = simple.Calculator(squares, CoordinateResults=1, Function="coords/8")
mapped = simple.HarmonicParameterization(plane, Boundary="Free", TextureSize=16)
check(mapped, 0, lambda data: numbers(data, "AngleDistortion").max(), 1, 1e-3)
check(mapped, 3, lambda texture: texture.GetNumberOfPoints(), 16 * 16)
check_area(mapped, 2, 1)

# Uniaxial stress: the reaction is E A times the strain.
held = simple.BoundaryCondition(plane, Side="X Min", Axes=[1, 0, 0])
pulled = simple.BoundaryCondition(
    held, Type="Displacement", Side="X Max", Axes=[1, 0, 0], Vector=[1e-3, 0, 0]
)
solved = simple.ElasticDeformation(
    pulled, ModulusSource="Table", MaterialTable=[0, 7, 0.3, 1], ComputeElements=1
)
near(value(solved, "MaximumVonMises"), 7e-3, 1e-4)
check(solved, 1, lambda elements: elements.GetNumberOfCells(), 64)

# A scan of a bar, 40 by 4 by 2, by Euler and Bernoulli's theory. That leaves out shear and the
# inertia of turning, which come to about 0.2 %.
scan = simple.Wavelet(WholeExtent=[0, 39, 0, 3, 0, 1])
steel = {"YoungsModulus": 2e5, "PoissonRatio": 0, "Threshold": -1e3}
clamped = simple.BoundaryCondition(scan, Side="X Min")
modes = simple.ElasticDeformation(clamped, Analysis="Modal", Density=1, NumberOfModes=2, **steel)
near(values(modes, "Frequencies")[0], 3.516 / (2 * pi * 40**2) * sqrt(2e5 * 2**2 / 12), 0.005)
pushed = simple.BoundaryCondition(clamped, Type="Force", Side="X Max", Vector=[-1, 0, 0])
buckled = simple.ElasticDeformation(pushed, Analysis="Buckling", NumberOfModes=1, **steel)
near(value(buckled, "LoadFactors"), pi**2 * 2e5 * (4 * 2**3 / 12) / (4 * 40**2), 0.005)

# Between sliding walls, heat gives the stress E alpha dT.
wall = simple.BoundaryCondition(scan, Type="Sliding", Side="X Min")
walls = simple.BoundaryCondition(wall, Type="Sliding", Side="X Max")
warm = simple.ElasticDeformation(walls, ThermalExpansion=1e-5, TemperatureChange=10, **steel)
near(value(warm, "MaximumVonMises"), 2e5 * 1e-5 * 10, 1e-3)
# The solid is drawn across the ranks. Its supports' marks lie beyond the picture.
shown = check_area(warm, 30, 30 * 4, 0.05, (19.5, 1.5))
assert shown.Representation == "Elastic Solid"

# A closed surface, in finite cells, under a uniaxial pressure.
box = simple.BoundaryCondition(simple.Box(XLength=4, YLength=2), Type="Sliding", Side="X Min")
squeezed = simple.BoundaryCondition(box, Type="Pressure", Pressure=3, Side="X Max")
near(
    value(simple.ElasticDeformation(squeezed, YoungsModulus=1e3), "StrainEnergy"),
    8 * 3**2 / (2 * 1e3),
    1e-3,
)

uniform = simple.EffectiveStiffness(simple.Wavelet(WholeExtent=[0, 7] * 3), Threshold=-1e3)
near(value(uniform, "YoungsModuli"), 1, 1e-6)
check(uniform, 1, lambda table: table.GetNumberOfRows(), 6)

# A selection is made on the client.
chosen = servermanager.sources.IDSelectionSource(FieldType="POINT", IDs=[0, 0, 0, 1])
marked = simple.BoundaryCondition(plane, Region="Selection", Selection=chosen)
check(marked, 1, lambda preview: preview.GetNumberOfPoints(), 2)

# Each square meets its eight neighbours.
boxes = simple.BoxIntersections(plane, Padding=0.01, ListPairs=1)
near(value(boxes, "NumberOfPairs"), 2 * 7 * 8 + 2 * 7 * 7, 0)
simple.SaveData(f"{SCRATCH.name}/pairs.csv", simple.OutputPort(boxes, 1))
if IS_FIRST:
    assert len(np.loadtxt(f"{SCRATCH.name}/pairs.csv", delimiter=",", skiprows=1)) == 210
check_area(boxes, 2, 1)
# In a periodic lattice, each sphere meets its six neighbours.
spheres = simple.BoxIntersections(
    simple.Wavelet(WholeExtent=[0, 5] * 3), Radius=0.55, Period=[6] * 3
)
near(value(spheres, "NumberOfPairs"), 3 * 6**3, 0)

upright = simple.Plane(Origin=[-1, 0.01, -1], Point1=[1, 0.01, -1], Point2=[-1, 0.01, 1])
assert value(simple.MeshIntersections(Input=plane, Other=upright), "NumberOfPairs") == 8
parts = simple.GroupDatasets(Input=[simple.Box(), simple.Box(Center=[1.25, 0, 0])])
clashes = simple.MeshIntersections(parts, Clearance=0.5)
check(clashes, 3, lambda table: numbers(table, "Distance").sum(), 0.25, 1e-6)
print("All filters gave the known answers.")
