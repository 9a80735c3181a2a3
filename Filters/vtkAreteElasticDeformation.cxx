#include "vtkAreteElasticDeformation.h"

#include "Adapters/Conditions.h"
#include "Adapters/Images.h"
#include "Adapters/Outputs.h"
#include "Adapters/Run.h"

#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTable.h>
#include <vtkUnstructuredGrid.h>

vtkStandardNewMacro(vtkAreteElasticDeformation);

namespace {

void AddFields(arete_fields &fields, vtkDataSetAttributes *target) {
  if (fields.displacement) {
    target->AddArray(arete::Adopt(fields.displacement, "Displacement", fields.count, 3));
    target->SetActiveVectors("Displacement");
  }
  target->AddArray(arete::Adopt(fields.strain, "Strain", fields.count, 6));
  target->AddArray(arete::Adopt(fields.stress, "Stress", fields.count, 6));
  auto principal = arete::Adopt(fields.principal_stress, "PrincipalStress", fields.count, 3);
  int component = 0;
  for (const char *name : {"Maximum", "Middle", "Minimum"})
    principal->SetComponentName(component++, name);
  target->AddArray(principal);
  target->AddArray(arete::Adopt(fields.von_mises, "VonMises", fields.count));
  target->AddArray(arete::Adopt(fields.strain_energy_density, "StrainEnergyDensity", fields.count));
  target->SetActiveScalars("VonMises");
}

void AddSummary(arete_elasticity_result &result, int conditions, vtkFieldData *fields) {
  arete::AddField(fields, "MaximumVonMises", result.maximum_von_mises);
  arete::AddField(fields, "MaximumVonMisesLocation", result.maximum_von_mises_location, 3);
  arete::AddField(fields, "SolidVolume", result.solid_volume);
  arete::AddField(fields, "SolidBounds", result.solid_bounds, 6);
  arete::AddField(fields, "DegreesOfFreedom", result.degrees_of_freedom);
  arete::AddField(fields, "StrainEnergy", result.strain_energy);
  arete::AddField(fields, "RemovedElements", result.removed_elements);
  fields->AddArray(arete::Adopt(result.reactions, "Reactions", conditions, 3));
}

void AdoptElements(arete_element_mesh &mesh, vtkUnstructuredGrid *grid) {
  vtkNew<vtkCellArray> cells;
  cells->SetData(8, arete::Adopt(mesh.connectivity, nullptr, 8 * mesh.at_elements.count));
  grid->SetPoints(arete::AdoptPoints(mesh.points, mesh.at_nodes.count));
  grid->SetCells(VTK_HEXAHEDRON, cells);
  grid->GetPointData()->AddArray(
      arete::Adopt(mesh.condition_id, "ConditionId", mesh.at_nodes.count));
  AddFields(mesh.at_nodes, grid->GetPointData());
  AddFields(mesh.at_elements, grid->GetCellData());
}

arete_values SampleArray(vtkAlgorithm *filter, int index, vtkDataSet *input,
                         const arete::ImageOrSurface &given, const std::string &property,
                         int components, arete::Views &views) {
  if (!arete::HasChosenArray(filter, index))
    return {};
  const arete::ChosenArray chosen = arete::FindArray(filter, index, input, property);
  if (chosen.Array->GetNumberOfComponents() != components)
    throw arete::UserError(property + " must have " + std::to_string(components) +
                           " components. Make such an array with Calculator.");
  if (given.Image() && chosen.OnCells != given.OnCells())
    throw arete::UserError(
        property +
        " and Scalars must both be point arrays, or both cell arrays. Convert one of them.");
  return views.Values(chosen.Array);
}

} // namespace

vtkAreteElasticDeformation::vtkAreteElasticDeformation()
    : vtkAreteSolver(arete_elasticity_defaults().solver.tolerance) {
  this->SetOutputTypes({nullptr, "vtkUnstructuredGrid", "vtkTable"});
}

void vtkAreteElasticDeformation::Execute(arete::Run &run) {
  vtkDataSet *input = arete::RequireDataSet(run.Input, "ElasticDeformation");
  arete::Views views;
  std::vector<arete_condition> conditions;
  for (const arete::Condition &record : arete::ReadConditions(input))
    conditions.push_back(record.On(input, views));
  const arete::ImageOrSurface given(this, input, "ElasticDeformation");
  if (given.OnCells() && vtkImageData::SafeDownCast(input)->GetDataDimension() < 3)
    throw arete::UserError("The cells of a flat image have no volume. Apply Cell Data to Point "
                           "Data to get one layer of elements.");
  const arete_solid solid{given.Image(),
                          given.OnCells(),
                          given.Surface(),
                          conditions.data(),
                          static_cast<int>(conditions.size()),
                          this->ModulusSource == ARETE_MODULUS_CONSTANT
                              ? arete_values{}
                              : SampleArray(this, 1, input, given, "ModulusArray", 1, views),
                          SampleArray(this, 2, input, given, "BodyForceArray", 3, views)};

  arete_elasticity_options options = arete_elasticity_defaults();
  options.execution = run.Execution;
  this->ApplyTo(options.solver);
  options.youngs_modulus = this->YoungsModulus;
  options.modulus_source = static_cast<arete_modulus_source>(this->ModulusSource);
  std::copy_n(this->PowerLaw, 3, options.power_law);
  options.poisson_ratio = this->PoissonRatio;
  options.density = this->Density;
  std::copy_n(this->Gravity, 3, options.gravity);
  options.threshold = this->Threshold;
  options.resolution = this->Resolution;
  options.displacement_scale = this->DisplacementScale;
  options.compute_elements = this->ComputeElements;
  arete::Owned<arete_elasticity_result, arete_elasticity_result_free> result;
  arete_deform(&solid, &options, &result, &run.Status);
  arete::Check(run.Status);

  auto *output = run.Output<vtkDataSet>(0);
  output->ShallowCopy(input);
  arete::StripConditions(output);
  AddFields(result.fields, output->GetPointData());
  AddSummary(result, solid.condition_count, output->GetFieldData());
  this->Report(result.convergence, output->GetFieldData(), run.Output<vtkTable>(2));
  if (solid.image) {
    output->GetPointData()->AddArray(arete::Adopt(result.solid, "Solid", result.fields.count));
  } else if (this->DisplacementScale != 0) {
    run.Output<vtkPolyData>(0)->SetPoints(
        arete::AdoptPoints(result.moved_points, result.fields.count));
    // They belong to the shape at rest.
    output->GetPointData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
    output->GetCellData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
  }
  if (this->ComputeElements)
    AdoptElements(result.elements, run.Output<vtkUnstructuredGrid>(1));
}
