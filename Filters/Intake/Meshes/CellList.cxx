#include "Intake/Meshes/CellList.h"
#include "Intake/Cells.h"
#include "Intake/Masks.h"

#include <vtkGenericCell.h>

#include <cmath>

namespace arete {
namespace {

// A part of the whole list, and where it goes.
struct Part {
  CellList Cells;
  int64_t FirstOfBlock = 0, FirstCell = 0, FirstCorner = 0, FirstAdded = 0;
};

void ConvertBlock(vtkDataSet *data, int64_t firstPoint, int64_t firstSource,
                  const CellConverter &convert, std::vector<Part> &parts) {
  Views views;
  const uint8_t *hidden = HiddenIn(views, data, true, true);
  CheckPointIds(data);
  RequireMemory(2 * BytesOfCopy(data));
  if (data->GetNumberOfCells() > 0)
    data->GetCell(0, vtkNew<vtkGenericCell>());
  for (CellList &cells : MapRanges(data->GetNumberOfCells(), CellGrain, [&](auto first, auto end) {
         CellList own;
         vtkNew<vtkIdList> points;
         vtkNew<vtkGenericCell> loaded;
         for (vtkIdType cell = first; cell < end; cell++) {
           if ((hidden && hidden[cell]) || data->GetCellType(cell) == VTK_EMPTY_CELL)
             continue;
           data->GetCellPoints(cell, points);
           convert(data, cell, *points, loaded, own);
           own.Sources.resize(own.Types.size(), firstSource + cell);
         }
         return own;
       }))
    parts.push_back({std::move(cells), firstPoint});
}

void MoveBlends(const Part &part, std::vector<Blend> &from, bool added, std::vector<Blend> &to) {
  for (Blend &blend : from) {
    blend.Point += added ? part.FirstAdded : part.FirstOfBlock;
    for (auto &[point, weight] : blend.Weights)
      point += part.FirstOfBlock;
    to.push_back(std::move(blend));
  }
}

template <typename Number>
vtkSmartPointer<vtkDataArray> JoinPointsAs(const std::vector<Block> &blocks,
                                           const std::vector<Blend> &added) {
  const auto xyz = NewArray<Number>(
      "Points", CountOf(blocks, vtkDataObject::POINT) + static_cast<vtkIdType>(added.size()), 3);
  vtkIdType first = 0;
  for (const Block &block : blocks) {
    vtkDataSet *data = block.Set();
    ForEach(data->GetNumberOfPoints(), [&](vtkIdType point) {
      double position[3];
      data->GetPoint(point, position);
      xyz->SetTuple(first + point, position);
    });
    first += data->GetNumberOfPoints();
  }
  ForEach(static_cast<int64_t>(added.size()),
          [&](int64_t i) { xyz->SetTuple(first + i, added[i].Position.GetData()); });
  return xyz;
}

} // namespace

int64_t CellList::AddPoint(Blend point) {
  point.Point = static_cast<int64_t>(this->Added.size());
  return -1 - this->Added.emplace_back(std::move(point)).Point;
}

arete_cells CellList::View() const {
  return {this->Offsets.data(), this->Points.data(), ARETE_INT64,
          static_cast<int64_t>(this->Types.size())};
}

CellList ConvertCells(const std::vector<Block> &blocks, const CellConverter &convert) {
  std::vector<Part> parts;
  int64_t points = 0, sources = 0, cells = 0, corners = 0;
  for (const Block &block : blocks) {
    ConvertBlock(block.Set(), points, sources, convert, parts);
    points += block.Set()->GetNumberOfPoints();
    sources += block.Set()->GetNumberOfCells();
  }
  CellList all;
  for (Part &part : parts) {
    part.FirstCell = std::exchange(cells, cells + static_cast<int64_t>(part.Cells.Types.size()));
    part.FirstCorner =
        std::exchange(corners, corners + static_cast<int64_t>(part.Cells.Points.size()));
    part.FirstAdded = points + static_cast<int64_t>(all.Added.size());
    MoveBlends(part, part.Cells.Added, true, all.Added);
    MoveBlends(part, part.Cells.Dropped, false, all.Dropped);
    for (const auto &[key, point] : part.Cells.Places)
      all.Places.emplace_back(key + static_cast<uint64_t>(part.FirstOfBlock),
                              point + part.FirstOfBlock);
  }
  RequireMemory(8 * static_cast<double>(corners) + 17 * static_cast<double>(cells));
  all.Offsets.resize(cells + 1);
  all.Points.resize(corners);
  all.Sources.resize(cells);
  all.Types.resize(cells);
  ForEachRange(static_cast<int64_t>(parts.size()), 1, [&](int64_t index, int64_t) {
    const Part &part = parts[index];
    const CellList &own = part.Cells;
    std::transform(own.Offsets.begin() + 1, own.Offsets.end(),
                   all.Offsets.begin() + part.FirstCell + 1,
                   [&](int64_t offset) { return part.FirstCorner + offset; });
    std::transform(own.Points.begin(), own.Points.end(), all.Points.begin() + part.FirstCorner,
                   [&](int64_t point) {
                     return point < 0 ? part.FirstAdded - 1 - point : part.FirstOfBlock + point;
                   });
    std::copy(own.Sources.begin(), own.Sources.end(), all.Sources.begin() + part.FirstCell);
    std::copy(own.Types.begin(), own.Types.end(), all.Types.begin() + part.FirstCell);
  });
  return all;
}

vtkSmartPointer<vtkDataArray> JoinPoints(const std::vector<Block> &blocks,
                                         const std::vector<Blend> &added) {
  return std::any_of(blocks.begin(), blocks.end(),
                     [](const Block &block) { return HasFloatPoints(block.Data); })
             ? JoinPointsAs<float>(blocks, added)
             : JoinPointsAs<double>(blocks, added);
}

vtkSmartPointer<vtkDataArray> JoinArrays(const Team &team, const std::vector<Block> &blocks,
                                         int association, const std::string &name) {
  const auto arrayOf = [&](const Block &block) {
    return block.Data->GetAttributes(association)->GetArray(name.c_str());
  };
  int components = 0;
  for (const Block &block : blocks)
    components = arrayOf(block) ? arrayOf(block)->GetNumberOfComponents() : components;
  if ((components = team.Most(components)) == 0)
    return nullptr;
  for (const Block &block : blocks)
    if (vtkDataArray *own = arrayOf(block);
        own && (own->GetNumberOfTuples() != block.Data->GetNumberOfElements(association) ||
                own->GetNumberOfComponents() != components))
      throw UserError("The array '" + name +
                      "' does not have the same number of values for each point or cell. "
                      "The data is damaged: read or make it again.");
  if (blocks.size() == 1 && arrayOf(blocks[0]))
    return arrayOf(blocks[0]);
  const auto joined = NewArray<double>(name.c_str(), CountOf(blocks, association), components);
  vtkIdType first = 0;
  for (const Block &block : blocks) {
    vtkDataArray *own = arrayOf(block);
    ForEach(block.Data->GetNumberOfElements(association), [&](vtkIdType i) {
      double *tuple = joined->GetPointer(components * (first + i));
      if (own)
        own->GetTuple(i, tuple);
      else
        std::fill_n(tuple, components, NAN);
    });
    first += block.Data->GetNumberOfElements(association);
  }
  return joined;
}

} // namespace arete
