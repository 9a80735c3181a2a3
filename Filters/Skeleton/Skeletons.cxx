#include "Skeleton/Skeletons.h"
#include "Common/Outputs.h"

#include <vtkCellData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTable.h>

namespace arete {

void AdoptSkeleton(arete_skeleton &skeleton, vtkPolyData *geometry, vtkTable *segments) {
  const vtkIdType points = skeleton.point_count,
                  cells = skeleton.line_count + skeleton.triangle_count;
  geometry->SetPoints(AdoptPoints(skeleton.points, points));
  geometry->SetLines(AdoptCells(skeleton.line_offsets, skeleton.line_points, skeleton.line_count));
  geometry->SetPolys(
      AdoptCells(skeleton.triangle_offsets, skeleton.triangle_points, skeleton.triangle_count));
  // Active, so that the Tube filter varies its radius by it.
  geometry->GetPointData()->SetScalars(Adopt(skeleton.radius, "Radius", points));
  geometry->GetPointData()->AddArray(Adopt(skeleton.degree, "Degree", points));
  geometry->GetCellData()->AddArray(Adopt(skeleton.dimension, "Dimension", cells));
  geometry->GetCellData()->AddArray(Adopt(skeleton.component_id, "ComponentId", cells));
  geometry->GetCellData()->AddArray(Adopt(skeleton.component_size, "ComponentSize", cells));
  geometry->GetCellData()->AddArray(Adopt(skeleton.segment_id, "SegmentId", cells));

  arete_segments &rows = skeleton.segments;
  segments->AddColumn(Adopt(rows.dimension, "Dimension", rows.count));
  segments->AddColumn(Adopt(rows.component_id, "ComponentId", rows.count));
  segments->AddColumn(Adopt(rows.length, "Length", rows.count));
  segments->AddColumn(Adopt(rows.area, "Area", rows.count));
  segments->AddColumn(Adopt(rows.mean_radius, "MeanRadius", rows.count));
  segments->AddColumn(Adopt(rows.tortuosity, "Tortuosity", rows.count));
  segments->AddColumn(Adopt(rows.direction, "Direction", rows.count, 3));
  segments->AddColumn(Adopt(rows.start_node, "StartNode", rows.count));
  segments->AddColumn(Adopt(rows.end_node, "EndNode", rows.count));
  segments->AddColumn(Adopt(rows.minimum_radius, "MinimumRadius", rows.count));
}

} // namespace arete
