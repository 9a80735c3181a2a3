// Checks and measures of a data set's points and cells.
#ifndef Arete_Cells_h
#define Arete_Cells_h

#include "Common/Loops.h"
#include "Common/Views.h"

#include <vtkDataSet.h>
#include <vtkIdList.h>
#include <vtkNew.h>

#include <array>

namespace arete {

// Refuses a coordinate that is NaN or infinite.
std::array<double, 3> FinitePoint(vtkDataSet *data, vtkIdType id);
// Refuses cells that are damaged, past whose end VTK would read. Several threads may then ask for
// cells.
void CheckCells(vtkDataSet *data);
// Refuses a cell that names a point which does not exist.
void CheckPointIds(vtkDataSet *data);

// Calls work(cell, its points).
template <typename Work>
void ForEachCell(vtkDataSet *data, Work work, const arete_execution *reporting = nullptr) {
  CheckCells(data);
  ForEachRange(
      data->GetNumberOfCells(), 8 * CellGrain,
      [&](vtkIdType first, vtkIdType end) {
        vtkNew<vtkIdList> ids;
        for (vtkIdType cell = first; cell < end; cell++) {
          data->GetCellPoints(cell, ids);
          work(cell, *ids.Get());
        }
      },
      reporting);
}

// Whether each of VTK's types occurs.
std::array<bool, 256> CellTypesIn(vtkDataSet *data);
// The highest of its cells; 0 for points alone.
int DimensionOf(vtkDataSet *data);
// The points along each axis of an image, a rectilinear or a curvilinear grid; else zeros.
std::array<int64_t, 3> GridSizeOf(vtkDataObject *data);
bool HasFloatPoints(vtkDataObject *data);

// Two opposite corners of each cell, for data whose cells are not lists of points.
arete_points CellCorners(Views &views, vtkDataSet *data, const arete_execution &reporting);

} // namespace arete

#endif
