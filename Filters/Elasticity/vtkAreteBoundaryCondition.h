// Attaches one support or load to its input, for vtkAreteElasticDeformation. Input array 0
// is the region and 1 the value; input port 1 is a selection.
#ifndef vtkAreteBoundaryCondition_h
#define vtkAreteBoundaryCondition_h

#include "Intake/vtkAreteDataAlgorithm.h"

class VTKARETEFILTERS_EXPORT vtkAreteBoundaryCondition : public vtkAreteDataAlgorithm {
public:
  static vtkAreteBoundaryCondition *New();
  vtkTypeMacro(vtkAreteBoundaryCondition, vtkAreteDataAlgorithm);

  vtkSetMacro(Type, int);
  vtkSetMacro(Region, int);
  vtkSetMacro(Side, int);
  vtkSetVector3Macro(BoxPosition, double);
  vtkSetVector3Macro(BoxRotation, double);
  vtkSetVector3Macro(BoxLength, double);
  vtkSetMacro(UseReferenceBounds, bool);
  vtkSetVector6Macro(ReferenceBounds, double);
  vtkSetVector3Macro(Center, double);
  vtkSetMacro(Radius, double);
  vtkSetVector3Macro(Axis, double);
  vtkSetMacro(Length, double);
  vtkSetVector3Macro(Origin, double);
  vtkSetVector3Macro(Normal, double);
  vtkSetVector3Macro(Vector, double);
  vtkSetVector3Macro(Axes, int);
  vtkSetMacro(Pressure, double);
  vtkSetVector3Macro(FacePoint, double);
  vtkSetMacro(FeatureAngle, double);
  vtkSetMacro(StopAtFillets, bool);

protected:
  vtkAreteBoundaryCondition();
  void Execute(arete::Run &run) override;
  int FillInputPortInformation(int port, vtkInformation *info) override;

private:
  int Type = 0;
  int Region = 0;
  int Side = 0;
  double BoxPosition[3] = {0, 0, 0};
  double BoxRotation[3] = {0, 0, 0};
  double BoxLength[3] = {1, 1, 1};
  bool UseReferenceBounds = false;
  double ReferenceBounds[6] = {0, 1, 0, 1, 0, 1};
  double Center[3];
  double Radius;
  double Axis[3] = {0, 0, 1};
  double Length;
  double Origin[3];
  double Normal[3] = {1, 0, 0};
  double Vector[3] = {0, 0, 0};
  int Axes[3] = {1, 1, 1};
  double Pressure = 0;
  double FacePoint[3] = {0, 0, 0};
  double FeatureAngle = 30;
  bool StopAtFillets = false;
};

#endif
