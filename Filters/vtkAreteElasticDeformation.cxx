#include "vtkAreteElasticDeformation.h"

#include "Adapters/Conditions.h"
#include "Adapters/Images.h"
#include "Adapters/Outputs.h"
#include "Adapters/Run.h"
#include "Adapters/Surfaces.h"

#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkTable.h>
#include <vtkUnstructuredGrid.h>

vtkStandardNewMacro(vtkAreteElasticDeformation);

namespace {

using Pipeline = vtkStreamingDemandDrivenPipeline;
constexpr int MostTimeSteps = 1000000;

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

void MovePoints(vtkPointSet *data, vtkPoints *points, double scale) {
  data->SetPoints(points);
  // They belong to the shape at rest.
  if (scale != 0) {
    data->GetPointData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
    data->GetCellData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
  }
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

vtkAreteElasticDeformation::~vtkAreteElasticDeformation() {
  arete_motion_cache_free(&this->Motion);
}

void vtkAreteElasticDeformation::AddMaterial(double label, double youngsModulus,
                                             double poissonRatio, double density) {
  this->Materials.push_back({label, youngsModulus, poissonRatio, density});
  this->Modified();
}

void vtkAreteElasticDeformation::ClearMaterials() {
  this->Materials.clear();
  this->Modified();
}

bool vtkAreteElasticDeformation::HasTimes() const {
  return this->Analysis == ARETE_DYNAMIC && this->NumberOfTimeSteps >= 1 &&
         this->NumberOfTimeSteps <= MostTimeSteps && this->TimeStep > 0 &&
         std::isfinite(this->TimeStep * this->NumberOfTimeSteps);
}

int vtkAreteElasticDeformation::RequestInformation(vtkInformation *request,
                                                   vtkInformationVector **inputs,
                                                   vtkInformationVector *outputs) {
  std::vector<double> times;
  for (int frame = 0; this->HasTimes() && frame <= this->NumberOfTimeSteps; frame++)
    times.push_back(frame * this->TimeStep);
  for (int port = 0; !times.empty() && port < this->GetNumberOfOutputPorts(); port++) {
    vtkInformation *info = outputs->GetInformationObject(port);
    const double range[2] = {0, times.back()};
    info->Set(Pipeline::TIME_STEPS(), times.data(), static_cast<int>(times.size()));
    info->Set(Pipeline::TIME_RANGE(), range, 2);
  }
  return this->Superclass::RequestInformation(request, inputs, outputs);
}

// A motion starts from the input's first time step.
int vtkAreteElasticDeformation::RequestUpdateExtent(vtkInformation *request,
                                                    vtkInformationVector **inputs,
                                                    vtkInformationVector *outputs) {
  vtkInformation *info = inputs[0]->GetInformationObject(0);
  if (this->Analysis == ARETE_DYNAMIC)
    info->Set(Pipeline::UPDATE_TIME_STEP(),
              info->Has(Pipeline::TIME_RANGE()) ? info->Get(Pipeline::TIME_RANGE())[0] : 0);
  return this->Superclass::RequestUpdateExtent(request, inputs, outputs);
}

// The nearest one, for the port that asked.
int vtkAreteElasticDeformation::RequestedFrame(const arete::Run &run) const {
  vtkInformation *info = run.Outputs->GetInformationObject(this->RequestingPort);
  const double steps = info->Has(Pipeline::UPDATE_TIME_STEP()) && this->HasTimes()
                           ? info->Get(Pipeline::UPDATE_TIME_STEP()) / this->TimeStep
                           : 0;
  return steps > 0 ? static_cast<int>(std::min<double>(std::round(steps), this->NumberOfTimeSteps))
                   : 0;
}

arete_elasticity_options vtkAreteElasticDeformation::Options() const {
  arete_elasticity_options options = arete_elasticity_defaults();
  this->ApplyTo(options.solver);
  options.youngs_modulus = this->YoungsModulus;
  options.modulus_source = static_cast<arete_modulus_source>(this->ModulusSource);
  std::copy_n(this->PowerLaw, 3, options.power_law);
  options.poisson_ratio = this->PoissonRatio;
  options.density = this->Density;
  std::copy_n(this->Gravity, 3, options.gravity);
  options.threshold = this->Threshold;
  options.resolution = this->Resolution;
  options.refinements = this->Refinements;
  options.element_order = static_cast<arete_element_order>(this->ElementOrder);
  options.plane_model = static_cast<arete_plane_model>(this->PlaneModel);
  options.displacement_scale = this->DisplacementScale;
  options.compute_elements = this->ComputeElements;
  options.subdivide_surface = this->SubdivideSurface;
  options.model = static_cast<arete_elastic_model>(this->Model);
  options.load_steps = this->LoadSteps;
  options.analysis = static_cast<arete_analysis>(this->Analysis);
  options.integrator = static_cast<arete_integrator>(this->Integrator);
  options.time_step = this->TimeStep;
  std::copy_n(this->RayleighDamping, 2, options.rayleigh_damping);
  options.method = static_cast<arete_elasticity_method>(this->Solver);
  options.cycle = static_cast<arete_cycle>(this->Cycle);
  options.smoother = static_cast<arete_smoother>(this->Smoother);
  options.smoothing_steps = this->SmoothingSteps;
  options.precision = static_cast<arete_precision>(this->Precision);
  return options;
}

// Fills all outputs but for the first one's points and arrays.
void vtkAreteElasticDeformation::Solve(arete::Run &run, const arete_solid &solid,
                                       arete_elasticity_result &result) {
  const bool moves = this->Analysis == ARETE_DYNAMIC;
  if (moves && (this->NumberOfTimeSteps < 1 || this->NumberOfTimeSteps > MostTimeSteps))
    throw arete::UserError("NumberOfTimeSteps is " + std::to_string(this->NumberOfTimeSteps) +
                           ". Use 1 to " + std::to_string(MostTimeSteps) + ".");
  // Not the input's own time: ParaView makes a new shallow copy of it for every frame.
  auto *upstream = Pipeline::SafeDownCast(this->GetInputExecutive(0, 0));
  const vtkMTimeType inputTime = upstream ? upstream->GetPipelineMTime() : run.Input->GetMTime();
  if (this->MotionTime != this->GetMTime() || this->MotionInputTime != inputTime)
    arete_motion_cache_free(&this->Motion);
  this->MotionTime = this->GetMTime();
  this->MotionInputTime = inputTime;
  std::vector<arete_material> materials;
  for (const auto &row : this->Materials)
    materials.push_back({row[0], row[1], row[2], row[3]});
  arete_elasticity_options options = this->Options();
  options.execution = run.Execution;
  options.materials = materials.data();
  options.material_count = static_cast<int>(materials.size());
  options.frame = this->RequestedFrame(run);
  options.cache = &this->Motion;
  arete_deform(&solid, &options, &result, &run.Status);
  arete::Check(run.Status);

  vtkFieldData *fields = run.Output<vtkDataObject>(0)->GetFieldData();
  AddSummary(result, solid.condition_count, fields);
  if (moves)
    arete::AddField(fields, "KineticEnergy", result.kinetic_energy);
  this->Report(result.convergence, fields, run.Output<vtkTable>(2));
  if (this->ComputeElements)
    AdoptElements(result.elements, run.Output<vtkUnstructuredGrid>(1));
  for (int port = 0; moves && port < this->GetNumberOfOutputPorts(); port++)
    run.Output<vtkDataObject>(port)->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(),
                                                           options.frame * this->TimeStep);
}

void vtkAreteElasticDeformation::DeformVoxels(arete::Run &run, vtkDataSet *input) {
  arete::Views views;
  std::vector<arete_condition> conditions;
  for (const arete::Condition &record : arete::ReadConditions(input))
    conditions.push_back(record.On(input, views));
  const arete::ImageOrSurface given(this, input, "ElasticDeformation");
  if (given.OnCells() && vtkImageData::SafeDownCast(input)->GetDataDimension() < 3)
    throw arete::UserError("The cells of a flat image have no volume. Apply Cell Data to Point "
                           "Data to get one layer of elements.");
  arete_solid solid{};
  solid.image = given.Image();
  solid.fields_at_corners = given.OnCells();
  solid.surface = given.Surface();
  solid.conditions = conditions.data();
  solid.condition_count = static_cast<int>(conditions.size());
  if (this->ModulusSource == ARETE_MODULUS_TABLE)
    solid.moduli = SampleArray(this, 3, input, given, "MaterialArray", 1, views);
  else if (this->ModulusSource != ARETE_MODULUS_CONSTANT)
    solid.moduli = SampleArray(this, 1, input, given, "ModulusArray", 1, views);
  solid.body_forces = SampleArray(this, 2, input, given, "BodyForceArray", 3, views);

  auto *output = run.Output<vtkDataSet>(0);
  output->ShallowCopy(input);
  arete::StripConditions(output);
  arete::Owned<arete_elasticity_result, arete_elasticity_result_free> result;
  this->Solve(run, solid, result);
  if (arete_subdivision &fine = result.subdivision; fine.triangle_count > 0) {
    vtkNew<vtkCellArray> triangles;
    triangles->SetData(3, arete::Adopt(fine.triangle_points, nullptr, 3 * fine.triangle_count));
    arete::AppendMidpoints(run.Output<vtkPolyData>(0), fine.midpoint_ends, fine.midpoint_count);
    arete::ReplaceFaces(run.Output<vtkPolyData>(0), triangles, vtkNew<vtkCellArray>(),
                        fine.source_cell);
  }
  AddFields(result.fields, output->GetPointData());
  if (solid.image)
    output->GetPointData()->AddArray(arete::Adopt(result.solid, "Solid", result.fields.count));
  else if (this->DisplacementScale != 0 || result.subdivision.midpoint_count > 0)
    MovePoints(run.Output<vtkPolyData>(0),
               arete::AdoptPoints(result.moved_points, result.fields.count),
               this->DisplacementScale);
}

int vtkAreteElasticDeformation::RequestData(vtkInformation *request, vtkInformationVector **inputs,
                                            vtkInformationVector *outputs) {
  this->RequestingPort = std::max(request->Get(vtkExecutive::FROM_OUTPUT_PORT()), 0);
  return this->Superclass::RequestData(request, inputs, outputs);
}

void vtkAreteElasticDeformation::Execute(arete::Run &run) {
  this->DeformVoxels(run, arete::RequireDataSet(run.Input, "ElasticDeformation"));
}
