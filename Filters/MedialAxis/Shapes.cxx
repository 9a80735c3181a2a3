#include "MedialAxis/Shapes.h"
#include "Common/Progress.h"
#include "Intake/ImagePieces.h"
#include "Intake/Images/Resampling.h"
#include "Intake/Pieces.h"
#include "Intake/Planes.h"
#include "Intake/Surfaces/Surfaces.h"

namespace arete {

Shape::Shape(Run &run, const ScanOptions &options, int resolution) {
  constexpr int LargestResolution = 8192;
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
  } else if (cutsCells) {
    this->Image = Resample(team, blocks, dimension, {}, first.Execution());
  } else if (flat) {
    if (resolution < 1 || resolution > LargestResolution)
      throw UserError("Resolution is " + std::to_string(resolution) + ". Use a number from 1 to " +
                      std::to_string(LargestResolution) + ".");
    this->Image = Resample(team, blocks, dimension, {{}, resolution}, first.Execution());
    this->Scalars = FillWithOnes(this->Image, false);
    this->Threshold = 1;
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
