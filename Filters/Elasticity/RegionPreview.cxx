#include "Elasticity/RegionPreview.h"
#include "Common/Outputs.h"
#include "Common/Progress.h"
#include "Common/Run.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"
#include "Intake/Planes.h"
#include "Intake/Surfaces/Surfaces.h"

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

void DrawMarkedPoints(const std::vector<Block> &blocks, const std::string &name,
                      const arete_execution &execution, vtkPolyData *preview) {
  std::vector<std::vector<vtkVector3d>> parts;
  std::vector<vtkIdType> start{0};
  for (const Block &block : blocks) {
    vtkDataSet *data = block.Set();
    vtkDataArray *marks = data->GetPointData()->GetArray(name.c_str());
    RequireMemory(marks ? 48 * static_cast<double>(data->GetNumberOfPoints()) : 0);
    for (auto &part : MapRanges(
             marks ? data->GetNumberOfPoints() : 0, 4 * CellGrain,
             [&](auto first, auto end) {
               std::vector<vtkVector3d> marked;
               for (vtkIdType point = first; point < end; point++)
                 if (std::abs(marks->GetComponent(point, 0)) > 0)
                   data->GetPoint(point, marked.emplace_back().GetData());
               return marked;
             },
             &execution))
      start.push_back(start.back() +
                      static_cast<vtkIdType>(parts.emplace_back(std::move(part)).size()));
  }
  const auto xyz = NewArray<double>("Points", start.back(), 3);
  ForEachRange(static_cast<int64_t>(parts.size()), 1, [&](int64_t part, int64_t) {
    for (vtkIdType i = start[part]; i < start[part + 1]; i++)
      xyz->SetTypedTuple(i, parts[part][i - start[part]].GetData());
  });
  vtkNew<vtkPoints> points;
  points->SetData(xyz);
  preview->SetPoints(points);
  preview->SetVerts(SeparateCells(start.back(), 1));
}

// Null for an image, whose faces depend on the threshold downstream, and for a flat mesh. A ball
// then marks the point.
vtkSmartPointer<vtkPolyData> SurfaceOf(const Run &run, const std::vector<Block> &blocks) {
  const auto isImage = [](const Block &block) { return block.Data->IsA("vtkImageData"); };
  if (run.Ranks.All(std::all_of(blocks.begin(), blocks.end(), isImage)) ||
      CommonPlane(run.Ranks, blocks))
    return nullptr;
  ProgressShare first{run.Execution, 0, 0.3};
  const OuterSurface outer(run, blocks, first.Execution());
  return outer.HasFaces ? outer.Surface : nullptr;
}

vtkBoundingBox BoundsOf(const Team &team, const std::vector<Block> &blocks) {
  vtkBoundingBox box;
  for (const Block &block : blocks)
    box.AddBox(VisibleBounds(block.Set()));
  return team.Bounds(box);
}

// The kernel's own choice of triangles.
void DrawFace(const arete_condition &condition, vtkPolyData *surface,
              const arete_execution &execution, vtkPolyData *preview) {
  Views views;
  const arete_surface view = VisibleSurface(views, surface);
  double *corners = nullptr;
  int64_t count = 0;
  arete_status status;
  arete_find_face(&view, &condition, &execution, &corners, &count, &status);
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

void PlaceRegion(const Team &team, const std::vector<Block> &blocks, arete_condition &condition) {
  const bool needed =
      condition.region >= ARETE_REGION_SPHERE && condition.region <= ARETE_REGION_PLANE;
  double bounds[6] = {};
  if (const vtkBoundingBox box = needed ? BoundsOf(team, blocks) : vtkBoundingBox(); box.IsValid())
    box.GetBounds(bounds);
  arete_place_region(bounds, &condition);
}

void DrawRegion(const Run &run, const Condition &condition, const std::vector<Block> &blocks,
                vtkPolyData *preview) {
  const Team &team = run.Ranks;
  arete_condition drawn = condition.Numbers;
  if (drawn.region == ARETE_REGION_ARRAY)
    return DrawMarkedPoints(blocks, condition.RegionArray, run.Execution, preview);
  if (const auto surface = drawn.region == ARETE_REGION_FACE ? SurfaceOf(run, blocks) : nullptr) {
    if (team.Rank() == 0)
      DrawFace(drawn, surface, run.Execution, preview);
    return;
  }
  const vtkBoundingBox box = BoundsOf(team, blocks);
  double bounds[6];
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
