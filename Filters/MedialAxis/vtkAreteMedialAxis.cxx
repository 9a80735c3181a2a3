#include "MedialAxis/vtkAreteMedialAxis.h"

#include "Intake/ImagePieces.h"
#include "Intake/Images.h"
#include "Intake/Masks.h"
#include "Intake/Surfaces/SurfacePieces.h"
#include "MedialAxis/Shapes.h"
#include "Skeleton/Skeletons.h"
#include "arete/medial_axis.h"

#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkTable.h>

vtkStandardNewMacro(vtkAreteMedialAxis);

namespace {

constexpr double NoUpperThreshold = 1e300;

vtkSmartPointer<vtkImageData> ImageOn(const arete_grid &grid) {
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(static_cast<int>(grid.size[0]), static_cast<int>(grid.size[1]),
                       static_cast<int>(grid.size[2]));
  image->SetOrigin(grid.origin);
  image->SetSpacing(grid.step[0][0], grid.step[1][1], grid.step[2][2]);
  return image;
}

void AddClassification(arete_medial_axis_result &result, bool onCells, vtkImageData *target) {
  const vtkIdType count = result.grid.size[0] * result.grid.size[1] * result.grid.size[2];
  vtkDataSetAttributes *attributes =
      target->GetAttributes(onCells ? vtkDataObject::CELL : vtkDataObject::POINT);
  attributes->AddArray(arete::Adopt(result.sample_segment, "SegmentId", count));
  attributes->AddArray(arete::Adopt(result.sample_dimension, "Dimension", count));
  attributes->AddArray(arete::Adopt(result.local_thickness, "LocalThickness", count));
  attributes->SetActiveScalars("Dimension");
}

} // namespace

vtkAreteMedialAxis::vtkAreteMedialAxis()
    : Threshold(ARETE_AUTOMATIC), UpperThreshold(NoUpperThreshold) {
  this->SetOutputTypes({"vtkPolyData", "vtkImageData", "vtkTable"});
}

arete::Shape vtkAreteMedialAxis::TakeShape(arete::Run &run) const {
  const bool isSet = this->Threshold != ARETE_AUTOMATIC || this->UpperThreshold != NoUpperThreshold;
  return {run, {run.Arrays[0], this->Threshold, isSet, {}}, this->Resolution, this->UpperThreshold};
}

arete_medial_axis_options vtkAreteMedialAxis::Options(const arete::Run &run) const {
  arete_medial_axis_options options = arete_medial_axis_defaults();
  options.execution = run.Execution;
  options.execution.ranks = run.Ranks.ForFirstAlone();
  options.upper_threshold = this->UpperThreshold;
  options.resolution = this->Resolution;
  options.open_border = this->OpenBorder;
  options.minimum_volume = this->MinimumVolume;
  options.dimension = static_cast<arete_dimension>(this->Dimension);
  options.pruning = this->Pruning;
  options.compute_classification = this->ComputeClassification;
  return options;
}

vtkSmartPointer<vtkImageData> vtkAreteMedialAxis::FindGrid(arete::Run &run) {
  const arete::Shape shape = this->TakeShape(run);
  if (shape.Image || run.Ranks.Rank() > 0)
    return shape.Image;
  arete::Views views;
  const arete_surface surface = arete::VisibleSurface(views, shape.Surface);
  const arete_medial_axis_options options = this->Options(run);
  arete_grid grid;
  arete_medial_axis_grid(&surface, &options, &grid, &run.Status);
  arete::Check(run.Status);
  return ImageOn(grid);
}

// On several ranks the first does the work.
void vtkAreteMedialAxis::Execute(arete::Run &run) {
  const arete::Team &team = run.Ranks;
  const arete::Shape shape = this->TakeShape(run);
  if (team.Rank() == 0)
    this->FindAxis(run, shape);
  if (!team.Several())
    return;
  vtkBoundingBox own;
  for (const arete::Block &block : arete::BlocksOf(run.Input))
    if (block.Set())
      own.AddBox(arete::VisibleBounds(block.Set()));
  arete::MarkNearestRanks(team, own, run.Output<vtkPolyData>(0));
  arete::ScatterSurface(team, run.Output<vtkPolyData>(0));
  if (this->ComputeClassification) {
    const arete::ImagePieces pieces(team, run.Output<vtkImageData>(1));
    run.Output<vtkImageData>(1)->ShallowCopy(pieces.Fetch(pieces.ShareOf(team.Rank())));
  }
}

void vtkAreteMedialAxis::FindAxis(arete::Run &run, const arete::Shape &shape) {
  arete::Views views;
  const arete::Samples samples(arete::Team(), shape.Image, shape.Scalars);
  const arete_surface surface =
      shape.Image ? arete_surface{} : arete::VisibleSurface(views, shape.Surface);
  const arete_shape view{shape.Image ? &samples.View : nullptr, shape.Image ? nullptr : &surface};
  arete_medial_axis_options options = this->Options(run);
  options.threshold = shape.IsAllShape ? 1 : shape.Threshold;
  options.upper_threshold = shape.IsAllShape ? NoUpperThreshold : options.upper_threshold;
  options.open_border &= !shape.Thresholded.empty();
  arete::Owned<arete_medial_axis_result, arete_medial_axis_result_free> result;
  arete_find_medial_axis(&view, &options, &result, &run.Status);
  arete::Check(run.Status);

  auto *axis = run.Output<vtkPolyData>(0);
  arete::AdoptSkeleton(result.skeleton, axis, run.Output<vtkTable>(2));
  if (shape.IsAllShape)
    shape.Image->GetAttributes(samples.OnCells ? vtkDataObject::CELL : vtkDataObject::POINT)
        ->RemoveArray(shape.Scalars.Name.c_str());
  if (shape.Image)
    arete::ProbeArrays(shape.Image, options.execution, axis);
  axis->GetFieldData()->ShallowCopy(
      (run.Ranks.Several() && shape.Image ? shape.Image.Get() : run.Input.Get())->GetFieldData());
  arete::ReportThreshold(shape.Thresholded, shape.IsAllShape ? shape.Threshold : result.threshold,
                         axis->GetFieldData());
  if (this->ComputeClassification) {
    run.Output<vtkImageData>(1)->ShallowCopy(shape.Image ? shape.Image : ImageOn(result.grid));
    AddClassification(result, samples.OnCells, run.Output<vtkImageData>(1));
  }
}
