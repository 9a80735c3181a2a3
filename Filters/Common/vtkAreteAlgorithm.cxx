#include "Common/vtkAreteAlgorithm.h"

#include "Common/Loops.h"
#include "Common/Outputs.h"
#include "Common/Run.h"

#include <vtkDataObjectTypes.h>
#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkMultiProcessController.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <chrono>
#include <cstring>
#include <set>
#include <sstream>

namespace {

// VTK passes on the times of the first input only, and would then miss a second one that moves.
void AnnounceTimesOfBoth(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  for (vtkInformationDoubleVectorKey *key : {Pipeline::TIME_STEPS(), Pipeline::TIME_RANGE()}) {
    std::set<double> both;
    for (const int port : {0, 1}) {
      vtkInformation *info = inputs[port]->GetInformationObject(0);
      both.insert(info->Get(key), info->Get(key) + info->Length(key));
    }
    if (both.empty())
      continue;
    const std::vector<double> times = key == Pipeline::TIME_RANGE()
                                          ? std::vector<double>{*both.begin(), *both.rbegin()}
                                          : std::vector<double>(both.begin(), both.end());
    for (int port = 0; port < outputs->GetNumberOfInformationObjects(); port++)
      outputs->GetInformationObject(port)->Set(key, times.data(), static_cast<int>(times.size()));
  }
}

// So that the pipeline does not run the filter again for the rest of a grid.
void ClaimWholeExtent(vtkInformation *port) {
  const int *whole = port->Get(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT());
  vtkDataObject *data = vtkDataObject::GetData(port);
  if (whole && data->GetExtentType() == VTK_3D_EXTENT)
    data->GetInformation()->Set(vtkDataObject::ALL_PIECES_EXTENT(), whole, 6);
}

void JoinRanks(arete::Run &run, int pieces) {
  vtkMultiProcessController *controller = vtkMultiProcessController::GetGlobalController();
  if (pieces > 1 && (!controller || controller->GetNumberOfProcesses() != pieces))
    throw arete::UserError(
        "The data is asked for piece by piece, and Arete needs one piece on each "
        "rank. Turn streaming off.");
  if (pieces > 1)
    run.Ranks.Join(controller);
  run.Execution.ranks = run.Ranks.ForKernels();
}

} // namespace

void vtkAreteAlgorithm::SetOutputTypes(const std::vector<const char *> &types) {
  this->OutputTypes = types;
  this->SetNumberOfOutputPorts(static_cast<int>(types.size()));
}

// Takes anything, so that wrong data gets our message, and blocks are never run one by one.
int vtkAreteAlgorithm::FillInputPortInformation(int port, vtkInformation *info) {
  info->Set(vtkAlgorithm::INPUT_REQUIRED_DATA_TYPE(), "vtkDataObject");
  if (port > 0)
    info->Set(vtkAlgorithm::INPUT_IS_OPTIONAL(), 1);
  return 1;
}

int vtkAreteAlgorithm::FillOutputPortInformation(int port, vtkInformation *info) {
  const char *type = this->OutputTypes[port];
  info->Set(vtkDataObject::DATA_TYPE_NAME(), type ? type : "vtkDataObject");
  return 1;
}

int vtkAreteAlgorithm::RequestDataObject(vtkInformation * /*request*/,
                                         vtkInformationVector **inputs,
                                         vtkInformationVector *outputs) {
  vtkDataObject *input = vtkDataObject::GetData(inputs[0]);
  for (int port = 0; input && port < this->GetNumberOfOutputPorts(); port++) {
    const char *type =
        this->OutputTypes[port] ? this->OutputTypes[port] : this->OutputTypeFor(input);
    vtkDataObject *output = vtkDataObject::GetData(outputs, port);
    if (output && std::strcmp(output->GetClassName(), type) == 0)
      continue;
    auto created = vtk::TakeSmartPointer(std::strcmp(type, input->GetClassName()) == 0
                                             ? input->NewInstance()
                                             : vtkDataObjectTypes::NewDataObject(type));
    outputs->GetInformationObject(port)->Set(vtkDataObject::DATA_OBJECT(), created);
  }
  return input != nullptr;
}

bool vtkAreteAlgorithm::MakesImage(int port) const {
  return this->OutputTypes[port] && std::strcmp(this->OutputTypes[port], "vtkImageData") == 0;
}

int vtkAreteAlgorithm::RequestInformation(vtkInformation * /*request*/,
                                          vtkInformationVector **inputs,
                                          vtkInformationVector *outputs) {
  if (this->GetNumberOfInputPorts() > 1 && inputs[1]->GetInformationObject(0))
    AnnounceTimesOfBoth(inputs, outputs);
  return 1;
}

// The result depends on the whole input, whatever part of it is asked for downstream.
int vtkAreteAlgorithm::RequestUpdateExtent(vtkInformation * /*request*/,
                                           vtkInformationVector **inputs,
                                           vtkInformationVector * /*outputs*/) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  for (int port = 0; port < this->GetNumberOfInputPorts(); port++) {
    vtkInformation *info = inputs[port]->GetInformationObject(0);
    if (info && info->Has(Pipeline::WHOLE_EXTENT()))
      info->Set(Pipeline::UPDATE_EXTENT(), info->Get(Pipeline::WHOLE_EXTENT()), 6);
  }
  return 1;
}

