#include "vtkAreteElasticDeformation.h"

#include "Adapters/Conditions.h"
#include "Adapters/Deformations.h"
#include "Adapters/Images.h"
#include "Adapters/Meshes.h"
#include "Adapters/Outputs.h"
#include "Adapters/Run.h"
#include "Ranks/ImagePieces.h"
#include "Ranks/Pieces.h"
#include "Ranks/SurfacePieces.h"

#include <vtkInformation.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkTable.h>
#include <vtkUnstructuredGrid.h>

#include <optional>

vtkStandardNewMacro(vtkAreteElasticDeformation);

namespace {

using Pipeline = vtkStreamingDemandDrivenPipeline;
constexpr int MostTimeSteps = 1000000;

void RequireComponents(const arete_values &values, const std::string &property, int components) {
  if (values.stride != components)
    throw arete::UserError(property + " must have " + std::to_string(components) +
                           " components. Make such an array with Calculator.");
}

// A cell array, or a point array if `onPoints` is given.
arete_values MeshArray(const arete::Team &team, vtkAlgorithm *filter, int index,
                       const std::vector<arete::Block> &blocks, const std::string &property,
                       int components, arete::Views &views, bool *onPoints = nullptr) {
  if (!arete::HasChosenArray(filter, index))
    return {};
  const std::string name = arete::ChosenName(filter, index);
  arete_values values = arete::JoinArrays(team, views, blocks, vtkDataObject::CELL, name);
  if (onPoints && (!values.data || !arete::ChosenOnCells(filter, index))) {
    const arete_values ofPoints =
        arete::JoinArrays(team, views, blocks, vtkDataObject::POINT, name);
    *onPoints = ofPoints.data != nullptr;
    values = *onPoints ? ofPoints : values;
  }
  if (!values.data)
    throw arete::UserError("The mesh has no numeric " + std::string(onPoints ? "" : "cell ") +
                           "array named '" + name + "'. Choose another for " + property +
                           (onPoints ? "." : ", or apply Point Data to Cell Data."));
  RequireComponents(values, property, components);
  return values;
}

arete_values SampleArray(vtkAlgorithm *filter, int index, vtkDataSet *input,
                         const arete::ImageOrSurface &given, const std::string &property,
                         int components, arete::Views &views) {
  if (!arete::HasChosenArray(filter, index))
    return {};
  const arete::ChosenArray chosen = arete::FindArray(filter, index, input, property);
  const arete_values values = views.Values(chosen.Array);
  RequireComponents(values, property, components);
  if (given.Image() && chosen.OnCells != given.OnCells())
    throw arete::UserError(
        property +
        " and Scalars must both be point arrays, or both cell arrays. Convert one of them.");
  return values;
}

// An image that was transformed or grouped keeps its scalars.
bool HasBackground(const std::vector<arete::Block> &blocks, double threshold) {
  for (const arete::Block &block : blocks)
    for (const int association : {vtkDataObject::POINT, vtkDataObject::CELL}) {
      vtkDataArray *values = block.Data->GetAttributes(association)->GetScalars();
      if (block.Data->GetExtentType() == VTK_3D_EXTENT && values &&
          values->GetRange()[0] < threshold && values->GetRange()[1] >= threshold)
        return true;
    }
  return false;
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

// The blocks are the first output's.
void vtkAreteElasticDeformation::Solve(arete::Run &run, const std::vector<arete::Block> &blocks,
                                       arete_solid solid) {
  arete::Views views;
  std::vector<arete_condition> conditions;
  for (const arete::Condition &record : arete::ReadConditions(run.Ranks, blocks))
    conditions.push_back(record.On(run.Ranks, blocks, views));
  solid.conditions = conditions.data();
  solid.condition_count = static_cast<int>(conditions.size());
  arete::Owned<arete_elasticity_result, arete_elasticity_result_free> result;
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

  arete::StripConditions(blocks, conditions.size());
  arete::Deform(result, this->DisplacementScale, blocks);
  vtkNew<vtkFieldData> fields;
  arete::AddSummary(result, solid.condition_count, fields);
  if (moves)
    arete::AddField(fields, "KineticEnergy", result.kinetic_energy);
  this->Report(result.convergence, fields, run.Output<vtkTable>(2));
  if (this->Solver == ARETE_BLOCK_MULTIGRID_BICGSTAB)
    arete::AddField(fields, "Iterations",
                    result.convergence.iterations - 0.5 * result.convergence.ended_half_way);
  for (int i = 0; i < fields->GetNumberOfArrays(); i++) {
    run.Output<vtkDataObject>(0)->GetFieldData()->AddArray(fields->GetArray(i));
    for (const arete::Block &block : blocks)
      block.Data->GetFieldData()->AddArray(fields->GetArray(i));
  }
  arete::KeepRowsOnFirst(run.Ranks, run.Output<vtkTable>(2));
  if (this->ComputeElements)
    arete::AdoptElements(result.elements, run.Output<vtkUnstructuredGrid>(1));
  for (int port = 0; moves && port < this->GetNumberOfOutputPorts(); port++)
    run.Output<vtkDataObject>(port)->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(),
                                                           options.frame * this->TimeStep);
}

void vtkAreteElasticDeformation::DeformVoxels(arete::Run &run,
                                              const std::vector<arete::Block> &blocks) {
  auto *input = vtkDataSet::SafeDownCast(blocks.empty() ? nullptr : blocks[0].Data);
  std::optional<arete::ImageOrSurface> given;
  arete::Views views;
  arete_solid solid{};
  if (input) {
    given.emplace(this, input, "ElasticDeformation");
    solid.image = given->Image();
    solid.fields_at_corners = given->OnCells();
    solid.surface = given->Surface();
    if (this->ModulusSource == ARETE_MODULUS_TABLE)
      solid.moduli = SampleArray(this, 3, input, *given, "MaterialArray", 1, views);
    else if (this->ModulusSource != ARETE_MODULUS_CONSTANT)
      solid.moduli = SampleArray(this, 1, input, *given, "ModulusArray", 1, views);
    solid.body_forces = SampleArray(this, 2, input, *given, "BodyForceArray", 3, views);
  }
  if (solid.fields_at_corners && vtkImageData::SafeDownCast(input)->GetDataDimension() < 3)
    throw arete::UserError("The cells of a flat image have no volume. Apply Cell Data to Point "
                           "Data to get one layer of elements.");
  arete_image piece = solid.image ? *solid.image : arete_image{};
  arete_brick brick{};
  if (run.Ranks.Several() && !solid.surface) {
    const arete::ImagePieces pieces(run.Ranks, vtkImageData::SafeDownCast(input));
    brick = pieces.Brick(pieces.Present(), run.Ranks.Any(solid.fields_at_corners));
    brick.own = brick.present;
    piece.brick = &brick;
    if (!input) {
      piece.grid = brick.whole;
      std::fill_n(piece.grid.size, 3, 0);
    }
    solid.image = &piece;
  }
  if (this->Threshold == 0 && this->ModulusSource == ARETE_MODULUS_CONSTANT) {
    const auto [least, greatest] = given ? given->Range() : std::array<double, 2>{};
    if (run.Ranks.All(least >= 0) && run.Ranks.Any(least < greatest))
      run.Warn(arete::ZeroTakesAll);
  }
  // ParaView offers it first if the image has no active scalars.
  if (solid.image && arete::IsSelectionName(arete::ChosenName(this, 0)))
    run.Warn("Scalars is the array that marks a condition's selection, so only the selection is "
             "solid. Choose the image's own array, and set Threshold.");
  this->Solve(run, blocks, solid);
}

// Every rank fills its part of the whole surface with voxels, and keeps its own cells in the end.
void vtkAreteElasticDeformation::DeformSurfacePieces(arete::Run &run,
                                                     const std::vector<arete::Block> &blocks) {
  auto *piece = vtkPolyData::SafeDownCast(blocks.empty() ? nullptr : blocks[0].Data);
  const std::vector<arete::Condition> conditions = arete::ReadConditions(run.Ranks, blocks);
  const auto whole = arete::GatherSurface(run.Ranks, piece, true);
  arete::WriteConditions({{whole}}, conditions);
  this->DeformVoxels(run, {{whole}});
  arete::KeepOwnCells(run.Ranks, whole);
  if (piece)
    piece->ShallowCopy(whole);
}

void vtkAreteElasticDeformation::DeformMesh(arete::Run &run,
                                            const std::vector<arete::Block> &blocks) {
  arete::Views views;
  const arete_mesh mesh = arete::MeshView(run.Ranks, views, blocks);
  arete_solid solid{};
  solid.mesh = &mesh;
  if (this->ModulusSource == ARETE_MODULUS_TABLE)
    solid.moduli = arete::HasChosenArray(this, 3)
                       ? MeshArray(run.Ranks, this, 3, blocks, "MaterialArray", 1, views)
                       : arete::BlockNumbers(views, blocks);
  else if (this->ModulusSource != ARETE_MODULUS_CONSTANT)
    solid.moduli = MeshArray(run.Ranks, this, 1, blocks, "ModulusArray", 1, views);
  solid.body_forces = MeshArray(run.Ranks, this, 2, blocks, "BodyForceArray", 3, views,
                                &solid.body_forces_at_points);
  const bool hasBackground = HasBackground(blocks, this->Threshold);
  this->Solve(run, blocks, solid);
  if (hasBackground)
    run.Warn("Threshold applies to one image only. This input is taken as a mesh, and all "
             "its cells are solid. To leave some out, apply the filter Threshold first.");
}

int vtkAreteElasticDeformation::RequestData(vtkInformation *request, vtkInformationVector **inputs,
                                            vtkInformationVector *outputs) {
  this->RequestingPort = std::max(request->Get(vtkExecutive::FROM_OUTPUT_PORT()), 0);
  return this->Superclass::RequestData(request, inputs, outputs);
}

void vtkAreteElasticDeformation::Execute(arete::Run &run) {
  const auto blocks = arete::CopyDataSets(run, "ElasticDeformation");
  if (arete::AreElements(run.Ranks, blocks))
    this->DeformMesh(run, blocks);
  else if (run.Ranks.Several() &&
           run.Ranks.Any(!blocks.empty() && blocks[0].Data->IsA("vtkPolyData")))
    this->DeformSurfacePieces(run, blocks);
  else
    this->DeformVoxels(run, blocks);
}
