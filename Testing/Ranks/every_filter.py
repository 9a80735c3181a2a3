"""Every filter through proxies alone, as a client must. With a port, on that pvserver."""

import sys
from math import pi
from pathlib import Path
from tempfile import TemporaryDirectory

from paraview import servermanager, simple

if len(sys.argv) > 1:
    simple.Connect("127.0.0.1", int(sys.argv[1]))


def value(proxy, name):
    proxy.UpdatePipeline()
    return proxy.FieldData[name].GetRange()[1]


def fetched(proxy, port):
    proxy.UpdatePipeline()
    return servermanager.Fetch(proxy, idx=port)


def near(found, expected, share):
    assert abs(found - expected) <= share * abs(expected), (found, expected)


grid = simple.Wavelet(WholeExtent=[-20, 20] * 3)
ring = simple.Calculator(
    grid, ResultArrayName="Ring", Function="exp(-((sqrt(coordsX^2+coordsY^2)-12)^2+coordsZ^2)/8)"
)
ridges = simple.DimensionAwareRidges(ring, Scalars=["POINTS", "Ring"], ComputeClassification=1)
axis = simple.MedialAxis(ring, Scalars=["POINTS", "Ring"], Threshold=0.4, Dimension="Curves")
for skeleton in (ridges, axis):
    near(fetched(skeleton, 2).GetColumnByName("Length").GetValue(0), 2 * pi * 12, 0.03)
tree = simple.SkeletonTree(axis, Root=[12, 0, 0], Target=[-12, 0, 0])
near(value(tree, "PathLength"), pi * 12, 0.03)
with TemporaryDirectory() as folder:
    simple.SaveData(f"{folder}/ring.swc", tree)
    assert (
        Path(folder, "ring.swc").read_text().count("\n")
        == tree.PointData["NodeId"].GetRange()[1] + 2
    )
assert fetched(ridges, 1).GetPointData().HasArray("Dimension")

plane = simple.Plane(XResolution=8, YResolution=8)
mapped = simple.HarmonicParameterization(plane, Boundary="Free", TextureSize=16)
mapped.UpdatePipeline()
near(mapped.CellData["AngleDistortion"].GetRange()[1], 1, 1e-3)
assert fetched(mapped, 3).GetDimensions() == (16, 16, 1)

# Uniaxial stress: the reaction is E A times the strain.
held = simple.BoundaryCondition(plane, Side="X Min", Axes=[1, 0, 0])
pulled = simple.BoundaryCondition(
    held, Type="Displacement", Side="X Max", Axes=[1, 0, 0], Vector=[1e-3, 0, 0]
)
solved = simple.ElasticDeformation(
    pulled, ModulusSource="Table", MaterialTable=[0, 7, 0.3, 1], ComputeElements=1
)
near(value(solved, "MaximumVonMises"), 7e-3, 1e-4)
assert fetched(solved, 1).GetNumberOfCells() == 64

uniform = simple.EffectiveStiffness(simple.Wavelet(WholeExtent=[0, 7] * 3), Threshold=-1e3)
near(value(uniform, "YoungsModuli"), 1, 1e-6)
assert fetched(uniform, 1).GetNumberOfRows() == 6

# A selection is made on the client.
chosen = servermanager.sources.IDSelectionSource(FieldType="POINT", IDs=[-1, 0, -1, 1])
marked = simple.BoundaryCondition(plane, Region="Selection", Selection=chosen)
assert fetched(marked, 1).GetNumberOfPoints() == 2

# Each square meets its eight neighbours.
boxes = simple.BoxIntersections(plane, Padding=0.01, ListPairs=1)
assert fetched(boxes, 1).GetNumberOfRows() == value(boxes, "NumberOfPairs") == 2 * 7 * 8 + 2 * 7 * 7

upright = simple.Plane(Origin=[-1, 0.01, -1], Point1=[1, 0.01, -1], Point2=[-1, 0.01, 1])
assert value(simple.MeshIntersections(Input=plane, Other=upright), "NumberOfPairs") == 8
print("All filters gave the known answers.")
