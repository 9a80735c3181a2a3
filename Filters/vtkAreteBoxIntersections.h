// Finds the pairs of boxes that intersect, within input 0 or between it and the optional input 1.
// Input array 0 holds edge lengths, and array 1 radii.
#ifndef vtkAreteBoxIntersections_h
#define vtkAreteBoxIntersections_h

#include "vtkAreteAlgorithm.h"

#include <string>

struct arete_boxes;
namespace arete {
class Views;
}

class VTKARETEFILTERS_EXPORT vtkAreteBoxIntersections : public vtkAreteAlgorithm {
public:
  static vtkAreteBoxIntersections *New();
  vtkTypeMacro(vtkAreteBoxIntersections, vtkAreteAlgorithm);

  vtkSetMacro(Boxes, int);
  vtkSetMacro(EdgeLength, double);
  vtkSetMacro(Radius, double);
  vtkSetMacro(Padding, double);
  vtkSetMacro(Touching, bool);
  vtkSetMacro(ListPairs, bool);
  vtkSetMacro(MaximumPairs, double);
  vtkSetMacro(ComputeClusters, bool);
  void AddMinimumColumn(const char *name) { this->SetColumns(this->MinimumColumns, name); }
  void AddMaximumColumn(const char *name) { this->SetColumns(this->MaximumColumns, name); }
  void ClearMinimumColumns() { this->SetColumns(this->MinimumColumns, nullptr); }
  void ClearMaximumColumns() { this->SetColumns(this->MaximumColumns, nullptr); }

protected:
  vtkAreteBoxIntersections();
  void Execute(arete::Run &run) override;

private:
  // Null clears them.
  void SetColumns(std::vector<std::string> &columns, const char *added);
  arete_boxes BoxesOf(arete::Views &views, vtkDataObject *block, int kind, std::string &warning);

  int Boxes = 0;
  double EdgeLength = 1;
  double Radius = 0.5;
  std::vector<std::string> MinimumColumns, MaximumColumns;
  double Padding = 0;
  bool Touching = true;
  bool ListPairs = true;
  double MaximumPairs = 1e8;
  bool ComputeClusters = false;
};

#endif
