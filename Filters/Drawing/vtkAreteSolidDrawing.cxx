#include "Drawing/vtkAreteSolidDrawing.h"

#include "Drawing/Marks.h"
#include "Drawing/VoxelFaces.h"
#include "Elasticity/Scaling.h"
#include "Intake/Images/Scans.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"
#include "Intake/Planes.h"
#include "Intake/Surfaces/OuterFaces.h"
#include "Intake/Surfaces/SurfacePieces.h"
#include "Intake/Surfaces/Surfaces.h"

#include <vtkAppendPolyData.h>
#include <vtkCellData.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkStringArray.h>

vtkStandardNewMacro(vtkAreteSolidDrawing);

namespace arete {
namespace {

using Surface = vtkSmartPointer<vtkPolyData>;

std::optional<double> NumberIn(const Team &team, const std::vector<Block> &blocks,
                               const char *name) {
  std::string own;
  if (vtkDataArray *array =
          blocks.empty() ? nullptr : blocks[0].Data->GetFieldData()->GetArray(name);
      array && array->GetNumberOfTuples() > 0)
    Append(own, array->GetComponent(0, 0));
  const auto numbers = ItemsIn<double>(team.FromFirst(own));
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

bool IsOnCells(const Team &team, const std::vector<Block> &blocks, const ArrayChoice &scalars) {
  return team.Any(std::any_of(blocks.begin(), blocks.end(), [&](const Block &block) {
    return LookUp(scalars, block.Data).OnCells;
  }));
}

// Of the samples from the threshold up. Once it is solved, the array Solid knows which are left.
Surface FacesOfScan(const Scan &scan, bool isSolved, double scale) {
  vtkImageData *image = scan.Image;
  if (!image)
    return Surface::New();
  const ChosenArray chosen = FindArray(scan.Scalars, image, "Scalars");
  const auto values = OneChannel(chosen.Array);
  Views views;
  const uint8_t *hidden = HiddenIn(views, image, chosen.OnCells);
  vtkDataArray *kept = isSolved ? image->GetPointData()->GetArray("Solid") : nullptr;
  if (kept)
    image->GetPointData()->SetActiveScalars("VonMises");
  const int *size = image->GetDimensions();
  const vtkIdType row = size[0], rows = size[1];
  const auto isKept = [&](vtkIdType sample) {
    if (!chosen.OnCells)
      return kept->GetComponent(sample, 0) > 0;
    const vtkIdType x = sample % (row - 1), y = sample / (row - 1) % (rows - 1),
                    z = sample / (row - 1) / (rows - 1);
    bool all = true;
    for (int k = 0; k < 8; k++)
      all = all && kept->GetComponent(
                       x + (k & 1) + row * (y + (k >> 1 & 1) + rows * (z + (k >> 2))), 0) > 0;
    return all;
  };
  const double threshold = scan.Threshold;
  return VoxelFaces(
      image, chosen.OnCells,
      [&](vtkIdType sample) {
        return kept && !chosen.OnCells
                   ? isKept(sample)
                   : values->GetComponent(sample, 0) >= threshold && !(hidden && hidden[sample]) &&
                         (!kept || isKept(sample));
      },
      scale);
}

Surface Moved(vtkPolyData *faces, double scale) {
  vtkDataArray *displacement = faces->GetPointData()->GetArray("Displacement");
  if (scale == 0 || !displacement)
    return faces;
  const auto xyz = NewArray<double>("Points", faces->GetNumberOfPoints(), 3);
  ForEach(faces->GetNumberOfPoints(), [&](vtkIdType point) {
    double *position = xyz->GetPointer(3 * point);
    faces->GetPoint(point, position);
    for (int axis = 0; axis < 3; axis++)
      position[axis] += scale * displacement->GetComponent(point, axis);
  });
  vtkNew<vtkPoints> points;
  points->SetData(xyz);
  auto moved = Surface::New();
  moved->ShallowCopy(faces);
  moved->SetPoints(points);
  return moved;
}

// Without the background, if they are a scan. The points of a grid with axes have not moved yet.
Surface FacesOfBlocks(const Run &run, const std::vector<Block> &blocks, const Scan &scan,
                      double applied, double drawn) {
  vtkNew<vtkAppendPolyData> all;
  all->AddInputData(Surface::New());
  for (const Block &block : blocks) {
    const auto data = scan.Is == Scan::None ? vtkSmartPointer<vtkDataSet>(block.Set())
                                            : HideBackground(scan, block.Set());
    all->AddInputData(Moved(OuterFaces(data, Faces::WithArrays, run.Execution),
                            data->IsA("vtkPointSet") ? drawn - applied : drawn));
  }
  all->Update();
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL})
    all->GetOutput()->GetAttributes(kind)->RemoveArray(InputIdsName);
  return all->GetOutput();
}

// Null if the input shows it as it is.
Surface DeformedSolid(const Run &run, const std::vector<Block> &blocks) {
  const Team &team = run.Ranks;
  const auto applied = NumberIn(team, blocks, AppliedScaleName),
             drawn = NumberIn(team, blocks, DrawnScaleName),
             threshold = NumberIn(team, blocks, "AppliedThreshold");
  if (!applied || !drawn)
    return nullptr;
  const auto all = [&](auto holds) {
    return team.All(std::all_of(blocks.begin(), blocks.end(), holds));
  };
  Scan scan;
  if (threshold) {
    auto *name = blocks.empty()
                     ? nullptr
                     : vtkStringArray::SafeDownCast(
                           blocks[0].Data->GetFieldData()->GetAbstractArray("AppliedScalars"));
    scan.Is = Scan::Uneven;
    scan.Scalars.Name = team.FromFirst(name && name->GetNumberOfValues() ? name->GetValue(0) : "");
    scan.Threshold = *threshold;
    scan.IsBesideMesh = HasGrids(team, blocks);
    if (all([](const Block &block) { return block.Set()->GetPointData()->HasArray("Solid"); }))
      scan.Grid = Lattice::Of(team, blocks, true);
  }
  if (scan.Grid) {
    scan.Image = scan.Grid->Assemble();
    return FacesOfScan(scan, true, *drawn);
  }
  if (!threshold && *applied == *drawn &&
      all([](const Block &block) { return block.Data->IsA("vtkPointSet"); }))
    return nullptr;
  return FacesOfBlocks(run, blocks, scan, *applied, *drawn);
}

// By the automatic threshold, since the filter that has one comes later.
Scan GuessScan(const Run &run, const std::vector<Block> &blocks,
               const std::vector<Condition> &conditions) {
  ScanOptions options{{}, ARETE_AUTOMATIC, false, {}};
  for (const Condition &each : conditions)
    options.OtherArrays.insert(options.OtherArrays.end(), {each.RegionArray, each.ValueArray});
  Scan scan = FindScan(run, blocks, options);
  if (scan.Is == Scan::Regular) {
    vtkDataArray *array = scan.Image ? LookUp(scan.Scalars, scan.Image).Array : nullptr;
    if (run.Ranks.Any(array && array->GetNumberOfComponents() > 1 && !IsPicture(array)))
      return {};
    if (scan.Threshold != ARETE_AUTOMATIC)
      return scan;
    scan.Threshold = 0;
    if (ChooseThreshold(run, scan.Image, scan.Scalars).is_blank)
      return scan;
  }
  if (scan.Is != Scan::None)
    scan.Threshold = ChooseSolidThreshold(run, scan, blocks, false).Value;
  return scan;
}

// Returns the solid of a scan, and else null.
Surface SolidWithConditions(const Run &run, std::vector<Block> blocks,
                            std::vector<Condition> conditions, vtkPolyData *marks) {
  const Team &team = run.Ranks;
  const int dimension = KeepHighestDimension(team, blocks);
  if (dimension < 2)
    return nullptr;
  const Scan scan = GuessScan(run, blocks, conditions);
  const bool ofVoxels =
      scan.Is == Scan::Regular && (dimension == 3 || !IsOnCells(team, blocks, scan.Scalars));
  Surface solid = ofVoxels                ? FacesOfScan(scan, false, 0)
                  : scan.Is != Scan::None ? FacesOfBlocks(run, blocks, scan, 0, 0)
                                          : nullptr;
  Surface whole = !solid           ? OuterSurface(run, blocks, run.Execution).Surface
                  : team.Several() ? GatherSurface(team, solid)
                                   : solid;
  const auto plane = dimension == 2 && !ofVoxels ? CommonPlane(team, blocks) : std::nullopt;
  if (team.Rank() > 0 || whole->GetNumberOfCells() == 0)
    return solid;
  if (plane)
    whole = RimOf(whole, plane->GetData());
  for (Condition &each : conditions)
    each.Numbers.feature_angle = ofVoxels ? 1 : each.Numbers.feature_angle;
  if (whole->GetNumberOfCells() > 0)
    marks->ShallowCopy(DrawConditions(conditions, whole, ofVoxels || plane, run.Execution));
  return solid;
}

} // namespace
} // namespace arete

vtkAreteSolidDrawing::vtkAreteSolidDrawing() {
  this->SetOutputTypes({"vtkPolyData", "vtkPolyData"});
}

bool vtkAreteSolidDrawing::TakeIn(arete::Run &run) {
  this->ReplacesInput = false;
  return this->Superclass::TakeIn(run);
}

void vtkAreteSolidDrawing::Execute(arete::Run &run) {
  const auto blocks = arete::DataSetsOf(run.Ranks, run.Input, "Elastic Solid");
  const auto conditions = arete::ReadConditions(run.Ranks, blocks);
  const auto solid = conditions.empty() ? arete::DeformedSolid(run, blocks)
                                        : arete::SolidWithConditions(run, blocks, conditions,
                                                                     run.Output<vtkPolyData>(1));
  run.Ranks.Agree();
  this->ReplacesInput = solid != nullptr;
  if (solid)
    run.Output<vtkPolyData>(0)->ShallowCopy(solid);
}