bool vtkAreteAlgorithm::OnProgress(void *self, double fraction) {
  auto *filter = static_cast<vtkAreteAlgorithm *>(self);
  // Also while it stands still, since observers ask for an abort.
  const auto now = std::chrono::steady_clock::now();
  if (fraction >= filter->GetProgress() + 0.005 ||
      now - filter->LastProgress > std::chrono::milliseconds(200)) {
    filter->LastProgress = now;
    filter->UpdateProgress(std::max(fraction, filter->GetProgress()));
  }
  return !filter->CheckAbort();
}

void vtkAreteAlgorithm::ExecuteAndReport(arete::Run &run) {
  const auto start = std::chrono::steady_clock::now();
  this->Execute(run);
  std::set<std::string> told;
  for (const std::string &ofRank : run.Ranks.Gather(run.Warnings + run.Status.warnings)) {
    std::istringstream warnings(ofRank);
    for (std::string line; run.Ranks.Rank() == 0 && std::getline(warnings, line);)
      if (told.insert(line).second)
        vtkWarningMacro(<< line);
  }
  const std::string name = run.Ranks.FromFirst(run.Status.backend ? run.Status.backend : "");
  if (name.empty())
    return;
  vtkFieldData *fields = run.Output<vtkDataObject>(0)->GetFieldData();
  arete::AddText(fields, "Backend", name);
  arete::AddField(fields, "Threads", run.Status.threads);
  arete::AddField(fields, "PeakBytes", run.Ranks.Most(run.Status.peak_bytes));
  arete::AddField(fields, "Seconds",
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

arete_status vtkAreteAlgorithm::Try(vtkInformationVector **inputs, int pieces, arete::Run &run,
                                    const std::function<void(arete::Run &)> &work) {
  run.Input = vtkDataObject::GetData(inputs[0]);
  run.Other = this->GetNumberOfInputPorts() > 1 ? vtkDataObject::GetData(inputs[1]) : nullptr;
  run.Execution.backend = static_cast<arete_backend>(this->Backend);
  run.Execution.threads = this->Threads;
  const arete::LoopSettings loops(run.Execution);
  arete_status status{};
  std::string message;
  try {
    JoinRanks(run, pieces);
    work(run);
    run.Ranks.Agree();
    return status;
  } catch (const arete::SharedFailure &failure) {
    return failure.Status;
  } catch (const arete::Stopped &) {
    status.code = ARETE_STOPPED;
  } catch (const std::bad_alloc &) {
    status.code = ARETE_TOO_LARGE;
    message = "Out of memory. Use a smaller input, or free some memory.";
  } catch (const std::exception &error) {
    status.code = ARETE_BAD_INPUT;
    message = error.what();
  }
  message.copy(status.error, sizeof status.error - 1);
  run.Error = message;
  if (run.Ranks.Several())
    arete_agree(run.Ranks.ForKernels(), &status);
  return status;
}

void vtkAreteAlgorithm::TryQuietly(vtkInformationVector **inputs, int pieces,
                                   const std::function<void(arete::Run &)> &work) {
  arete::Run run;
  this->Try(inputs, pieces, run, work);
}

// Returns 1 after an error too, or the executive would add a second message.
int vtkAreteAlgorithm::RequestData(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                   vtkInformationVector *outputs) {
  arete::Run run;
  run.Outputs = outputs;
  run.Execution.progress = OnProgress;
  run.Execution.user = this;
  const int pieces = inputs[0]->GetInformationObject(0)->Get(
      vtkStreamingDemandDrivenPipeline::UPDATE_NUMBER_OF_PIECES());
  this->LastProgress = std::chrono::steady_clock::now();
  // VTK lets an image keep the scalars of the last run.
  for (int port = 0; port < this->GetNumberOfOutputPorts(); port++)
    if (vtkDataSetAttributes *stale =
            run.Output<vtkDataObject>(port)->GetAttributes(vtkDataObject::POINT))
      stale->Initialize();
  const arete_status status = this->Try(inputs, pieces, run, [this](arete::Run &own) {
    if (this->CheckAbort())
      throw arete::Stopped();
    if (this->TakeIn(own))
      this->ExecuteAndReport(own);
    this->AnnounceResults(own);
  });
  if (status.code == ARETE_STOPPED)
    this->SetAbortOutput(true);
  else if (status.code != ARETE_OK && run.Ranks.Rank() == 0)
    vtkErrorMacro(<< (status.shared ? status.error : run.Error));
  for (int port = 0; port < this->GetNumberOfOutputPorts(); port++) {
    if (status.code != ARETE_OK)
      run.Output<vtkDataObject>(port)->Initialize();
    if (status.code != ARETE_OK || run.Ranks.Several())
      ClaimWholeExtent(outputs->GetInformationObject(port));
  }
  return 1;
}
