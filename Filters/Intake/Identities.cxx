#include "Intake/Identities.h"
#include "Intake/Cells.h"
#include "Intake/ImagePieces.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"

#include <vtkIdList.h>
#include <vtkInformation.h>
#include <vtkNew.h>

#include <cmath>
#include <numeric>

namespace arete {
namespace {

vtkDataArray *GlobalIds(const Block &block, int association) {
  vtkDataSetAttributes *attributes = block.Data->GetAttributes(association);
  vtkDataArray *ids = attributes ? attributes->GetGlobalIds() : nullptr;
  return ids && ids->GetNumberOfValues() == block.Data->GetNumberOfElements(association) ? ids
                                                                                         : nullptr;
}

// The bounds of every piece, as far as they meet one of this rank's.
std::vector<std::vector<vtkBoundingBox>>
Neighbours(const Team &team, const std::vector<Block> &blocks, double &grain) {
  std::vector<vtkBoundingBox> own(blocks.size());
  std::string message;
  for (size_t i = 0; i < blocks.size(); i++) {
    std::array<double, 6> sides{};
    for (vtkIdType point = 0; point < blocks[i].Set()->GetNumberOfPoints(); point++) {
      blocks[i].Set()->GetPoint(point, sides.data());
      own[i].AddPoint(sides.data());
    }
    own[i].GetBounds(sides.data());
    Append(message, std::make_pair(int64_t{blocks[i].Id}, sides));
  }
  vtkBoundingBox hull;
  for (const vtkBoundingBox &box : own)
    hull.AddBox(box);
  grain = GrainOf(team.Bounds(hull));
  std::vector<std::vector<vtkBoundingBox>> near(blocks.size());
  const std::vector<std::string> all = team.Gather(message);
  for (int rank = 0; rank < team.Count(); rank++) {
    const auto pieces = ItemsIn<std::pair<int64_t, std::array<double, 6>>>(all[rank]);
    for (size_t other = 0; other < pieces.size(); other++)
      for (size_t i = 0; i < blocks.size(); i++) {
        vtkBoundingBox box(pieces[other].second.data());
        box.Inflate(grain);
        if ((rank != team.Rank() || other != i) && pieces[other].first == blocks[i].Id &&
            box.Intersects(own[i]))
          near[i].push_back(box);
      }
  }
  return near;
}

bool LiesInAny(const std::vector<vtkBoundingBox> &boxes, vtkDataSet *data, vtkIdType point) {
  double position[3];
  data->GetPoint(point, position);
  return std::any_of(boxes.begin(), boxes.end(),
                     [&](const vtkBoundingBox &box) { return box.ContainsPoint(position); });
}

// Pieces share the points of their cells, but two particles in one place stay two.
void ListItems(const Block &block, bool cells, const std::vector<vtkBoundingBox> &near,
               double grain, SharedEntities::Item item, std::vector<SharedEntities::Item> &items) {
  vtkDataSet *data = block.Set();
  const int association = cells ? vtkDataObject::CELL : vtkDataObject::POINT;
  vtkUnsignedCharArray *ghosts = data->GetGhostArray(association);
  vtkDataArray *ids = GlobalIds(block, association);
  const SharedEntities::Standing usual =
      ids || (!cells && DimensionOf(data) > 0) ? SharedEntities::Own : SharedEntities::Distinct;
  vtkNew<vtkIdList> points;
  points->SetNumberOfIds(1);
  for (vtkIdType i = 0; !near.empty() && i < data->GetNumberOfElements(association);
       i++, item.Index++) {
    if (cells)
      data->GetCellPoints(i, points);
    else
      points->SetId(0, i);
    const auto exists = [&](vtkIdType point) {
      return point >= 0 && point < data->GetNumberOfPoints();
    };
    if (points->GetNumberOfIds() == 0 || !std::all_of(points->begin(), points->end(), exists) ||
        !LiesInAny(near, data, points->GetId(0)))
      continue;
    item.Key = ids ? static_cast<uint64_t>(ids->GetComponent(i, 0)) : 0;
    for (const vtkIdType point : *points)
      item.Key +=
          ids ? 0 : KeyOfPoint(data, point, [=](double x) { return std::round(x / grain); });
    item.Key = Scatter(item.Key + Scatter(block.Id));
    item.Kind = ghosts && ghosts->GetValue(i) & vtkDataSetAttributes::DUPLICATEPOINT
                    ? SharedEntities::Ghost
                    : usual;
    items.push_back(item);
  }
}

void NumberInGrid(const Team &team, vtkDataObject *piece, bool cells, std::vector<int64_t> &ids) {
  Extent own = NoExtent;
  if (team.Any(vtkImageData::SafeDownCast(piece)))
    own = ImagePieces(team, vtkImageData::SafeDownCast(piece)).Present();
  else if (piece)
    piece->GetInformation()->Get(vtkDataObject::DATA_EXTENT(), own.data());
  const Extent whole = JoinedExtent(team, own);
  const arete_extent all = SamplesIn(whole, whole, cells), part = SamplesIn(whole, own, cells);
  size_t at = 0;
  for (int64_t z = part.lower[2]; z < part.upper[2]; z++)
    for (int64_t y = part.lower[1]; y < part.upper[1]; y++)
      for (int64_t x = part.lower[0]; x < part.upper[0] && at < ids.size(); x++)
        ids[at++] = x + all.upper[0] * (y + all.upper[1] * z);
}

} // namespace

double GrainOf(const vtkBoundingBox &box) {
  return std::exp2(std::floor(std::log2(std::clamp(box.GetMaxLength(), 1e-200, 1e200))) - 36);
}

Identities::Identities(const Team &team, const std::vector<Block> &blocks,
                       const Association &association)
    : Ranks(team), FirstIds(blocks.size()) {
  for (const Block &block : blocks)
    this->Start.push_back(
        this->Start.back() +
        block.Data->GetNumberOfElements(this->Associations.emplace_back(association(block))));
  Views views;
  for (size_t i = 0; i < blocks.size() && blocks[i].Set(); i++) {
    const bool cells = this->Associations[i] == vtkDataObject::CELL;
    vtkDataSet *data = blocks[i].Set();
    if (const uint8_t *hidden = HiddenIn(views, data, cells, true)) {
      this->Ignored.resize(this->Start.back());
      std::copy_n(hidden, this->Start[i + 1] - this->Start[i], &this->Ignored[this->Start[i]]);
    }
    this->MayHaveCopies |= !this->Ignored.empty() || (!cells && DimensionOf(data) > 0);
  }
  if ((this->MayHaveCopies = team.Any(this->MayHaveCopies)))
    this->FindCopies(blocks);
  if (!this->TakeGivenIds(blocks))
    this->Number(blocks);
}

void Identities::FindCopies(const std::vector<Block> &blocks) {
  double grain = 0;
  const auto near = Neighbours(this->Ranks, blocks, grain);
  std::vector<SharedEntities::Item> items;
  for (size_t i = 0; i < blocks.size(); i++) {
    CheckCells(blocks[i].Set());
    ListItems(blocks[i], this->Associations[i] == vtkDataObject::CELL, near[i], grain,
              {0, this->Start[i], static_cast<int32_t>(i), SharedEntities::Own}, items);
  }
  this->Matched = SharedEntities(this->Ranks, items);
  this->Ignored.resize(this->Start.back());
  for (const SharedEntities::Copy &copy : this->Matched.Copies)
    this->Ignored[copy.Index] = ARETE_GHOST;
  for (const SharedEntities::Item &item : items)
    if (item.Kind == SharedEntities::Ghost)
      this->Ignored[item.Index] = ARETE_GHOST;
}

bool Identities::TakeGivenIds(const std::vector<Block> &blocks) {
  const auto onAll = [&](auto holds) {
    return this->Ranks.All(std::all_of(blocks.begin(), blocks.end(), holds));
  };
  const auto idsOf = [&](const Block &block) {
    return GlobalIds(block, this->Associations[&block - blocks.data()]);
  };
  if (onAll(idsOf)) {
    for (const Block &block : blocks)
      for (vtkIdType i = 0, count = idsOf(block)->GetNumberOfValues(); i < count; i++)
        this->Ids.push_back(static_cast<int64_t>(idsOf(block)->GetComponent(i, 0)));
    return true;
  }
  if (!onAll([](const Block &block) {
        return block.Id == 0 && block.Data->GetExtentType() == VTK_3D_EXTENT;
      }))
    return false;
  this->Ids.resize(this->Start.back());
  NumberInGrid(this->Ranks, blocks.empty() ? nullptr : blocks[0].Data,
               !blocks.empty() && this->Associations[0] == vtkDataObject::CELL, this->Ids);
  return true;
}

void Identities::Number(const std::vector<Block> &blocks) {
  std::string counts;
  for (size_t i = 0; i < blocks.size(); i++) {
    const int64_t copies =
        this->Ignored.empty() ? 0
                              : std::count(this->Ignored.begin() + this->Start[i],
                                           this->Ignored.begin() + this->Start[i + 1], ARETE_GHOST);
    Append(counts,
           std::array<int64_t, 2>{blocks[i].Id, this->Start[i + 1] - this->Start[i] - copies});
  }
  const std::vector<std::string> all = this->Ranks.Gather(counts);
  std::map<int64_t, int64_t> before;
  for (int rank = 0; rank <= this->Ranks.Rank(); rank++) {
    size_t piece = 0;
    for (const auto &[id, count] : ItemsIn<std::array<int64_t, 2>>(all[rank])) {
      if (rank == this->Ranks.Rank())
        this->FirstIds[piece++] = before[id];
      before[id] += count;
    }
  }
  if (!this->MayHaveCopies)
    return;
  for (size_t i = 0; i < blocks.size(); i++)
    for (int64_t at = this->Start[i], next = this->FirstIds[i]; at < this->Start[i + 1]; at++)
      this->Ids.push_back(this->Ignored[at] == ARETE_GHOST ? 0 : next++);
  this->FillCopies(this->Ids.data());
}

void Identities::CopyIds(size_t block, int64_t *target) const {
  const int64_t count = this->Start[block + 1] - this->Start[block];
  if (this->Ids.empty())
    std::iota(target, target + count, this->FirstIds[block]);
  else
    std::copy_n(this->Ids.begin() + this->Start[block], count, target);
}

void Identities::WriteIds(const std::vector<Block> &blocks) const {
  for (size_t i = 0; i < blocks.size(); i++) {
    auto array = NewArray<int64_t>("GlobalId", this->Start[i + 1] - this->Start[i]);
    this->CopyIds(i, reinterpret_cast<int64_t *>(array->GetPointer(0)));
    blocks[i].Data->GetAttributes(this->Associations[i])->AddArray(array);
  }
}

} // namespace arete
