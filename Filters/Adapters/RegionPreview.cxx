#include "RegionPreview.h"
#include "../Ranks/Pieces.h"
#include "../Ranks/SurfacePieces.h"
#include "Meshes.h"
#include "Outputs.h"
#include "Progress.h"
#include "Run.h"
#include "Visible.h"

#include <vtkBoundingBox.h>
#include <vtkCubeSource.h>
#include <vtkCylinderSource.h>
#include <vtkMath.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkSphereSource.h>
#include <vtkTransform.h>
#include <vtkTransformFilter.h>

#include <algorithm>

namespace arete {
namespace {

constexpr int Facets = 48;

void PlaceBox(const arete_condition &c, vtkTransform *placement) {
  placement->Translate(c.box_position);
  placement->RotateZ(c.box_rotation[2]);
  placement->RotateX(c.box_rotation[0]);
  placement->RotateY(c.box_rotation[1]);
}

// VTK's cylinder runs along Y.
void TurnYTowards(const double direction[3], vtkTransform *placement) {
  double y[3] = {direction[0], direction[1], direction[2]}, x[3], z[3];
  vtkMath::Normalize(y);
  vtkMath::Perpendiculars(y, z, x, 0);
  const double matrix[16] = {x[0], y[0], z[0], 0, x[1], y[1], z[1], 0,
                             x[2], y[2], z[2], 0, 0,    0,    0,    1};
  placement->Concatenate(matrix);
}

vtkSmartPointer<vtkPolyDataAlgorithm> Cylinder(const double center[3], const double axis[3],
                                               double radius, double length,
                                               vtkTransform *placement) {
  vtkNew<vtkCylinderSource> cylinder;
  cylinder->SetResolution(Facets);
  cylinder->SetRadius(radius);
  cylinder->SetHeight(length);
  placement->Translate(center);
  TurnYTowards(axis, placement);
  return cylinder.Get();
}

vtkSmartPointer<vtkPolyDataAlgorithm> Shape(const arete_condition &c, const double bounds[6],
                                            vtkTransform *placement) {
  if (c.region == ARETE_REGION_CYLINDER)
    return Cylinder(c.center, c.axis, c.radius, c.length, placement);
  if (c.region == ARETE_REGION_PLANE)
    return Cylinder(c.origin, c.normal, vtkBoundingBox(bounds).GetDiagonalLength() / 2, 0,
                    placement);
  if (c.region == ARETE_REGION_SPHERE) {
    vtkNew<vtkSphereSource> sphere;
    sphere->SetThetaResolution(Facets);
    sphere->SetPhiResolution(Facets / 2);
    sphere->SetRadius(c.radius);
    placement->Translate(c.center);
    return sphere.Get();
  }
  vtkNew<vtkCubeSource> cube;
  if (c.region == ARETE_REGION_BOX) {
    cube->SetBounds(0, c.box_length[0], 0, c.box_length[1], 0, c.box_length[2]);
    PlaceBox(c, placement);
  } else {
    // The cube's points are floats, so its place is left to the transform.
    double size[3];
    vtkBoundingBox(bounds).GetLengths(size);
    size[c.side / 2] = 0;
    double corner[3] = {bounds[0], bounds[2], bounds[4]};
    corner[c.side / 2] = bounds[c.side];
    cube->SetBounds(0, size[0], 0, size[1], 0, size[2]);
    placement->Translate(corner);
  }
  return cube.Get();
}

template <typename Action>
void EachMarkedPoint(const std::vector<Block> &blocks, const std::string &name, ProgressShare share,
                     Action action) {
  const arete_execution execution = share.Execution();
  for (const Block &block : blocks) {
    auto *data = vtkDataSet::SafeDownCast(block.Data);
    vtkDataArray *marks = data->GetPointData()->GetArray(name.c_str());
    const vtkIdType count = marks ? data->GetNumberOfPoints() : 0;
    for (vtkIdType point = 0; point < count; point++) {
      Poll(execution, point, count);
      if (std::abs(marks->GetComponent(point, 0)) > 0)
        action(data, point);
    }
  }
}

void DrawMarkedPoints(const std::vector<Block> &blocks, const std::string &name,
                      const arete_execution &execution, vtkPolyData *preview) {
  vtkIdType count = 0, next = 0;
  EachMarkedPoint(blocks, name, {execution, 0, 0.2}, [&](vtkDataSet *, vtkIdType) { count++; });
  const auto xyz = NewArray<double>("Points", count, 3);
  EachMarkedPoint(blocks, name, {execution, 0.2, 0.9}, [&](vtkDataSet *data, vtkIdType point) {
    data->GetPoint(point, xyz->GetPointer(3 * next++));
  });
  vtkNew<vtkPoints> points;
  points->SetData(xyz);
  preview->SetPoints(points);
  preview->SetVerts(SeparateCells(count, 1));
}

// Null for an image, whose faces depend on the threshold downstream, for a flat mesh and for
// several blocks. A ball then marks the point.
vtkSmartPointer<vtkPolyData> SurfaceOf(const Team &team, const std::vector<Block> &blocks,
                                       const arete_execution &execution) {
  if (HasSeveralBlocks(team, blocks) ||
      !team.Any(!blocks.empty() && blocks[0].Data->IsA("vtkPointSet") &&
                blocks[0].Data->GetNumberOfElements(vtkDataObject::POINT) > 0) ||
      IsFlat(team, blocks))
    return nullptr;
  if (!team.Several())
    return OuterFaces(vtkDataSet::SafeDownCast(blocks[0].Data), Faces::OfCorners, execution);
  const auto faces = FacesOfPieces(team, blocks, Faces::WithCellIds, execution);
  return GatherSurface(team, faces.empty() ? nullptr : faces[0], false);
}

// The kernel's own choice of triangles.
void DrawFace(const arete_condition &condition, vtkPolyData *surface,
              const arete_execution &execution, vtkPolyData *preview) {
  Views views;
  const arete_surface view = VisibleSurface(views, surface);
  double *corners = nullptr;
  int64_t count = 0;
  arete_status status;
  arete_find_face_with(&view, &condition, &execution, &corners, &count, &status);
  Check(status);
  preview->SetPoints(AdoptPoints(corners, 3 * count));
  preview->SetPolys(SeparateCells(count, 3));
}

} // namespace

void PlaceBounds(const double bounds[6], arete_condition &box) {
  vtkNew<vtkTransform> placement;
  PlaceBox(box, placement);
  double corner[3];
  for (size_t axis = 0; axis < 3; axis++) {
    corner[axis] = box.box_length[axis] * bounds[2 * axis];
    box.box_length[axis] *= bounds[2 * axis + 1] - bounds[2 * axis];
  }
  placement->TransformPoint(corner, box.box_position);
}

void DrawRegion(const Team &team, const Condition &condition, const std::vector<Block> &blocks,
                const arete_execution &execution, vtkPolyData *preview) {
  arete_condition drawn = condition.Numbers;
  if (drawn.region == ARETE_REGION_ARRAY)
    return DrawMarkedPoints(blocks, condition.RegionArray, execution, preview);
  ProgressShare first{execution, 0, 0.3};
  if (const auto surface = drawn.region == ARETE_REGION_FACE
                               ? SurfaceOf(team, blocks, first.Execution())
                               : nullptr) {
    if (team.Rank() == 0)
      DrawFace(drawn, surface, execution, preview);
    return;
  }
  vtkBoundingBox box;
  double bounds[6];
  for (const Block &block : blocks)
    box.AddBox(VisibleBounds(vtkDataSet::SafeDownCast(block.Data)));
  box = team.Bounds(box);
  if (!box.IsValid() || team.Rank() > 0)
    return;
  box.GetBounds(bounds);
  if (drawn.region == ARETE_REGION_FACE) {
    drawn.region = ARETE_REGION_SPHERE;
    drawn.radius = box.GetDiagonalLength() / 100;
    std::copy_n(drawn.face_point, 3, drawn.center);
  }
  vtkNew<vtkTransform> placement;
  const vtkSmartPointer<vtkPolyDataAlgorithm> shape = Shape(drawn, bounds, placement);
  vtkNew<vtkTransformFilter> place;
  place->SetInputConnection(shape->GetOutputPort());
  place->SetTransform(placement);
  place->SetOutputPointsPrecision(vtkAlgorithm::DOUBLE_PRECISION);
  place->Update();
  preview->ShallowCopy(place->GetOutput());
}

} // namespace arete
