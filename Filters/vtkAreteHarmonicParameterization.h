// Gives a disk-shaped surface texture coordinates.
#ifndef vtkAreteHarmonicParameterization_h
#define vtkAreteHarmonicParameterization_h

#include "vtkAreteAlgorithm.h"

class VTKARETEFILTERS_EXPORT vtkAreteHarmonicParameterization : public vtkAreteAlgorithm {
public:
  static vtkAreteHarmonicParameterization *New();
  vtkTypeMacro(vtkAreteHarmonicParameterization, vtkAreteAlgorithm);

  vtkSetMacro(Weights, int);
  vtkSetMacro(Boundary, int);
  vtkSetMacro(Cuts, int);
  vtkSetMacro(Tolerance, double);
  vtkSetMacro(MaximumIterations, int);

protected:
  vtkAreteHarmonicParameterization();
  void Execute(arete::Run &run) override;

private:
  int Weights = 0;
  int Boundary = 0;
  int Cuts = 0;
  double Tolerance = 1e-8;
  int MaximumIterations = 1000;
};

#endif
