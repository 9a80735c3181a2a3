#include "Elasticity/vtkAreteElasticDeformation.h"

#include "Elasticity/Deformations.h"
#include "Elasticity/LoadHistory.h"
#include "Elasticity/Materials.h"
#include "Elasticity/Scaling.h"
#include "Elasticity/Solids.h"
#include "Intake/Pieces.h"

#include <vtkAlgorithmOutput.h>
#include <vtkInformation.h>
#include <vtkMath.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkTable.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <sstream>

vtkStandardNewMacro(vtkAreteElasticDeformation);

namespace {

using Pipeline = vtkStreamingDemandDrivenPipeline;
constexpr int MostTimeSteps = 1000000, FramesOfPeriod = 24;

// With its conditions, which `conditions` holds.
std::unique_ptr<arete::Solid> TakeLoadedSolid(arete::Run &run,
                                              const std::vector<arete::Block> &blocks,
                                              const std::vector<arete::Condition> &records,
                                              arete::SolidOptions options,
                                              std::vector<arete_condition> &conditions) {
  for (const arete::Condition &record : records)
    options.Scan.OtherArrays.insert(options.Scan.OtherArrays.end(),
                                    {record.RegionArray, record.ValueArray});
  auto solid = arete::TakeSolid(run, blocks, options);
  conditions.resize(records.size());
  for (size_t i = 0; i < records.size(); i++)
    conditions[i] = records[i].With(
        [&](const std::string &name, bool marks) { return solid->OnPoints(name, marks); });
  solid->View.conditions = conditions.data();
  solid->View.condition_count = static_cast<int>(conditions.size());
  return solid;
}

} // namespace

vtkAreteElasticDeformation::vtkAreteElasticDeformation()
    : vtkAreteElasticSolver(arete_elasticity_defaults().solver.tolerance),
      ThresholdOfImagesOnly(ARETE_AUTOMATIC) {
  this->SetOutputTypes({nullptr, "vtkUnstructuredGrid", "vtkTable"});
}

vtkAreteElasticDeformation::~vtkAreteElasticDeformation() {
  arete_solid_model_free(&this->SolidModel);
}

void vtkAreteElasticDeformation::AddThermalExpansion(double expansion) {
  this->ThermalExpansions.push_back(expansion);
  this->Modified();
}

void vtkAreteElasticDeformation::ClearThermalExpansions() {
  this->ThermalExpansions.clear();
  this->Modified();
}

// A vibration's time counts periods, since the times must be known before its frequency is.
vtkAreteElasticDeformation::Frames vtkAreteElasticDeformation::OwnFrames() const {
  if (this->Analysis == ARETE_MODAL)
    return {FramesOfPeriod - 1, 1.0 / FramesOfPeriod};
  const bool moves = this->Analysis == ARETE_DYNAMIC && this->NumberOfTimeSteps >= 1 &&
                     this->NumberOfTimeSteps <= MostTimeSteps && this->TimeStep > 0 &&
                     std::isfinite(this->TimeStep * this->NumberOfTimeSteps);
  return {moves ? this->NumberOfTimeSteps : 0, this->TimeStep};
}

// A scale for each frame would hide a motion, and a mode has its scale already.
bool vtkAreteElasticDeformation::Exaggerates() const {
  return this->ExaggerateDisplacement && this->Analysis == ARETE_STATIC;
}

int vtkAreteElasticDeformation::RequestInformation(vtkInformation *request,
                                                   vtkInformationVector **inputs,
                                                   vtkInformationVector *outputs) {
  std::vector<double> times;
  const Frames frames = this->OwnFrames();
  for (int frame = 0; frames.Last > 0 && frame <= frames.Last; frame++)
    times.push_back(frame * frames.Step);
  for (int port = 0; !times.empty() && port < this->GetNumberOfOutputPorts(); port++) {
    vtkInformation *info = outputs->GetInformationObject(port);
    const double range[2] = {0, times.back()};
    info->Set(Pipeline::TIME_STEPS(), times.data(), static_cast<int>(times.size()));
    info->Set(Pipeline::TIME_RANGE(), range, 2);
  }
  return this->Superclass::RequestInformation(request, inputs, outputs);
}

