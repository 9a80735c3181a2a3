#include "vtkAreteAlgorithm.h"

#include "Adapters/Inputs.h"
#include "Adapters/Outputs.h"
#include "Adapters/Run.h"

#include <vtkDataObjectTypes.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkMultiProcessController.h>
#include <vtkNew.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>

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
    const char *type = this->OutputTypes[port] ? this->OutputTypes[port] : input->GetClassName();
    vtkDataObject *output = vtkDataObject::GetData(outputs, port);
    if (output && std::strcmp(output->GetClassName(), type) == 0)
      continue;
    auto created = vtk::TakeSmartPointer(
        this->OutputTypes[port] ? vtkDataObjectTypes::NewDataObject(type) : input->NewInstance());
    outputs->GetInformationObject(port)->Set(vtkDataObject::DATA_OBJECT(), created);
  }
  return input != nullptr;
}

// An image port that holds less than it announced makes the pipeline run the filter again.
void vtkAreteAlgorithm::AnnounceImageExtents(vtkInformationVector *outputs, bool empty) const {
  const int nothing[6] = {0, -1, 0, -1, 0, -1};
  for (size_t port = 0; port < this->OutputTypes.size(); port++) {
    vtkInformation *info = outputs->GetInformationObject(static_cast<int>(port));
    vtkImageData *image = vtkImageData::GetData(info);
    if (this->OutputTypes[port] && image)
      info->Set(vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT(),
                empty ? nothing : image->GetExtent(), 6);
  }
}

int vtkAreteAlgorithm::RequestInformation(vtkInformation * /*request*/,
                                          vtkInformationVector **inputs,
                                          vtkInformationVector *outputs) {
  if (!this->CopiesInputGrid() || !vtkImageData::GetData(inputs[0]))
    this->AnnounceImageExtents(outputs, true);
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
  if (fraction >= filter->GetProgress() + 0.005)
    filter->UpdateProgress(fraction);
  return !filter->GetAbortExecute();
}

void vtkAreteAlgorithm::ExecuteAndReport(arete::Run &run) {
  const auto start = std::chrono::steady_clock::now();
  this->Execute(run);
  std::istringstream warnings(run.Status.warnings);
  for (std::string line; std::getline(warnings, line);)
    vtkWarningMacro(<< line);
  if (!run.Status.backend)
    return;
  vtkFieldData *fields = run.Output<vtkDataObject>(0)->GetFieldData();
  vtkNew<vtkStringArray> backend;
  backend->SetName("Backend");
  backend->InsertNextValue(run.Status.backend);
  fields->AddArray(backend);
  arete::AddField(fields, "Threads", run.Status.threads);
  arete::AddField(fields, "Seconds",
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

bool vtkAreteAlgorithm::TryToExecute(arete::Run &run, int pieces) {
  try {
    vtkMultiProcessController *ranks = vtkMultiProcessController::GetGlobalController();
    if (pieces > 1 && ranks && ranks->GetLocalProcessId() > 0)
      throw arete::Stopped();
    if (pieces > 1)
      throw arete::UserError("The data is split into pieces, and this version of Arete needs it "
                             "whole. Run ParaView on one rank.");
    if (!arete::IsEmpty(run.Input))
      this->ExecuteAndReport(run);
    return true;
  } catch (const arete::Stopped &) {
    vtkDebugMacro("Stopped.");
  } catch (const std::bad_alloc &) {
    vtkErrorMacro("Out of memory. Use a smaller input, or free some memory.");
  } catch (const std::exception &error) {
    vtkErrorMacro(<< error.what());
  }
  return false;
}

// Returns 1 after an error too, or the executive would add a second message.
int vtkAreteAlgorithm::RequestData(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                   vtkInformationVector *outputs) {
  arete::Run run;
  run.Input = vtkDataObject::GetData(inputs[0]);
  run.Other = this->GetNumberOfInputPorts() > 1 ? vtkDataObject::GetData(inputs[1]) : nullptr;
  run.Outputs = outputs;
  run.Execution = {static_cast<arete_backend>(this->Backend), this->Threads, OnProgress, this};
  const int pieces = inputs[0]->GetInformationObject(0)->Get(
      vtkStreamingDemandDrivenPipeline::UPDATE_NUMBER_OF_PIECES());
  if (!this->TryToExecute(run, pieces))
    for (int port = 0; port < this->GetNumberOfOutputPorts(); port++)
      run.Output<vtkDataObject>(port)->Initialize();
  this->AnnounceImageExtents(outputs, false);
  return 1;
}
