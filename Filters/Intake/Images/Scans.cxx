#include "Intake/Images/Scans.h"
#include "Intake/Cells.h"
#include "Intake/ImagePieces.h"
#include "Intake/Images.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"

#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkPointData.h>

#include <cfloat>

namespace arete {
namespace {

bool CanBeScan(const Team &team, const std::vector<Block> &blocks, const ArrayChoice &scalars) {
  return team.All(scalars.IsSet() &&
                  std::all_of(blocks.begin(), blocks.end(), [&](const Block &block) {
                    vtkDataArray *array = LookUp(scalars, block.Data).Array;
                    return array && (array->GetNumberOfComponents() == 1 || IsPicture(array));
                  }));
}

bool HasOtherJob(const ArrayChoice &scalars, const ScanOptions &options) {
  return std::count(options.OtherArrays.begin(), options.OtherArrays.end(), scalars.Name) > 0;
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

// Of a structured grid, by its indices and without the other ranks.
std::optional<double> ThresholdInBlock(arete_execution execution, vtkDataSet *data,
                                       const ArrayChoice &scalars) {
  const Index size = GridSizeOf(data);
  const ChosenArray chosen = FindArray(scalars, data, "Scalars");
  vtkNew<vtkImageData> image;
  image->SetDimensions(static_cast<int>(size[0]), static_cast<int>(size[1]),
                       static_cast<int>(size[2]));
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL})
    image->GetAttributes(kind)->ShallowCopy(data->GetAttributes(kind));
  Views views;
  const arete_image view =
      ImageView(views, image, {views.Keep(OneChannel(chosen.Array)), chosen.OnCells});
  execution.ranks = nullptr;
  arete_threshold found{};
  arete_status status;
  arete_choose_threshold(&view, &execution, &found, &status);
  Check(status);
  return found.has_classes ? std::optional(found.value) : std::nullopt;
}

// That of the largest block whose scalars fall into classes.
std::optional<double> ThresholdInBlocks(const Run &run, const std::vector<Block> &blocks,
                                        const ArrayChoice &scalars) {
  std::array<double, 2> best{0, 0};
  for (const Block &block : blocks) {
    const auto points = static_cast<double>(block.Set()->GetNumberOfPoints());
    if (points > best[0])
      if (const auto threshold = ThresholdInBlock(run.Execution, block.Set(), scalars))
        best = {points, *threshold};
  }
  std::string own;
  Append(own, best);
  for (const auto &ofRank : run.Ranks.GatherItems<std::array<double, 2>>(own))
    best = std::max(best, ofRank);
  return best[0] > 0 ? std::optional(best[1]) : std::nullopt;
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

std::optional<double> ThresholdOfGrids(const Run &run, const std::vector<Block> &blocks,
                                       const ArrayChoice &scalars) {
  if (run.Ranks.Any(std::any_of(blocks.begin(), blocks.end(), [](const Block &block) {
        return FrameOf(block.Set()).Is == Frame::Curved;
      })))
    return {};
  return HasSeveralBlocks(run.Ranks, blocks)
             ? ThresholdInBlocks(run, blocks, scalars)
             : ThresholdOfClasses(run, Straightened(blocks), scalars);
}

bool IsGrid(const Block &block) { return GridSizeOf(block.Set())[0] > 0; }

// Of blocks that are not all one scan: the grids that have the scalars. Curved ones do not
// choose a threshold.
Scan FindScanBesideMesh(const Run &run, const std::vector<Block> &blocks,
                        const ScanOptions &options) {
  const Team &team = run.Ranks;
  const auto those = [&](auto holds) {
    std::vector<Block> chosen;
    std::copy_if(blocks.begin(), blocks.end(), std::back_inserter(chosen), holds);
    return chosen;
  };
  const auto images = those([](const Block &block) { return block.Data->IsA("vtkImageData"); });
  Scan scan;
  scan.Scalars = ChooseScalars(team, team.Any(!images.empty()) ? images : those(IsGrid),
                               options.Scalars, options.OtherArrays);
  const auto grids = those([&](const Block &block) {
    return IsGrid(block) && LookUp(scan.Scalars, block.Data).Array &&
           (options.IsThresholdSet || FrameOf(block.Set()).Is != Frame::Curved);
  });
  if (!team.Any(!grids.empty()) || !CanBeScan(team, grids, scan.Scalars))
    return {};
  const auto threshold = options.IsThresholdSet ? std::optional(options.Threshold)
                         : HasOtherJob(scan.Scalars, options)
                             ? std::nullopt
                             : ThresholdInBlocks(run, grids, scan.Scalars);
  if (!threshold)
    return {};
  scan.Is = Scan::Uneven;
  scan.IsBesideMesh = true;
  scan.Threshold = *threshold == ARETE_AUTOMATIC
                       ? ThresholdInBlocks(run, grids, scan.Scalars).value_or(-FLT_MAX)
                       : *threshold;
  return scan;
}

// A mesh of equal hexahedra often has flags and results on its points, but no grey values.
bool HasGreyValues(const Team &team, const std::vector<Block> &blocks, const ArrayChoice &scalars) {
  return team.Any(std::any_of(blocks.begin(), blocks.end(), [&](const Block &block) {
    const ChosenArray chosen = LookUp(scalars, block.Data);
    const int type = chosen.Array->GetDataType();
    return block.Data->IsA("vtkUnstructuredGrid") && !chosen.OnCells &&
           chosen.Array->GetDataTypeSize() <= 2 && type != VTK_BIT &&
           AnyOf(chosen.Array->GetNumberOfTuples(),
                 [&](vtkIdType i) { return chosen.Array->GetComponent(i, 0) > 32; });
  }));
}

} // namespace

// By ITU-R BT.601. In whole thousandths, so that a grey keeps its value. NaN where a picture is
// transparent, unless all of it is.
vtkSmartPointer<vtkDataArray> OneChannel(vtkDataArray *array) {
  if (array->GetNumberOfComponents() == 1 || !IsPicture(array)) {
    RequireScalar(array, "Scalars");
    return array;
  }
  const auto luminance = NewArray<float>(array->GetName(), array->GetNumberOfTuples());
  const int channels = array->GetNumberOfComponents();
  const bool masks = channels % 2 == 0 && AnyOf(array->GetNumberOfTuples(), [&](vtkIdType i) {
                       return array->GetComponent(i, channels - 1) > 0;
                     });
  ForEach(array->GetNumberOfTuples(), [&](vtkIdType i) {
    double c[4];
    array->GetTuple(i, c);
    const double grey = channels > 2 ? (299 * c[0] + 587 * c[1] + 114 * c[2]) / 1000 : c[0];
    luminance->SetValue(i, masks && c[channels - 1] == 0 ? NAN : static_cast<float>(grey));
  });
  return luminance;
}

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
  this->Subdomain = pieces.Subdomain(pieces.Present(), this->OnCells);
  this->Subdomain.own = this->Subdomain.present;
  this->View.subdomain = &this->Subdomain;
  if (!image) {
    this->View.grid = this->Subdomain.whole;
    std::fill_n(this->View.grid.size, 3, 0);
  }
}

