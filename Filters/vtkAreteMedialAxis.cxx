#include "vtkAreteMedialAxis.h"

#include "Adapters/Images.h"
#include "Adapters/Outputs.h"
#include "Adapters/Run.h"
#include "Adapters/Skeletons.h"
#include "Ranks/ImagePieces.h"
#include "Ranks/SurfacePieces.h"
#include "arete/medial_axis.h"

#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkTable.h>

vtkStandardNewMacro(vtkAreteMedialAxis);

namespace {

void AddClassification(arete_medial_axis_result &result, vtkImageData *image, bool onCells,
                       vtkImageData *target) {
  const arete_grid &grid = result.grid;
  if (image) {
    target->ShallowCopy(image);
  } else {
    target->SetDimensions(static_cast<int>(grid.size[0]), static_cast<int>(grid.size[1]),
                          static_cast<int>(grid.size[2]));
    target->SetOrigin(grid.origin);
    target->SetSpacing(grid.step[0][0], grid.step[1][1], grid.step[2][2]);
  }
  const vtkIdType count = grid.size[0] * grid.size[1] * grid.size[2];
  vtkDataSetAttributes *attributes =
      target->GetAttributes(onCells ? vtkDataObject::CELL : vtkDataObject::POINT);
  attributes->AddArray(arete::Adopt(result.sample_segment, "SegmentId", count));
  attributes->AddArray(arete::Adopt(result.sample_dimension, "Dimension", count));
  attributes->SetActiveScalars("Dimension");
}

} // namespace

vtkAreteMedialAxis::vtkAreteMedialAxis() {
  this->SetOutputTypes({"vtkPolyData", "vtkImageData", "vtkTable"});
}

// On several ranks the first does the work.
void vtkAreteMedialAxis::Execute(arete::Run &run) {
  const arete::Team &team = run.Ranks;
  vtkDataSet *input = arete::RequireDataSet(run.Input, "MedialAxis");
  if (!team.Several())
    return this->FindAxis(run, input);
  vtkSmartPointer<vtkDataSet> whole = input;
  if (team.Any(vtkImageData::SafeDownCast(input))) {
    const arete::ImagePieces pieces(team, vtkImageData::SafeDownCast(input));
    whole = pieces.Fetch(team.Rank() == 0 ? arete::ExtentOf(pieces.Whole()) : arete::NoExtent);
  } else if (team.All(vtkPolyData::SafeDownCast(input))) {
    whole = arete::GatherSurface(team, vtkPolyData::SafeDownCast(input), false);
  }
  run.Execution.ranks = team.ForFirstAlone();
  if (team.Rank() == 0)
    this->FindAxis(run, whole);
  arete::MarkNearestRanks(team,
                          arete::IsEmpty(input) ? vtkBoundingBox() : arete::VisibleBounds(input),
                          run.Output<vtkPolyData>(0));
  arete::ScatterSurface(team, run.Output<vtkPolyData>(0));
  if (this->ComputeClassification) {
    const arete::ImagePieces pieces(team, run.Output<vtkImageData>(1));
    run.Output<vtkImageData>(1)->ShallowCopy(pieces.Fetch(pieces.ShareOf(team.Rank())));
  }
}

void vtkAreteMedialAxis::FindAxis(arete::Run &run, vtkDataSet *input) {
  const arete::ImageOrSurface given(this, input, "MedialAxis");
  const arete_shape shape{given.Image(), given.Surface()};
  arete_medial_axis_options options = arete_medial_axis_defaults();
  options.execution = run.Execution;
  options.threshold = this->Threshold;
  options.upper_threshold = this->UpperThreshold;
  options.resolution = this->Resolution;
  options.dimension = static_cast<arete_dimension>(this->Dimension);
  options.pruning = this->Pruning;
  options.compute_classification = this->ComputeClassification;
  arete::Owned<arete_medial_axis_result, arete_medial_axis_result_free> result;
  arete_find_medial_axis(&shape, &options, &result, &run.Status);
  arete::Check(run.Status);
  if (this->Threshold == 0) {
    const auto [least, greatest] = given.Range();
    if (least >= 0 && least < greatest && greatest <= this->UpperThreshold)
      run.Warn(arete::ZeroTakesAll);
  }

  auto *axis = run.Output<vtkPolyData>(0);
  auto *image = vtkImageData::SafeDownCast(input);
  arete::AdoptSkeleton(result.skeleton, axis, run.Output<vtkTable>(2));
  if (image)
    arete::ProbeArrays(image, run.Execution, axis);
  axis->GetFieldData()->ShallowCopy(input->GetFieldData());
  if (this->ComputeClassification)
    AddClassification(result, image, given.OnCells(), run.Output<vtkImageData>(1));
}
