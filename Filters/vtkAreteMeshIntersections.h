// Finds the cells of surfaces that intersect, within input 0 or between it and the optional
// input 1. Input array 0 holds the cells' parts.
#ifndef vtkAreteMeshIntersections_h
#define vtkAreteMeshIntersections_h

#include "vtkAreteAlgorithm.h"

class VTKARETEFILTERS_EXPORT vtkAreteMeshIntersections : public vtkAreteAlgorithm {
public:
  static vtkAreteMeshIntersections *New();
  vtkTypeMacro(vtkAreteMeshIntersections, vtkAreteAlgorithm);

  vtkSetMacro(MaximumPairs, double);

protected:
  vtkAreteMeshIntersections();
  void Execute(arete::Run &run) override;

private:
  double MaximumPairs = 1e7;
};

#endif