// The solid of a motion is that of the input's first time step.
int vtkAreteElasticDeformation::RequestUpdateExtent(vtkInformation *request,
                                                    vtkInformationVector **inputs,
                                                    vtkInformationVector *outputs) {
  vtkInformation *info = inputs[0]->GetInformationObject(0);
  if (this->Analysis == ARETE_DYNAMIC || this->Analysis == ARETE_MODAL) {
    const std::vector<double> first = arete::TimesOfLoads(info, 0, -1);
    info->Set(Pipeline::UPDATE_TIME_STEP(), first.empty() ? 0 : first[0]);
  }
  return this->Superclass::RequestUpdateExtent(request, inputs, outputs);
}

// The nearest one, for the port that asked.
int vtkAreteElasticDeformation::RequestedFrame(const arete::Run &run) const {
  vtkInformation *info = run.Outputs->GetInformationObject(this->RequestingPort);
  const Frames frames = this->OwnFrames();
  const double steps = info->Has(Pipeline::UPDATE_TIME_STEP()) && frames.Last > 0
                           ? info->Get(Pipeline::UPDATE_TIME_STEP()) / frames.Step
                           : 0;
  return steps > 0 ? static_cast<int>(std::min<double>(std::round(steps), frames.Last)) : 0;
}

arete_elasticity_options vtkAreteElasticDeformation::Options() const {
  arete_elasticity_options options = arete_elasticity_defaults();
  this->ApplyTo(options.solver);
  options.density = this->Density;
  options.thermal_expansions = this->ThermalExpansions.data();
  options.expansion_count = static_cast<int>(this->ThermalExpansions.size());
  options.temperature_change = this->TemperatureChange;
  options.mode_count = this->NumberOfModes;
  options.mode = this->Mode;
  this->ApplyMaterial(options);
  std::copy_n(this->Gravity, 3, options.gravity);
  options.resolution = this->Resolution;
  options.error_tolerance = this->ErrorTolerance;
  options.refinements = this->Refinements;
  options.element_order = static_cast<arete_element_order>(this->ElementOrder);
  options.plane_model = static_cast<arete_plane_model>(this->PlaneModel);
  options.displacement_scale = this->Exaggerates() ? 0 : this->DisplacementScale;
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

arete::SolidOptions vtkAreteElasticDeformation::OptionsOfSolid(arete::Run &run) const {
  const bool isSet =
      this->Threshold != ARETE_AUTOMATIC && this->Threshold != this->ThresholdOfImagesOnly;
  // ParaView's menu offers the array that marks a selection, too.
  const arete::ArrayChoice scalars =
      arete::IsSelectionName(run.Arrays[0].Name) ? arete::ArrayChoice{} : run.Arrays[0];
  return {{scalars, this->Threshold, isSet, {run.Arrays[2].Name, run.Arrays[4].Name}},
          static_cast<arete_modulus_source>(this->ModulusSource),
          run.Arrays[1],
          run.Arrays[3],
          run.Arrays[2],
          this->Refinements > 0 || this->ElementOrder == ARETE_ORDER_QUADRATIC,
          run.Arrays[4]};
}

// Leaves the run's input to be taken in. No rank may fail while the others are in a filter
// upstream.
void vtkAreteElasticDeformation::UpdateInput(arete::Run &run, double time) {
  run.Ranks.Agree();
  this->GetInputInformation()->Set(Pipeline::UPDATE_TIME_STEP(), time);
  int port = 0;
  this->GetInputAlgorithm(0, 0, port)->GetExecutive()->Update(port);
  if (this->CheckAbort())
    throw arete::Stopped();
  run.Input = this->GetInputDataObject(0, 0);
}

// The options count, since they decide what kind of solid the arrays are laid out for.
std::string vtkAreteElasticDeformation::SourceOfLoads(arete::Run &run,
                                                      const std::vector<double> &times) {
  const arete::SolidOptions options = this->OptionsOfSolid(run);
  vtkInformation *input = this->GetInputInformation();
  std::string source;
  arete::Append(source, Pipeline::SafeDownCast(this->GetInputExecutive())->GetPipelineMTime());
  arete::Append(source, this->GetInputConnection(0, 0)->GetMTime());
  for (const double time : times)
    arete::Append(source, time);
  for (const int number :
       {run.Ranks.Rank(), run.Ranks.Count(), input->Get(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS()),
        this->ModulusSource, int{options.NeedsMesh}, int{options.Scan.IsThresholdSet}})
    arete::Append(source, number);
  for (const int index : {0, 1, 2, 3})
    source += run.Arrays[index].Name + (run.Arrays[index].OnCells ? '\1' : '\0');
  return source;
}

void vtkAreteElasticDeformation::ReadStep(const arete::Run &run, double time,
                                          const std::vector<arete::Condition> &records,
                                          arete::LoadHistory &history) {
  arete::Run step;
  step.Ranks = run.Ranks;
  step.Execution = run.Execution;
  step.Execution.progress = nullptr;
  this->UpdateInput(step, time);
  try {
    if (!this->Superclass::TakeIn(step))
      throw arete::UserError("The input is empty, and has no loads to follow. Correct it, or leave "
                             "that step out with Extract Time Steps.");
    const auto blocks = arete::DataSetsOf(step.Ranks, step.Input, "ElasticDeformation");
    std::vector<arete_condition> conditions;
    history.Add(
        time, TakeLoadedSolid(step, blocks, records, this->OptionsOfSolid(step), conditions)->View);
  } catch (const arete::UserError &error) {
    std::ostringstream text;
    text << error.what() << " This is at time " << time << ".";
    throw arete::UserError(text.str());
  }
}

// The conditions are those of the first time, at which the input is before and afterwards.
void vtkAreteElasticDeformation::ReadLoads(arete::Run &run, const std::vector<double> &times) {
  auto history = std::make_unique<arete::LoadHistory>();
  const std::vector<arete::Condition> records = arete::ReadConditions(
      run.Ranks, arete::DataSetsOf(run.Ranks, run.Input, "ElasticDeformation"));
  if (run.Arrays[2].IsSet() || std::any_of(records.begin(), records.end(), [](const auto &record) {
        return !record.ValueArray.empty();
      })) {
    for (const double time : times)
      this->ReadStep(run, time, records, *history);
    history->Finish(run.Ranks);
    this->UpdateInput(run, times[0]);
    run.Warnings.clear();
    this->Superclass::TakeIn(run);
  }
  history->Source = this->SourceOfLoads(run, times);
  this->History = std::move(history);
  this->HistoryVersion++;
}

bool vtkAreteElasticDeformation::TakeIn(arete::Run &run) {
  if (!this->Superclass::TakeIn(run))
    return false;
  const std::vector<double> times =
      this->Analysis == ARETE_DYNAMIC && this->OwnFrames().Last > 0
          ? arete::TimesOfLoads(this->GetInputInformation(), this->TimeStep,
                                this->NumberOfTimeSteps)
          : std::vector<double>{};
  if (times.size() > 1 && run.Arrays[4].IsSet())
    throw arete::UserError("A motion cannot follow a TemperatureArray through the input's times. "
                           "Keep one with Extract Time Steps, or set Analysis to Static.");
  if (times.size() < 2) {
    this->History.reset();
  } else if (run.Ranks.Any(!this->History ||
                           this->History->Source != this->SourceOfLoads(run, times))) {
    this->History.reset();
    this->ReadLoads(run, times);
  }
  return true;
}

// Returns the scale for the output's points.
double vtkAreteElasticDeformation::ScaleResult(arete::Run &run, arete_elasticity_result &result,
                                               vtkFieldData *fields) const {
  const bool isLinear = this->Model == ARETE_LINEAR,
             lacksModulus = isLinear && this->Analysis == ARETE_STATIC && !this->HasPreset() &&
                            this->ModulusSource == ARETE_MODULUS_CONSTANT &&
                            this->YoungsModulus == 1;
  double applied = this->DisplacementScale, drawn = applied;
  if (this->Exaggerates() || lacksModulus) {
    const arete::Bend bend(run.Ranks, result);
    // A large rotation is distorted by any scale but 1.
    if (this->Exaggerates()) {
      drawn = applied = isLinear ? bend.VisibleScale() : std::max(bend.VisibleScale(), 1.0);
      arete::MovePoints(applied, result);
    }
    if (lacksModulus && arete::IsBeyondLinear(run, bend)) {
      const double shrinking = applied == 1 ? std::min(bend.VisibleScale(), 1.0) : 1;
      drawn *= shrinking;
      arete::WarnOfModulus(run, bend, shrinking);
    }
  }
  arete::AddField(fields, arete::AppliedScaleName, applied);
  arete::AddField(fields, arete::DrawnScaleName, drawn);
  return applied;
}

void vtkAreteElasticDeformation::Summarize(arete::Run &run, arete_elasticity_result &result,
                                           int conditions, vtkFieldData *fields) {
  arete::AddSummary(result, conditions, fields);
  arete::AddField(fields, "ReusedSetUp", static_cast<int>(result.reused_set_up));
  if (this->Analysis == ARETE_DYNAMIC)
    arete::AddField(fields, "KineticEnergy", result.kinetic_energy);
  if (const int count = result.mode_count; count > 0)
    fields->AddArray(arete::Adopt(
        result.mode_values, this->Analysis == ARETE_MODAL ? "Frequencies" : "LoadFactors", count));
  this->Report(result.convergence, fields, run.Output<vtkTable>(2));
  if (this->Solver == ARETE_BLOCK_MULTIGRID_BICGSTAB)
    arete::AddField(fields, "Iterations",
                    result.convergence.iterations - 0.5 * result.convergence.ended_half_way);
  arete::KeepRowsOnFirst(run.Ranks, run.Output<vtkTable>(2));
}

int vtkAreteElasticDeformation::RequestData(vtkInformation *request, vtkInformationVector **inputs,
                                            vtkInformationVector *outputs) {
  this->RequestingPort = std::max(request->Get(vtkExecutive::FROM_OUTPUT_PORT()), 0);
  return this->Superclass::RequestData(request, inputs, outputs);
}

void vtkAreteElasticDeformation::Execute(arete::Run &run) {
  const Frames frames = this->OwnFrames();
  if (this->Analysis == ARETE_DYNAMIC &&
      (this->NumberOfTimeSteps < 1 || this->NumberOfTimeSteps > MostTimeSteps))
    throw arete::UserError("NumberOfTimeSteps is " + std::to_string(this->NumberOfTimeSteps) +
                           ". Use 1 to " + std::to_string(MostTimeSteps) + ".");
  arete::CheckYieldStrength(this->YieldStrength);
  std::vector<arete::Block> blocks = arete::CopyDataSets(run, "ElasticDeformation");
  const std::vector<arete::Condition> records = arete::ReadConditions(run.Ranks, blocks);
  std::vector<arete_condition> conditions;
  const auto solid = TakeLoadedSolid(run, blocks, records, this->OptionsOfSolid(run), conditions);

  arete_elasticity_options options = this->Options();
  options.execution = run.Execution;
  options.threshold = solid->Threshold;
  options.frame = this->RequestedFrame(run);
  if (this->Analysis == ARETE_MODAL)
    options.amplitude = std::cos(2 * vtkMath::Pi() * options.frame * frames.Step);
  if (this->History)
    options.history = this->History->View(this->HistoryVersion);
  options.solid_model = &this->SolidModel;
  arete::Owned<arete_elasticity_result, arete_elasticity_result_free> result;
  arete_deform(&solid->View, &options, &result, &run.Status);
  arete::Check(run.Status);

  for (int port = 0; port < this->GetNumberOfOutputPorts(); port++) {
    arete::StripConditions(run.Output<vtkDataObject>(port), conditions.size());
    if (frames.Last > 0)
      run.Output<vtkDataObject>(port)->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(),
                                                             options.frame * frames.Step);
  }
  vtkNew<vtkFieldData> fields;
  solid->Deform(result, this->ScaleResult(run, result, fields));
  if (this->ComputeElements)
    arete::AdoptElements(result.elements, run.Output<vtkUnstructuredGrid>(1));
  this->Summarize(run, result, solid->View.condition_count, fields);
  if (this->HasPreset())
    arete::ReportPreset(options, fields);
  // The stress of a mode has no true size.
  if (this->YieldStrength > 0 && result.mode_count == 0) {
    for (const int port : {0, 1})
      arete::AddSafetyFactors(this->YieldStrength, run.Output<vtkDataObject>(port));
    arete::AddField(fields, "MinimumSafetyFactor",
                    arete::SafetyFactor(this->YieldStrength, result.maximum_von_mises));
  }
  blocks.push_back({run.Output<vtkDataObject>(0)});
  for (const arete::Block &block : blocks) {
    for (int i = 0; i < fields->GetNumberOfArrays(); i++)
      block.Data->GetFieldData()->AddArray(fields->GetArray(i));
    arete::ReportThreshold(solid->Scalars, result.threshold, block.Data->GetFieldData());
  }
}
