// Finds the pairs of boxes that intersect. Input array 0 holds edge lengths.
#ifndef vtkAreteBoxIntersections_h
#define vtkAreteBoxIntersections_h

#include "vtkAreteAlgorithm.h"

class VTKARETEFILTERS_EXPORT vtkAreteBoxIntersections : public vtkAreteAlgorithm {
public:
  static vtkAreteBoxIntersections *New();
  vtkTypeMacro(vtkAreteBoxIntersections, vtkAreteAlgorithm);

  vtkSetMacro(Boxes, int);
  vtkSetMacro(EdgeLength, double);
  vtkSetMacro(Padding, double);
  vtkSetMacro(Touching, bool);
  vtkSetMacro(ListPairs, bool);
  vtkSetMacro(MaximumPairs, double);

protected:
  vtkAreteBoxIntersections();
  void Execute(arete::Run &run) override;

private:
  int Boxes = 0;
  double EdgeLength = 1;
  double Padding = 0;
  bool Touching = true;
  bool ListPairs = true;
  double MaximumPairs = 1e8;
};

#endif
