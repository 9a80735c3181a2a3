// The arrays of an image whose samples take their values from the cells that they lie in.
#ifndef Arete_SampleValues_h
#define Arete_SampleValues_h

#include <vtkIdList.h>
#include <vtkImageData.h>

#include <vector>

namespace arete {

struct Column {
  vtkDataArray *Target;
  bool OnCells, IsWhole;
};

bool IsWhole(vtkDataArray *array);

// Adds a point array for each numeric point or cell array that all the sets have.
std::vector<Column> AddArrays(const std::vector<vtkDataSet *> &sets, vtkImageData *image);

// The values of one cell, component after component.
class CellValues {
public:
  CellValues(const std::vector<Column> &columns, vtkDataSet *data);

  void Take(vtkIdType cell, vtkIdList &ids);
  // Of 36 bits, like the part of a cell's precedence that its corners set.
  uint64_t Hash() const;
  void Write(int64_t sample, const std::vector<double> &weights) const;

private:
  const std::vector<Column> &Columns;
  std::vector<vtkDataArray *> Given;
  std::vector<double> Values;
};

// Hides the samples whose claim is 0, and gives them zeros.
void HideUnclaimed(const uint64_t *claims, const std::vector<Column> &columns, vtkImageData *image);

} // namespace arete

#endif
