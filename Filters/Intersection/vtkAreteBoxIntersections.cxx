#include "Intersection/vtkAreteBoxIntersections.h"

#include "Common/Progress.h"
#include "Common/Run.h"
#include "Intake/Arrays.h"
#include "Intake/Cells.h"
#include "Intake/Identities.h"
#include "Intake/Images/Lattices.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"
#include "Intake/Surfaces/InnerFaces.h"
#include "Intake/Tables.h"

#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTable.h>
#include <vtkUnstructuredGrid.h>

#include <memory>
#include <optional>
#include <set>

vtkStandardNewMacro(vtkAreteBoxIntersections);

namespace {

// The numbers are stored in state files.
enum Kind { Automatic = 0, CubesAtPoints = 1, SpheresAtPoints = 2, CellBounds = 3, Columns = 4 };
// What the faces of the other input are to spheres. It is no choice of the user's.
constexpr int Wall = -1;

using Blocks = std::vector<arete::Block>;
using KindOf = std::function<int(const arete::Block &)>;

// Tables beside data sets are passed over.
Blocks BlocksWithBoxes(const arete::Team &team, vtkDataObject *data, int kind) {
  const Blocks all = arete::PiecesOf(team, data);
  Blocks tables;
  std::copy_if(all.begin(), all.end(), std::back_inserter(tables),
               [](const arete::Block &block) { return block.Data->IsA("vtkTable"); });
  const bool hasTables = team.Any(!tables.empty()),
             hasOthers = team.Any(tables.size() < all.size());
  if (kind == Columns)
    return hasTables ? tables : all;
  return kind == Automatic && !hasOthers ? tables
                                         : arete::DataSetsOf(team, data, "BoxIntersections");
}

// The ids of the blocks that have cells other than vertices, on any rank.
std::set<int32_t> BlocksWithCells(const arete::Team &team, const Blocks &blocks) {
  std::string own;
  for (const arete::Block &block : blocks)
    if (block.Set() && arete::DimensionOf(block.Set()) > 0)
      arete::Append(own, block.Id);
  std::set<int32_t> all;
  for (const int32_t id : team.GatherItems<int32_t>(own))
    all.insert(id);
  return all;
}

int HighestDimension(const arete::Team &team, const Blocks &blocks) {
  int highest = 0;
  for (const arete::Block &block : blocks)
    highest = std::max(highest, block.Set() ? arete::DimensionOf(block.Set()) : 0);
  return team.Most(highest);
}

// A cloud may flag its ghosts on its vertices alone. Its copy flags the points that only they use.
vtkSmartPointer<vtkDataObject> WithGhostPoints(const arete::Block &block) {
  vtkDataSet *data = block.Set();
  if (!data || !data->GetCellGhostArray() || arete::DimensionOf(data) > 0)
    return block.Data;
  arete::Views views;
  if (!arete::HiddenIn(views, data, true, true))
    return block.Data;
  enum Use : uint8_t { ByNone, ByGhost, ByOwn };
  const vtkIdType count = data->GetNumberOfPoints();
  std::vector<uint8_t> uses(count, ByNone);
  vtkUnsignedCharArray *ofCells = data->GetCellGhostArray(), *given = data->GetPointGhostArray();
  arete::ForEachCell(data, [&](vtkIdType cell, vtkIdList &points) {
    const bool isGhost = ofCells->GetValue(cell) & vtkDataSetAttributes::DUPLICATECELL;
    for (const vtkIdType point : points)
      if (point >= 0 && point < count)
        arete::RaiseAtomically<uint8_t>(uses[point], isGhost ? ByGhost : ByOwn);
  });
  const auto flags = arete::NewArray<uint8_t>(vtkDataSetAttributes::GhostArrayName(), count);
  arete::ForEach(count, [&](vtkIdType point) {
    flags->SetValue(point, (given ? given->GetValue(point) : 0) |
                               (uses[point] == ByGhost ? vtkDataSetAttributes::DUPLICATEPOINT : 0));
  });
  const auto copy = vtk::TakeSmartPointer(data->NewInstance());
  copy->ShallowCopy(data);
  copy->GetPointData()->AddArray(flags);
  return copy;
}

// On one rank, the partitions of an object keep their own ids, but share their points.
std::optional<Blocks> AsPiecesOfBodies(const arete::Team &team, vtkDataObject *data,
                                       Blocks blocks) {
  const auto firsts = arete::FirstPartitions(data);
  const auto grid = blocks.size() > 1 ? arete::Lattice::Of(team, blocks) : std::nullopt;
  const bool isOneImage = grid && !grid->OfVoxels && grid->IsTiled();
  if (firsts.empty() && !isOneImage)
    return {};
  for (arete::Block &block : blocks)
    block.Id = isOneImage ? 1 : firsts.count(block.Id) ? firsts.at(block.Id) : block.Id;
  return blocks;
}

arete_boxes BoundsOfCells(const arete::Run &run, arete::Views &views, vtkDataSet *data) {
  arete::ProgressShare copying{run.Execution, 0, 0.7};
  arete_boxes boxes{};
  auto *polygons = vtkPolyData::SafeDownCast(data);
  auto *grid = vtkUnstructuredGrid::SafeDownCast(data);
  boxes.kind = polygons || grid ? ARETE_CELL_BOUNDS : ARETE_CORNER_PAIRS;
  boxes.points =
      polygons || grid ? views.Points(data) : arete::CellCorners(views, data, copying.Execution());
  if (polygons) {
    arete_cells *list = boxes.cells;
    for (vtkCellArray *cells :
         {polygons->GetVerts(), polygons->GetLines(), polygons->GetPolys(), polygons->GetStrips()})
      *list++ = views.Cells(cells);
  } else if (grid) {
    boxes.cells[0] = views.Cells(grid->GetCells());
  }
  return boxes;
}

std::vector<vtkSmartPointer<vtkPolyData>> FacesOfWall(const arete::Run &run, const Blocks &blocks) {
  arete::ProgressShare share{run.Execution, 0, 0.3};
  return arete::FacesOfBodies(
      run, blocks, arete::Lattice::Of(run.Ranks, blocks), [](size_t, vtkIdType) { return 0; },
      arete::Faces::Bare, share.Execution());
}

arete_boxes WallOf(arete::Views &views, vtkDataSet *data, vtkPolyData *faces) {
  const arete_surface surface = views.Surface(faces);
  arete_boxes wall{};
  wall.kind = ARETE_WALL;
  wall.points = surface.points;
  wall.cells[0] = surface.polygons;
  wall.cells[1] = surface.strips;
  wall.row_count = data->GetNumberOfCells();
  wall.cell_of_face = arete::CellsOfFaces(data, faces);
  wall.ignored = arete::HiddenIn(views, data, true, true);
  return wall;
}

arete_values Sizes(arete::Views &views, const arete::ArrayChoice &choice, vtkDataSet *data,
                   const std::string &property) {
  if (!choice.IsSet())
    return {};
  const arete::ChosenArray sizes = arete::FindArray(choice, data, property);
  if (sizes.OnCells)
    throw arete::UserError(property + " is a cell array. Apply Cell Data to Point Data first.");
  arete::RequireScalar(sizes.Array, property);
  return views.Values(sizes.Array);
}

int AssociationOf(int kind) {
  return kind == Columns                      ? vtkDataObject::ROW
         : kind == CellBounds || kind == Wall ? vtkDataObject::CELL
                                              : vtkDataObject::POINT;
}

// The blocks are the output's, and `read` are those that the kinds were chosen for.
void WriteCounts(arete::Run &run, const Blocks &blocks, const Blocks &read, const KindOf &kindOf,
                 const std::optional<arete::Identities> &identities,
                 const arete_box_options &options, arete_box_result &result) {
  auto *output = run.Output<vtkDataObject>(0);
  const auto association = [&](const arete::Block &block) {
    return AssociationOf(kindOf(read[&block - blocks.data()]));
  };
  if (identities)
    identities->FillCopies(result.counts);
  if (identities && options.compute_clusters)
    identities->FillCopies(result.cluster_ids);
  if (identities && options.list_pairs && run.Ranks.Several())
    identities->WriteIds(blocks);
  arete::SpreadOverBlocks(result.counts, "IntersectionCount", blocks, association);
  for (const arete::Block &block : blocks)
    block.Data->GetAttributes(association(block))->SetActiveScalars("IntersectionCount");
  arete::AddField(output->GetFieldData(), "NumberOfPairs", result.total_pair_count);
  output->GetFieldData()->RemoveArray("NumberOfClusters");
  if (result.cluster_ids) {
    arete::SpreadOverBlocks(result.cluster_ids, "ClusterId", blocks, association);
    arete::AddField(output->GetFieldData(), "NumberOfClusters", result.cluster_count);
  }
}

} // namespace

