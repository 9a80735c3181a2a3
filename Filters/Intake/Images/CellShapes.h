// How large a grid's cells are, whatever their type.
#ifndef Arete_CellShapes_h
#define Arete_CellShapes_h

#include "Common/Versions.h"
#include "Intake/Cells.h"
#include "Intake/Masks.h"

#include <vector>

namespace arete {

struct CellShape {
  // The spacing of its points across its thinnest direction, and across the next; and its length.
  double Fine = 0, Coarse = 0, Length = 0;
  double Volume = 0; // 0 for a cell that has collapsed; the area in 2D
  // A box around it.
  vtkVector3d Corner{0.0};
  std::array<vtkVector3d, 3> Edges{};
};

CellShape ShapeOf(const std::vector<vtkVector3d> &points, int dimension);

// Calls add(result, shape) for the cells that are neither hidden, ghosts nor collapsed. Returns a
// result for each range of them.
template <typename Result, typename Add>
std::vector<Result> MapShapes(const std::vector<vtkDataSet *> &sets, int dimension, Add add) {
  std::vector<Result> all;
  for (vtkDataSet *data : sets) {
    Views views;
    const uint8_t *hidden = HiddenIn(views, data, true, true);
    CheckCells(data);
    for (Result &part :
         MapRanges(data->GetNumberOfCells(), 8 * CellGrain, [&](auto first, auto end) {
           Result own{};
           vtkNew<vtkIdList> ids;
           std::vector<vtkVector3d> points;
           for (vtkIdType cell = first; cell < end; cell++) {
             if (hidden && hidden[cell])
               continue;
             data->GetCellPoints(cell, ids);
             points.resize(ids->GetNumberOfIds());
             for (size_t i = 0; i < points.size(); i++)
               data->GetPoint(ids->GetId(static_cast<vtkIdType>(i)), points[i].GetData());
             if (const CellShape shape = ShapeOf(points, dimension); shape.Volume > 0)
               add(own, shape);
           }
           return own;
         }))
      all.push_back(std::move(part));
  }
  return all;
}

} // namespace arete

#endif
