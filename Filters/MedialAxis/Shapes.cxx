#include "MedialAxis/Shapes.h"
#include "Common/Progress.h"
#include "Intake/ImagePieces.h"
#include "Intake/Images/Resampling.h"
#include "Intake/Pieces.h"
#include "Intake/Planes.h"
#include "Intake/Surfaces/ClosedSurface.h"
#include "Intake/Surfaces/Surfaces.h"
#include "arete/medial_axis.h"

namespace arete {
namespace {

constexpr const char *LevelName = "AreteLevel";

// An image whose level is 1 or more in the meshes, and between the scan's thresholds.
vtkSmartPointer<vtkImageData> JoinWithMeshes(const Team &team, const Scan &scan, double upper,
                                             std::vector<Block> blocks, int dimension,
                                             const arete_execution &execution) {
  // Later blocks cover earlier ones, and a mesh may lie in the scan's background.
  std::stable_partition(blocks.begin(), blocks.end(),
                        [&](const Block &block) { return scan.Holds(block.Set()); });
  const bool onCells = team.Any(!blocks.empty() && scan.Holds(blocks[0].Set()) &&
                                LookUp(scan.Scalars, blocks[0].Data).OnCells);
  const int kind = onCells ? vtkDataObject::CELL : vtkDataObject::POINT;
  std::vector<vtkSmartPointer<vtkDataSet>> copies;
  for (Block &block : blocks) {
    vtkDataSet *data = block.Set();
    const ChosenArray chosen =
        scan.Holds(data) ? FindArray({scan.Scalars.Name, onCells}, data, "Scalars") : ChosenArray{};
    if (chosen.Array && chosen.OnCells != onCells)
      throw UserError(
          "Scalars is a point array in some blocks, and a cell array in others. Convert "
          "one of them.");
    const auto values = chosen.Array ? OneChannel(chosen.Array) : nullptr;
    const auto levels = NewArray<double>(LevelName, data->GetNumberOfElements(kind));
    ForEach(levels->GetNumberOfValues(), [&](vtkIdType i) {
      const double value = values ? values->GetComponent(i, 0) : 0;
      levels->SetValue(i, values ? 1 + std::min(value - scan.Threshold, upper - value) : 2);
    });
    block.Data = copies.emplace_back(vtk::TakeSmartPointer(data->NewInstance()));
    block.Data->ShallowCopy(data);
    block.Data->GetAttributes(kind)->AddArray(levels);
  }
  return Resample(team, blocks, dimension, {}, execution);
}

int FlatResolution(Run &run, const std::vector<Block> &blocks, int resolution) {
  arete_medial_axis_options options = arete_medial_axis_defaults();
  ProgressShare none{run.Execution, 0, 0};
  options.execution = none.Execution();
  options.execution.ranks = nullptr;
  options.resolution = resolution;
  const ClosedSurface faces(run.Ranks, blocks);
  arete_medial_axis_flat_resolution(&faces.View, &options, &resolution, &run.Status);
  Check(run.Status);
  return resolution;
}

} // namespace

Shape::Shape(Run &run, const ScanOptions &options, int resolution, double upperThreshold) {
  const Team &team = run.Ranks;
  std::vector<Block> blocks = DataSetsOf(team, run.Input, "MedialAxis");
  const size_t count = blocks.size();
  const int dimension = KeepHighestDimension(team, blocks);
  if (team.Any(blocks.size() < count) && dimension == 3)
    run.Warn("The blocks without solid cells were skipped. For the axis of a closed surface among "
             "them, choose it with Extract Block.");
  const Scan scan = FindScan(run, blocks, options);
  const bool flat = scan.Is == Scan::None && dimension == 2 && CommonPlane(team, blocks),
             cutsCells =
                 scan.Is == Scan::Uneven ||
                 (options.IsThresholdSet && (flat || dimension == 3) && scan.Scalars.IsSet());
  ProgressShare first{run.Execution, 0, 0.1};
  this->Scalars = scan.Scalars;
  this->Threshold = scan.Threshold;
  if (scan.Is == Scan::Regular) {
    this->Image = scan.Image;
    this->IsAllShape = scan.IsAllShape;
    this->Thresholded = scan.IsAllShape ? "" : scan.Scalars.Name;
  } else if (scan.IsBesideMesh) {
    this->Image = JoinWithMeshes(team, scan, upperThreshold, blocks, dimension, first.Execution());
    this->Scalars = {LevelName};
    this->IsAllShape = true;
    this->Thresholded = scan.Scalars.Name;
  } else if (cutsCells) {
    this->Thresholded = scan.Scalars.Name;
    this->Image = Resample(team, blocks, dimension, {}, first.Execution());
  } else if (flat) {
    resolution = FlatResolution(run, blocks, resolution);
    this->Image = Resample(team, blocks, dimension, {{}, resolution}, first.Execution());
    this->Scalars = FillWithOnes(this->Image, false);
    this->IsAllShape = true;
  } else {
    const OuterSurface outer(run, blocks, first.Execution());
    if (!outer.HasFaces)
      throw UserError(
          "MedialAxis needs an image, a volume or a closed surface, and the input has "
          "only points or lines. Give them a body first, for example with Glyph or Tube.");
    this->Surface = outer.Surface;
    return;
  }
  if (team.Several()) {
    const ImagePieces pieces(team, this->Image);
    this->Image = pieces.Fetch(team.Rank() == 0 ? ExtentOf(pieces.Whole()) : NoExtent);
  }
}

} // namespace arete
