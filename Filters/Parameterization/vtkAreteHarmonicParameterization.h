// Gives any surface texture coordinates, and bakes an array into a texture.
#ifndef vtkAreteHarmonicParameterization_h
#define vtkAreteHarmonicParameterization_h

#include "Solver/vtkAreteSolver.h"

namespace arete {
struct OuterSurface;
}

class VTKARETEFILTERS_EXPORT vtkAreteHarmonicParameterization : public vtkAreteSolver {
public:
  static vtkAreteHarmonicParameterization *New();
  vtkTypeMacro(vtkAreteHarmonicParameterization, vtkAreteSolver);

  vtkSetMacro(Weights, int);
  vtkSetMacro(Boundary, int);
  vtkSetMacro(Cuts, int);
  vtkSetMacro(MaximumStretch, double);
  vtkSetMacro(TrueSize, bool);
  vtkSetMacro(ChartPadding, double);
  vtkSetMacro(TextureSize, int);
  vtkSetMacro(Solver, int);
  vtkSetMacro(Reorder, bool);

protected:
  vtkAreteHarmonicParameterization();
  void Execute(arete::Run &run) override;
  int FillInputPortInformation(int port, vtkInformation *info) override;
  int RequestInformation(vtkInformation *, vtkInformationVector **,
                         vtkInformationVector *) override;

private:
  void Map(arete::Run &run, const arete::OuterSurface &given);

  int Weights = 0;
  int Boundary = 3;
  int Cuts = 0;
  double MaximumStretch = 1.05;
  bool TrueSize = false;
  double ChartPadding = 0.004;
  int TextureSize = 1024;
  int Solver = 0;
  bool Reorder = true;
};

#endif