vtkAreteBoxIntersections::vtkAreteBoxIntersections()
    : EdgeLength(ARETE_AUTOMATIC), Radius(ARETE_AUTOMATIC) {
  this->SetNumberOfInputPorts(2);
  this->SetOutputTypes({nullptr, "vtkTable"});
}

void vtkAreteBoxIntersections::SetColumns(std::vector<std::string> &columns, const char *added) {
  if (!added)
    columns.clear();
  else if (*added)
    columns.emplace_back(added);
  this->Modified();
}

// Automatic takes the points of a cloud, and the cells of all else. Where there is no cloud, a
// radius or an array of sizes can only be meant for the points of the rest. To spheres, Other is a
// wall if it has faces, and so is the input if Other is a cloud. Only where Boxes asks for spheres
// does a volume give its points.
std::function<int(const arete::Block &)>
vtkAreteBoxIntersections::ChooseKinds(arete::Run &run, const Blocks *blocks) const {
  const bool hasEdges = run.Arrays[0].IsSet(), hasRadii = run.Arrays[1].IsSet();
  const bool radiusAlone = this->Radius != ARETE_AUTOMATIC && this->EdgeLength == ARETE_AUTOMATIC;
  const bool spheres = !hasEdges && (hasRadii || radiusAlone);
  const int ofOther = HighestDimension(run.Ranks, blocks[1]);
  const bool inputIsWall = this->Boxes == Automatic && spheres && run.Other && ofOther == 0 &&
                           HighestDimension(run.Ranks, blocks[0]) >= 2;
  if (this->Boxes == SpheresAtPoints
          ? ofOther == 2
          : this->Boxes == Automatic && spheres && (ofOther >= 2 || inputIsWall)) {
    const Blocks &walls = blocks[!inputIsWall];
    const std::set<int32_t> ids = BlocksWithCells(run.Ranks, walls);
    std::set<vtkDataObject *> ofWall;
    for (const arete::Block &block : walls)
      if (ids.count(block.Id))
        ofWall.insert(block.Data);
    return [ofWall](const arete::Block &block) {
      return !block.Set() ? Columns : ofWall.count(block.Data) ? Wall : SpheresAtPoints;
    };
  }
  if (this->Boxes != Automatic)
    return [kind = this->Boxes](const arete::Block &) { return kind; };
  auto withCells = std::make_shared<std::set<vtkDataObject *>>();
  bool hasCloud = false;
  for (const int input : {0, 1}) {
    const std::set<int32_t> ids = BlocksWithCells(run.Ranks, blocks[input]);
    for (const arete::Block &block : blocks[input]) {
      if (ids.count(block.Id))
        withCells->insert(block.Data);
      hasCloud |= block.Set() && !ids.count(block.Id);
    }
  }
  if (!run.Ranks.Any(hasCloud) && (hasEdges || spheres))
    withCells->clear();
  const int ofPoints = spheres ? SpheresAtPoints : CubesAtPoints;
  return [=](const arete::Block &block) {
    return !block.Set() ? Columns : withCells->count(block.Data) ? CellBounds : ofPoints;
  };
}

