#include "Intake/Images/Scans.h"
#include "Intake/Cells.h"
#include "Intake/Images/ImagePieces.h"
#include "Intake/Images/Images.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"

#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkPointData.h>

namespace arete {
namespace {

// By ITU-R BT.601. In whole thousandths, so that a grey keeps its value.
vtkSmartPointer<vtkDataArray> OneChannel(vtkDataArray *array) {
  if (array->GetNumberOfComponents() == 1 || !IsPicture(array)) {
    RequireScalar(array, "Scalars");
    return array;
  }
  const auto luminance = NewArray<float>(array->GetName(), array->GetNumberOfTuples());
  const bool colour = array->GetNumberOfComponents() > 2;
  ForEach(array->GetNumberOfTuples(), [&](vtkIdType i) {
    double c[4];
    array->GetTuple(i, c);
    luminance->SetValue(
        i, static_cast<float>(colour ? (299 * c[0] + 587 * c[1] + 114 * c[2]) / 1000 : c[0]));
  });
  return luminance;
}

bool CanBeScan(const Team &team, const std::vector<Block> &blocks, const ArrayChoice &scalars) {
  return team.All(scalars.IsSet() &&
                  std::all_of(blocks.begin(), blocks.end(), [&](const Block &block) {
                    vtkDataArray *array = LookUp(scalars, block.Data).Array;
                    return array && (array->GetNumberOfComponents() == 1 || IsPicture(array));
                  }));
}

// Where the scalars fall into classes, the threshold between them.
std::optional<double> ThresholdOfClasses(const Run &run, vtkImageData *image,
                                         const ArrayChoice &scalars) {
  const arete_threshold found = ChooseThreshold(run, image, scalars);
  return found.has_classes ? std::optional(found.value) : std::nullopt;
}

bool HasBackground(const Team &team, const std::vector<Block> &blocks, const ArrayChoice &scalars,
                   double threshold) {
  return team.Any(std::any_of(blocks.begin(), blocks.end(), [&](const Block &block) {
    vtkDataArray *array = LookUp(scalars, block.Data).Array;
    return AnyOf(array->GetNumberOfTuples(),
                 [&](vtkIdType i) { return array->GetComponent(i, 0) < threshold; });
  }));
}

// The grid's arrays, on its indices.
vtkSmartPointer<vtkImageData> Straightened(const std::vector<Block> &blocks) {
  if (blocks.empty())
    return nullptr;
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetExtent(blocks[0].Data->GetInformation()->Get(vtkDataObject::DATA_EXTENT()));
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL})
    image->GetAttributes(kind)->ShallowCopy(blocks[0].Data->GetAttributes(kind));
  return image;
}

void JudgeUnevenGrids(const Run &run, const std::vector<Block> &blocks, bool isSet, bool tells,
                      Scan &scan) {
  const auto onAll = [&](auto holds) {
    return run.Ranks.All(std::all_of(blocks.begin(), blocks.end(), holds));
  };
  if (!onAll([](const Block &block) { return GridSizeOf(block.Data)[0] > 0; }))
    return;
  const std::optional<double> threshold =
      isSet ? scan.Threshold
      : tells && !HasSeveralBlocks(run.Ranks, blocks) &&
              onAll([](const Block &block) { return FrameOf(block.Set()).Is != Frame::Curved; })
          ? ThresholdOfClasses(run, Straightened(blocks), scan.Scalars)
          : std::nullopt;
  scan.Is = threshold ? Scan::Uneven : Scan::None;
  scan.Threshold = threshold.value_or(scan.Threshold);
}

} // namespace

Samples::Samples(const Team &team, vtkImageData *image, const ArrayChoice &scalars) {
  if (image) {
    const ChosenArray chosen = FindArray(scalars, image, "Scalars");
    this->View = ImageView(this->Memory, image,
                           {this->Memory.Keep(OneChannel(chosen.Array)), chosen.OnCells});
    this->OnCells = chosen.OnCells;
  }
  if (!team.Several())
    return;
  const ImagePieces pieces(team, image);
  this->OnCells = team.Any(this->OnCells);
  this->Brick = pieces.Brick(pieces.Present(), this->OnCells);
  this->Brick.own = this->Brick.present;
  this->View.brick = &this->Brick;
  if (!image) {
    this->View.grid = this->Brick.whole;
    std::fill_n(this->View.grid.size, 3, 0);
  }
}

