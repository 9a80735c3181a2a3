// Kernel views of VTK data. Memory is borrowed where its layout fits, and copied where not.
#ifndef Arete_Inputs_h
#define Arete_Inputs_h

#include "arete/core.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <array>
#include <string>
#include <vector>

class vtkAlgorithm;
class vtkCellArray;
class vtkDataObject;
class vtkDataSet;
class vtkPolyData;

namespace arete {

// Keeps the copies alive for as long as the views are used.
class Views {
public:
  Views() = default;
  // Long copies then report their progress, and can be stopped.
  explicit Views(const arete_execution &execution) : Execution(execution) {}

  arete_values Values(vtkDataArray *array, int component = 0);
  arete_points Points(vtkDataSet *data);
  arete_cells Cells(vtkCellArray *cells);
  arete_surface Surface(vtkPolyData *data);
  // Two opposite corners of each cell, for data whose cells are not lists of points.
  arete_points CellCorners(vtkDataSet *data);
  // 1 for each point or cell that is hidden, or a duplicate if asked; null if none is.
  const uint8_t *Hidden(vtkDataSet *data, bool cells, bool duplicatesToo = false);
  vtkDataArray *Keep(vtkDataArray *array) { return this->Copies.emplace_back(array); }

private:
  arete_execution Execution{};
  std::vector<vtkSmartPointer<vtkDataArray>> Copies;
};

struct ChosenArray {
  vtkDataArray *Array = nullptr;
  bool OnCells = false;
};

// The name that the user chose; empty for none.
std::string ChosenName(vtkAlgorithm *filter, int index);
bool ChosenOnCells(vtkAlgorithm *filter, int index);
// For an optional array, whose menu begins with None.
bool HasChosenArray(vtkAlgorithm *filter, int index);
// Without a name this is the active scalars, or else the first array.
ChosenArray FindArray(vtkAlgorithm *filter, int index, vtkDataSet *data,
                      const std::string &property);
// Refuses an array with several components.
void RequireScalar(vtkDataArray *array, const std::string &property);

// Refuses a negative one, which is also ParaView's default for an input that has not run yet.
void RequireLength(double length, const std::string &property);
// Refuses a coordinate that is NaN or infinite.
std::array<double, 3> FinitePoint(vtkDataSet *data, vtkIdType id);
// Refuses cells that are damaged, past whose end VTK would read.
void CheckCells(Views &views, vtkDataSet *data);

bool HasOnlyVertices(vtkDataSet *data);
// A table with columns is not empty, even without rows.
bool IsEmpty(vtkDataObject *data);
// Refuses composite data and all that has no points.
vtkDataSet *RequireDataSet(vtkDataObject *data, const std::string &filter);

} // namespace arete

#endif