arete_boxes vtkAreteBoxIntersections::BoxesOf(arete::Run &run, arete::Views &views,
                                              vtkDataObject *block, int kind,
                                              std::string &warning) {
  if (kind == Columns) {
    if (!vtkTable::SafeDownCast(block))
      throw arete::UserError(std::string("Table Columns needs a table, and this is a ") +
                             block->GetClassName() + ". Choose another kind of Boxes.");
    return arete::BoxesInColumns(views, vtkTable::SafeDownCast(block), this->MinimumColumns,
                                 this->MaximumColumns, warning);
  }
  vtkDataSet *data = vtkDataSet::SafeDownCast(block);
  arete_boxes boxes{};
  if (kind == CellBounds) {
    boxes = BoundsOfCells(run, views, data);
  } else if (kind == SpheresAtPoints) {
    boxes.kind = ARETE_SPHERES_AT_POINTS;
    boxes.points = views.Points(data);
    boxes.radius = this->Radius;
    boxes.radii = Sizes(views, run.Arrays[1], data, "RadiusArray");
  } else {
    boxes.points = views.Points(data);
    boxes.edge_length = this->EdgeLength;
    boxes.edge_lengths = Sizes(views, run.Arrays[0], data, "EdgeLengthArray");
  }
  boxes.ignored = arete::HiddenIn(views, data, kind == CellBounds, true);
  return boxes;
}

