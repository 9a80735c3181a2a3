// What the filters that solve for an elastic solid share: its threshold and its material. Input
// array 0 is a scan's scalars, 1 gives the modulus and 3 the material's label.
#ifndef vtkAreteElasticSolver_h
#define vtkAreteElasticSolver_h

#include "Solver/vtkAreteSolver.h"

#include <memory>

struct arete_elasticity_options;
struct arete_material;

class VTKARETEFILTERS_EXPORT vtkAreteElasticSolver : public vtkAreteSolver {
public:
  vtkTypeMacro(vtkAreteElasticSolver, vtkAreteSolver);

  vtkSetMacro(Threshold, double);
  vtkSetMacro(Material, int);
  vtkSetMacro(Units, int);
  vtkSetMacro(YoungsModulus, double);
  vtkSetMacro(ModulusSource, int);
  vtkSetVector3Macro(PowerLaw, double);
  vtkSetMacro(PoissonRatio, double);
  void AddMaterial(double label, double youngsModulus, double poissonRatio, double density);
  void ClearMaterials();

protected:
  explicit vtkAreteElasticSolver(double tolerance);
  ~vtkAreteElasticSolver() override;

  bool HasPreset() const;
  // A preset also replaces the density. The options then point at this filter's table.
  void ApplyMaterial(arete_elasticity_options &options) const;

  double Threshold;
  int Material = 0;
  int Units = 0;
  double YoungsModulus = 1;
  int ModulusSource = 0;

private:
  double PowerLaw[3] = {1, 1, 0};
  double PoissonRatio = 0.3;
  std::unique_ptr<std::vector<arete_material>> Materials;
};

#endif