Scan FindScan(const Run &run, const std::vector<Block> &blocks, const ScanOptions &options) {
  const Team &team = run.Ranks;
  Scan scan{Scan::None,        ChooseScalars(team, blocks, options.Scalars, options.OtherArrays),
            options.Threshold, Lattice::Of(team, blocks),
            nullptr,           false};
  const bool usable = CanBeScan(team, blocks, scan.Scalars),
             tells = !std::count(options.OtherArrays.begin(), options.OtherArrays.end(),
                                 scan.Scalars.Name);
  if (!options.IsThresholdSet && !(scan.Grid && scan.Grid->OfImages))
    scan.Threshold = ARETE_AUTOMATIC;
  if (!scan.Grid) {
    if (usable)
      JudgeUnevenGrids(run, blocks, options.IsThresholdSet, tells, scan);
    return scan;
  }
  const Lattice &grid = *scan.Grid;
  const bool isImage = grid.OfImages && !grid.Nested && scan.Scalars.IsSet(),
             mayBe = usable && (grid.Full || !grid.OfVoxels) && (options.IsThresholdSet || tells);
  if (!isImage && !mayBe && !grid.Nested)
    return scan;
  scan.Image = grid.Assemble();
  bool isScan =
      isImage || (mayBe && team.All(!scan.Image || LookUp(scan.Scalars, scan.Image).Array));
  if (isScan && !isImage && !options.IsThresholdSet) {
    // The voxels that the filter Threshold leaves are a mesh, even if they fill a box.
    const auto threshold = ThresholdOfClasses(run, scan.Image, scan.Scalars);
    isScan = threshold && (!grid.OfVoxels || HasBackground(team, blocks, scan.Scalars, *threshold));
  }
  if (!isScan && grid.Nested) {
    scan.Scalars = FillWithOnes(scan.Image, true);
    scan.Threshold = 1;
    scan.IsAllShape = true;
  }
  scan.Is = isScan || grid.Nested ? Scan::Regular : Scan::None;
  return scan;
}

arete_threshold ChooseThreshold(const Run &run, vtkImageData *image, const ArrayChoice &scalars) {
  const Samples samples(run.Ranks, image, scalars);
  arete_threshold found{};
  arete_status status;
  arete_choose_threshold(&samples.View, &run.Execution, &found, &status);
  Check(status);
  return found;
}

void ReportThreshold(const std::string &scalars, double threshold, vtkFieldData *fields) {
  fields->RemoveArray("AppliedScalars");
  fields->RemoveArray("AppliedThreshold");
  if (scalars.empty())
    return;
  AddText(fields, "AppliedScalars", scalars);
  AddField(fields, "AppliedThreshold", threshold);
}

vtkSmartPointer<vtkDataSet> HideBackground(const Scan &scan, vtkDataSet *data) {
  const ChosenArray chosen = FindArray(scan.Scalars, data, "Scalars");
  const auto values = OneChannel(chosen.Array);
  const auto flags =
      NewArray<uint8_t>(vtkDataSetAttributes::GhostArrayName(), data->GetNumberOfCells());
  Views views;
  const uint8_t *hidden = HiddenIn(views, data, true, true);
  ForEachCell(data, [&](vtkIdType cell, vtkIdList &ids) {
    double sum = 0;
    for (const vtkIdType point : ids)
      sum += values->GetComponent(chosen.OnCells ? cell : point, 0) - scan.Threshold;
    flags->SetValue(cell,
                    sum >= 0 && !(hidden && hidden[cell]) ? 0 : vtkDataSetAttributes::HIDDENCELL);
  });
  auto copy = vtk::TakeSmartPointer(data->NewInstance());
  copy->ShallowCopy(data);
  copy->GetCellData()->AddArray(flags);
  return copy;
}

ArrayChoice FillWithOnes(vtkImageData *image, bool cells) {
  ArrayChoice ones{"AreteShape", cells};
  if (image) {
    const auto array = NewArray<uint8_t>(ones.Name.c_str(), cells ? image->GetNumberOfCells()
                                                                  : image->GetNumberOfPoints());
    ForEach(array->GetNumberOfValues(), [&](vtkIdType i) { array->SetValue(i, 1); });
    image->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT)->AddArray(array);
  }
  return ones;
}

} // namespace arete
