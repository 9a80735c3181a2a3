#include "Elasticity/vtkAreteElasticSolver.h"

#include "Elasticity/Materials.h"

#include <algorithm>

vtkAreteElasticSolver::vtkAreteElasticSolver(double tolerance)
    : vtkAreteSolver(tolerance), Threshold(ARETE_AUTOMATIC),
      Materials(std::make_unique<std::vector<arete_material>>()) {}

vtkAreteElasticSolver::~vtkAreteElasticSolver() = default;

void vtkAreteElasticSolver::AddMaterial(double label, double youngsModulus, double poissonRatio,
                                        double density) {
  this->Materials->push_back({label, youngsModulus, poissonRatio, density});
  this->Modified();
}

void vtkAreteElasticSolver::ClearMaterials() {
  this->Materials->clear();
  this->Modified();
}

bool vtkAreteElasticSolver::HasPreset() const {
  return this->Material != 0 && this->ModulusSource == ARETE_MODULUS_CONSTANT;
}

void vtkAreteElasticSolver::ApplyMaterial(arete_elasticity_options &options) const {
  options.youngs_modulus = this->YoungsModulus;
  options.modulus_source = static_cast<arete_modulus_source>(this->ModulusSource);
  std::copy_n(this->PowerLaw, 3, options.power_law);
  options.poisson_ratio = this->PoissonRatio;
  options.materials = this->Materials->data();
  options.material_count = static_cast<int>(this->Materials->size());
  if (this->HasPreset())
    arete::ApplyPreset(this->Material, this->Units, options);
}
