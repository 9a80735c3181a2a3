// No step looks beyond one cell, so the division among ranks has no part in the result.
#include "Ridges/HotValues.h"
#include "Intake/Cells.h"
#include "Intake/Masks.h"

#include <vtkCellData.h>

#include <cmath>

namespace arete {
namespace {

// As in the kernel: a value is hot if it lies beyond the others by so many times their span.
constexpr double HotSpans = 4;

// The three greatest of the negated values, and of the values.
struct Extremes {
  std::array<std::array<double, 3>, 2> Sides{
      {{-INFINITY, -INFINITY, -INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};

  void Add(size_t side, double value) {
    for (double &kept : this->Sides[side])
      if (value > kept && std::isfinite(value))
        std::swap(value, kept);
  }

  void Add(const Extremes &other) {
    for (size_t side = 0; side < 2; side++)
      for (const double value : other.Sides[side])
        this->Add(side, value);
  }
};

struct Values {
  vtkDataSet *Data;
  ChosenArray Scalars;
  int Component;

  double At(vtkIdType id) const {
    vtkDataArray *array = this->Scalars.Array;
    const int count = array->GetNumberOfComponents();
    if (count == 1 || (this->Component >= 0 && this->Component < count))
      return array->GetComponent(id, count == 1 ? 0 : this->Component);
    double sum = 0;
    for (int k = 0; k < count; k++)
      sum += array->GetComponent(id, k) * array->GetComponent(id, k);
    return std::sqrt(sum);
  }

  Extremes In(vtkIdType cell, vtkIdList *ids) const {
    Extremes own;
    const auto add = [&](double value) {
      own.Add(0, -value);
      own.Add(1, value);
    };
    if (this->Scalars.OnCells) {
      add(this->At(cell));
      return own;
    }
    this->Data->GetCellPoints(cell, ids);
    for (const vtkIdType point : *ids)
      add(this->At(point));
    return own;
  }
};

struct Census {
  Extremes All, Shared; // the second of what two points of one cell reach

  void Add(const Census &other) {
    this->All.Add(other.All);
    this->Shared.Add(other.Shared);
  }
};

Census CensusOf(const Values &values) {
  Views views;
  const uint8_t *hidden = HiddenIn(views, values.Data, true, true);
  Census all;
  for (const Census &part :
       MapRanges(values.Data->GetNumberOfCells(), 8 * CellGrain, [&](auto first, auto end) {
         Census own;
         vtkNew<vtkIdList> ids;
         for (vtkIdType cell = first; cell < end; cell++) {
           if (hidden && hidden[cell])
             continue;
           const Extremes inCell = values.In(cell, ids);
           for (size_t side = 0; side < 2; side++) {
             own.All.Add(side, inCell.Sides[side][0]);
             own.Shared.Add(side, inCell.Sides[side][1]);
           }
         }
         return own;
       }))
    all.Add(part);
  return all;
}

vtkSmartPointer<vtkDataSet> HiddenBeyond(const Values &values, const std::array<double, 2> &limit) {
  vtkDataSet *data = values.Data;
  const auto flags =
      NewArray<uint8_t>(vtkDataSetAttributes::GhostArrayName(), data->GetNumberOfCells());
  vtkUnsignedCharArray *given = data->GetCellGhostArray();
  ForEachCell(data, [&](vtkIdType cell, vtkIdList &ids) {
    const auto sides = values.In(cell, &ids).Sides;
    const bool hot = sides[0][0] > limit[0] || sides[1][0] > limit[1];
    flags->SetValue(cell, static_cast<uint8_t>((given ? given->GetValue(cell) : 0) |
                                               (hot ? vtkDataSetAttributes::HIDDENCELL : 0)));
  });
  auto copy = vtk::TakeSmartPointer(data->NewInstance());
  copy->ShallowCopy(data);
  copy->GetCellData()->AddArray(flags);
  return copy;
}

} // namespace

std::vector<vtkSmartPointer<vtkDataSet>> HideHotValues(const Team &team, const ArrayChoice &scalars,
                                                       int component, std::vector<Block> &blocks) {
  std::vector<std::pair<Block *, Values>> screened;
  Census own, all;
  for (Block &block : blocks) {
    const ChosenArray chosen = LookUp(scalars, block.Data);
    const int kind = chosen.OnCells ? vtkDataObject::CELL : vtkDataObject::POINT;
    if (!chosen.Array || IsPicture(chosen.Array) ||
        chosen.Array->GetNumberOfTuples() != block.Data->GetNumberOfElements(kind))
      continue;
    CheckPointIds(block.Set());
    screened.emplace_back(&block, Values{block.Set(), chosen, component});
    own.Add(CensusOf(screened.back().second));
  }
  std::string message;
  Append(message, own);
  for (const Census &ofRank : team.GatherItems<Census>(message))
    all.Add(ofRank);
  // The thinnest line has two nodes in some cell, or three cells.
  const bool onCells = !std::isfinite(all.Shared.Sides[0][0]);
  const auto supported = [&](size_t side) {
    return onCells ? all.All.Sides[side][2] : all.Shared.Sides[side][0];
  };
  const double span = supported(0) + supported(1);
  const std::array<double, 2> limit{supported(0) + HotSpans * span, supported(1) + HotSpans * span};
  std::vector<vtkSmartPointer<vtkDataSet>> copies;
  if (span > 0 && (all.All.Sides[0][0] > limit[0] || all.All.Sides[1][0] > limit[1]))
    for (const auto &[block, values] : screened)
      block->Data = copies.emplace_back(HiddenBeyond(values, limit));
  return copies;
}

} // namespace arete