Scan FindScan(const Run &run, const std::vector<Block> &blocks, const ScanOptions &options) {
  const Team &team = run.Ranks;
  Scan scan;
  scan.Scalars = ChooseScalars(team, blocks, options.Scalars, options.OtherArrays);
  const bool usable = CanBeScan(team, blocks, scan.Scalars),
             tells = !HasOtherJob(scan.Scalars, options);
  scan.Grid = Lattice::Of(team, blocks,
                          usable && tells && !options.UsesCellArrays &&
                              HasGreyValues(team, blocks, scan.Scalars));
  if (options.IsThresholdSet || (scan.Grid && scan.Grid->OfImages))
    scan.Threshold = options.Threshold;
  if (!scan.Grid) {
    const bool structured = team.All(std::all_of(blocks.begin(), blocks.end(), IsGrid));
    if (Scan part = structured && usable ? Scan{} : FindScanBesideMesh(run, blocks, options);
        part.Is != Scan::None)
      return part;
    const auto threshold = !structured || !usable   ? std::nullopt
                           : options.IsThresholdSet ? std::optional(scan.Threshold)
                           : tells                  ? ThresholdOfGrids(run, blocks, scan.Scalars)
                                                    : std::nullopt;
    scan.Is = threshold ? Scan::Uneven : Scan::None;
    scan.Threshold = threshold.value_or(scan.Threshold);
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

SolidThreshold ChooseSolidThreshold(const Run &run, const Scan &scan,
                                    const std::vector<Block> &blocks, bool hasModuli) {
  if (scan.IsBesideMesh || (scan.Is == Scan::Uneven && HasSeveralBlocks(run.Ranks, blocks)))
    return {scan.Threshold, ""};
  const auto image = scan.Is == Scan::Uneven ? Straightened(blocks) : scan.Image;
  const Samples samples(run.Ranks, image, scan.Scalars);
  arete_threshold found{};
  arete_status status;
  arete_choose_solid_threshold(&samples.View, hasModuli, &run.Execution, &found, &status);
  Check(status);
  return {found.value, status.warnings};
}

void ReportThreshold(const std::string &scalars, double threshold, vtkFieldData *fields) {
  fields->RemoveArray("AppliedScalars");
  fields->RemoveArray("AppliedThreshold");
  if (scalars.empty())
    return;
  AddText(fields, "AppliedScalars", scalars);
  AddField(fields, "AppliedThreshold", threshold);
}

bool HasGrids(const Team &team, const std::vector<Block> &blocks) {
  return team.Any(std::any_of(blocks.begin(), blocks.end(), IsGrid));
}

bool Scan::Holds(vtkDataSet *block) const {
  return !this->IsBesideMesh || (IsGrid({block}) && LookUp(this->Scalars, block).Array);
}

vtkSmartPointer<vtkDataSet> HideBackground(const Scan &scan, vtkDataSet *data) {
  if (!scan.Holds(data))
    return data;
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