void vtkAreteBoxIntersections::Execute(arete::Run &run) {
  if (this->Boxes < Automatic || this->Boxes > Columns)
    throw arete::UserError("Boxes names no kind of box. Choose one from its list.");
  const arete::Team &team = run.Ranks;
  arete::CopyBlocks(run.Input, run.Output<vtkDataObject>(0));
  vtkDataObject *const inputs[2] = {run.Output<vtkDataObject>(0), run.Other};
  Blocks blocks[2];
  for (const int input : {0, 1})
    blocks[input] = arete::InBlock(
        input == 1, {}, [&] { return BlocksWithBoxes(team, inputs[input], this->Boxes); });
  const Blocks written = blocks[0];
  std::vector<vtkSmartPointer<vtkDataObject>> flagged;
  for (const int input : {0, 1})
    for (arete::Block &block : blocks[input])
      block.Data = flagged.emplace_back(
          arete::InBlock(input == 1, block, [&] { return WithGhostPoints(block); }));
  const KindOf kindOf = this->ChooseKinds(run, blocks);
  const auto association = [&](const arete::Block &block) { return AssociationOf(kindOf(block)); };
  std::vector<vtkSmartPointer<vtkPolyData>> faces;
  bool hasWall = false;
  for (const Blocks &own : blocks)
    if (team.Any(std::any_of(own.begin(), own.end(),
                             [&](const auto &block) { return kindOf(block) == Wall; }))) {
      faces = FacesOfWall(run, own);
      hasWall = true;
    }
  arete::Views views;
  std::vector<arete_boxes> sets[2];
  std::string warning;
  std::optional<arete::Identities> identities[2];
  arete_box_options options = arete_box_defaults();
  bool spheres = false;
  for (const int input : {0, 1}) {
    bool sharesPoints = false;
    for (const arete::Block &block : blocks[input]) {
      sets[input].push_back(arete::InBlock(input == 1, block, [&] {
        return kindOf(block) == Wall
                   ? WallOf(views, block.Set(), faces[sets[input].size()])
                   : this->BoxesOf(run, views, block.Data, kindOf(block), warning);
      }));
      sets[input].back().block_id = block.Id;
      options.list_blocks |= block.Id != 0;
      spheres |= kindOf(block) == SpheresAtPoints;
      sharesPoints |=
          association(block) == vtkDataObject::POINT && arete::DimensionOf(block.Set()) > 0;
      arete::CompareAxes(sets[sets[0].empty()].front(), sets[input].back(), warning);
    }
    if (team.Several())
      identities[input].emplace(team, blocks[input], association).Describe(sets[input]);
    else if (const auto pieces =
                 sharesPoints ? AsPiecesOfBodies(team, inputs[input], blocks[input]) : std::nullopt)
      identities[input].emplace(team, *pieces, association).IgnoreCopies(sets[input]);
  }
  options.list_blocks = team.Any(options.list_blocks);
  spheres = team.Any(spheres) || hasWall;
  arete::ProgressShare rest{run.Execution, this->GetProgress(), 1};
  options.execution = rest.Execution();
  options.padding = this->Padding;
  std::copy_n(this->Period, 3, options.period);
  options.touching = this->Touching;
  options.list_pairs = this->ListPairs;
  options.maximum_pairs = this->MaximumPairs;
  options.compute_clusters = this->ComputeClusters;
  const arete_box_blocks boxes{sets[0].data(), static_cast<int>(sets[0].size())},
      other{sets[1].data(), static_cast<int>(sets[1].size())};
  arete::Owned<arete_box_result, arete_box_result_free> result;
  arete_intersect_box_blocks(&boxes, run.Other ? &other : nullptr, &options, &result, &run.Status);
  arete::Check(run.Status);
  run.Warn(warning);

  WriteCounts(run, written, blocks[0], kindOf, identities[0], options, result);
  auto *pairs = run.Output<vtkTable>(1);
  pairs->AddColumn(arete::Adopt(result.first, "First", result.pair_count));
  pairs->AddColumn(arete::Adopt(result.second, "Second", result.pair_count));
  if (spheres)
    pairs->AddColumn(arete::Adopt(result.gaps, "Gap", result.pair_count));
  if (options.list_blocks) {
    pairs->AddColumn(arete::Adopt(result.first_block, "FirstBlock", result.pair_count));
    pairs->AddColumn(arete::Adopt(result.second_block, "SecondBlock", result.pair_count));
  }
}
