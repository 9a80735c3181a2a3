// Linear elasticity of an image (input array 0) or of the inside of a closed surface. Input
// array 1 gives the modulus and 2 a body force.
#ifndef vtkAreteElasticDeformation_h
#define vtkAreteElasticDeformation_h

#include "vtkAreteSolver.h"

class VTKARETEFILTERS_EXPORT vtkAreteElasticDeformation : public vtkAreteSolver {
public:
  static vtkAreteElasticDeformation *New();
  vtkTypeMacro(vtkAreteElasticDeformation, vtkAreteSolver);

  vtkSetMacro(YoungsModulus, double);
  vtkSetMacro(ModulusSource, int);
  vtkSetVector3Macro(PowerLaw, double);
  vtkSetMacro(PoissonRatio, double);
  vtkSetMacro(Density, double);
  vtkSetVector3Macro(Gravity, double);
  vtkSetMacro(Threshold, double);
  vtkSetMacro(Resolution, int);
  vtkSetMacro(DisplacementScale, double);
  vtkSetMacro(ComputeElements, bool);

protected:
  vtkAreteElasticDeformation();
  void Execute(arete::Run &run) override;

private:
  double YoungsModulus = 1;
  int ModulusSource = 0;
  double PowerLaw[3] = {1, 1, 0};
  double PoissonRatio = 0.3;
  double Density = 1;
  double Gravity[3] = {0, 0, 0};
  double Threshold = 0.5;
  int Resolution = 64;
  double DisplacementScale = 1;
  bool ComputeElements = false;
};

#endif
