// Curves as a tree from a root (port 0), and the path from there to a target (port 1).
#ifndef vtkAreteSkeletonTree_h
#define vtkAreteSkeletonTree_h

#include "Intake/vtkAreteDataAlgorithm.h"

class vtkPolyData;

class VTKARETEFILTERS_EXPORT vtkAreteSkeletonTree : public vtkAreteDataAlgorithm {
public:
  static vtkAreteSkeletonTree *New();
  vtkTypeMacro(vtkAreteSkeletonTree, vtkAreteDataAlgorithm);

  vtkSetVector3Macro(Root, double);
  vtkSetVector3Macro(Target, double);
  vtkSetMacro(MaximumGap, double);

protected:
  vtkAreteSkeletonTree();
  void Execute(arete::Run &run) override;

private:
  void Grow(arete::Run &run, vtkPolyData *curves);

  double Root[3] = {0, 0, 0};
  double Target[3] = {0, 0, 0};
  double MaximumGap = 0;
};

#endif
