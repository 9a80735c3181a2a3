#include "Homogenization/vtkAreteEffectiveStiffness.h"

#include "Elasticity/Materials.h"
#include "Elasticity/Solids.h"
#include "Homogenization/StiffnessOutputs.h"
#include "Intake/Pieces.h"

#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkTable.h>

vtkStandardNewMacro(vtkAreteEffectiveStiffness);

vtkAreteEffectiveStiffness::vtkAreteEffectiveStiffness()
    : vtkAreteElasticSolver(arete_stiffness_defaults().elasticity.solver.tolerance) {
  this->SetOutputTypes({"vtkPolyData", "vtkTable"});
}

void vtkAreteEffectiveStiffness::Execute(arete::Run &run) {
  const std::vector<arete::Block> blocks =
      arete::DataSetsOf(run.Ranks, run.Input, "EffectiveStiffness");
  arete::SolidOptions wanted{};
  wanted.Scan.Scalars = run.Arrays[0];
  wanted.Scan.Threshold = this->Threshold;
  wanted.Scan.IsThresholdSet = this->Threshold != ARETE_AUTOMATIC;
  wanted.Source = static_cast<arete_modulus_source>(this->ModulusSource);
  wanted.Moduli = run.Arrays[1];
  wanted.Labels = run.Arrays[3];
  const auto solid = arete::TakeScan(run, blocks, wanted);
  arete_stiffness_options options = arete_stiffness_defaults();
  options.boundary = static_cast<arete_stiffness_boundary>(this->Boundary);
  options.elasticity.execution = run.Execution;
  options.elasticity.threshold = solid->Threshold;
  this->ApplyTo(options.elasticity.solver);
  this->ApplyMaterial(options.elasticity);
  arete_stiffness_result result;
  arete_find_effective_stiffness(&solid->View, &options, &result, &run.Status);
  arete::Check(run.Status);

  auto *surface = run.Output<vtkPolyData>(0);
  auto *table = run.Output<vtkTable>(1);
  const arete_image *image = solid->View.image;
  const arete_grid &grid = image->subdomain ? image->subdomain->whole : image->grid;
  if (run.Ranks.Rank() == 0)
    arete::DrawYoungsModulus(result, this->FitToSample ? &grid : nullptr, surface);
  arete::Tabulate(result, table);
  arete::KeepRowsOnFirst(run.Ranks, table);
  for (vtkFieldData *fields : {surface->GetFieldData(), table->GetFieldData()}) {
    arete::AddStiffnessFields(result, grid, fields);
    arete::ReportThreshold(solid->Scalars, result.threshold, fields);
    if (this->HasPreset())
      arete::ReportPreset(options.elasticity, fields);
  }
}
