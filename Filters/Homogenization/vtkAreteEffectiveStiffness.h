// The stiffness of the uniform material that could stand for a scan.
#ifndef vtkAreteEffectiveStiffness_h
#define vtkAreteEffectiveStiffness_h

#include "Elasticity/vtkAreteElasticSolver.h"

class VTKARETEFILTERS_EXPORT vtkAreteEffectiveStiffness : public vtkAreteElasticSolver {
public:
  static vtkAreteEffectiveStiffness *New();
  vtkTypeMacro(vtkAreteEffectiveStiffness, vtkAreteElasticSolver);

  vtkSetMacro(Boundary, int);
  vtkSetMacro(FitToSample, bool);

protected:
  vtkAreteEffectiveStiffness();
  void Execute(arete::Run &run) override;

private:
  int Boundary = 0;
  bool FitToSample = false;
};

#endif
