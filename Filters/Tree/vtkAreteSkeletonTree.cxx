#include "Tree/vtkAreteSkeletonTree.h"

#include "Intake/Masks.h"
#include "Intake/Surfaces/SurfacePieces.h"
#include "Intake/Surfaces/Surfaces.h"
#include "Tree/Curves.h"
#include "arete/skeleton_tree.h"

#include <vtkObjectFactory.h>
#include <vtkPointData.h>

vtkStandardNewMacro(vtkAreteSkeletonTree);

namespace {

// The listed points with their arrays, and no cells.
void PickPoints(vtkPolyData *from, const int64_t *ids, vtkIdType count, vtkPolyData *to) {
  vtkNew<vtkPolyData> picked;
  picked->SetPoints(from->GetPoints());
  picked->GetPointData()->ShallowCopy(from->GetPointData());
  picked->GetPointData()->RemoveArray(vtkDataSetAttributes::GhostArrayName());
  arete::ReplacePoints(picked, ids, count);
  to->ShallowCopy(picked);
}

vtkSmartPointer<vtkCellArray> OneLine(vtkIdType count) {
  const auto points = arete::CountingArray(nullptr, count);
  if (count == 1)
    points->InsertNextValue(0);
  auto line = vtkSmartPointer<vtkCellArray>::New();
  line->InsertNextCell(points->GetNumberOfValues(), points->GetPointer(0));
  return line;
}

} // namespace

vtkAreteSkeletonTree::vtkAreteSkeletonTree() {
  this->SetOutputTypes({"vtkPolyData", "vtkPolyData"});
}

// On several ranks the first does the work.
void vtkAreteSkeletonTree::Execute(arete::Run &run) {
  const arete::Team &team = run.Ranks;
  const auto curves = arete::CurvesOf(run);
  if (team.Rank() == 0)
    this->Grow(run, curves);
  if (!team.Several())
    return;
  vtkBoundingBox own;
  for (const arete::Block &block : arete::BlocksOf(run.Input))
    if (block.Set())
      own.AddBox(arete::VisibleBounds(block.Set()));
  for (int port = 0; port < 2; port++) {
    arete::MarkNearestRanks(team, own, run.Output<vtkPolyData>(port));
    arete::ScatterSurface(team, run.Output<vtkPolyData>(port));
  }
}

void vtkAreteSkeletonTree::Grow(arete::Run &run, vtkPolyData *curves) {
  arete::Views views;
  vtkDataArray *radius = curves->GetPointData()->GetArray("Radius");
  const bool hasRadius = radius && radius->GetNumberOfComponents() == 1 &&
                         radius->GetNumberOfTuples() == curves->GetNumberOfPoints();
  const arete_curves view{views.Points(curves), views.Cells(curves->GetLines()),
                          views.Cells(curves->GetPolys()),
                          views.ValuesOrNone(hasRadius ? radius : nullptr)};
  arete_tree_options options = arete_tree_defaults();
  options.execution = run.Execution;
  options.execution.ranks = run.Ranks.ForFirstAlone();
  std::copy_n(this->Root, 3, options.root);
  std::copy_n(this->Target, 3, options.target);
  options.maximum_gap = this->MaximumGap;
  arete::Owned<arete_tree_result, arete_tree_result_free> result;
  arete_grow_tree(&view, &options, &result, &run.Status);
  arete::Check(run.Status);
  const vtkIdType count = result.point_count;
  if (count == 0)
    return;
  // Who wants no path leaves Target at the origin.
  if (result.misses_target &&
      (this->Target[0] != 0 || this->Target[1] != 0 || this->Target[2] != 0))
    run.Warn("The curve at Target is not connected to Root, so Path ends at the nearest point that "
             "is. Raise MaximumGap, or move one of them.");

  auto *tree = run.Output<vtkPolyData>(0), *path = run.Output<vtkPolyData>(1);
  PickPoints(curves, result.source, count, tree);
  tree->SetLines(arete::AdoptCells(result.line_offsets, result.line_points, result.line_count));
  vtkPointData *arrays = tree->GetPointData();
  arrays->AddArray(arete::Adopt(result.distance, "Distance", count));
  arrays->AddArray(arete::Adopt(result.branch_order, "BranchOrder", count));
  arrays->AddArray(arete::Adopt(result.curvature, "Curvature", count));
  arrays->AddArray(arete::CountingArray("NodeId", count));
  arrays->AddArray(arete::Adopt(result.parent, "ParentId", count));
  if (!arrays->GetScalars())
    arrays->SetActiveScalars("Distance");
  PickPoints(tree, result.path, result.path_count, path);
  path->SetLines(OneLine(result.path_count));

  vtkFieldData *fields = tree->GetFieldData();
  fields->ShallowCopy(run.Input->GetFieldData());
  arete::AddField(
      fields, "PathLength",
      arrays->GetArray("Distance")->GetComponent(result.path[result.path_count - 1], 0));
  arete::AddField(fields, "BrokenLoops", result.broken_loops);
  arete::AddField(fields, "PiecesLeftOut", result.pieces_left_out);
}
