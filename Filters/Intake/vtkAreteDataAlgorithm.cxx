#include "Intake/vtkAreteDataAlgorithm.h"

#include "Intake/Arrays.h"
#include "Intake/ImagePieces.h"
#include "Intake/Levels.h"
#include "Intake/Pieces.h"
#include "Intake/Repeats.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkHyperTreeGridToUnstructuredGrid.h>
#include <vtkInformation.h>
#include <vtkInformationExecutivePortVectorKey.h>
#include <vtkMatrix3x3.h>
#include <vtkMultiProcessController.h>
#include <vtkNew.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkUnstructuredGrid.h>

namespace {

using Pipeline = vtkStreamingDemandDrivenPipeline;

vtkSmartPointer<vtkDataObject> TidyLeaf(vtkSmartPointer<vtkDataObject> leaf) {
  if (leaf->IsA("vtkHyperTreeGrid")) {
    arete::RequireMemory(400 * static_cast<double>(leaf->GetNumberOfElements(vtkDataObject::CELL)));
    vtkNew<vtkHyperTreeGridToUnstructuredGrid> convert;
    convert->SetInputData(leaf);
    convert->Update();
    leaf = convert->GetOutputDataObject(0);
  }
  arete::NameArrays(leaf);
  return leaf;
}

vtkSmartPointer<vtkDataObject> TidyCopy(vtkDataObject *input) {
  if (!input || input->IsA("vtkSelection"))
    return input;
  auto copy = vtk::TakeSmartPointer(input->NewInstance());
  arete::CopyBlocks(input, copy);
  auto *composite = vtkCompositeDataSet::SafeDownCast(copy);
  if (!composite)
    return TidyLeaf(copy);
  auto leaf = vtk::TakeSmartPointer(composite->NewIterator());
  for (leaf->InitTraversal(); !leaf->IsDoneWithTraversal(); leaf->GoToNextItem()) {
    // AMR data would append the block, and not replace it.
    if (const auto tidy = TidyLeaf(leaf->GetCurrentDataObject());
        tidy != leaf->GetCurrentDataObject())
      composite->SetDataSet(leaf, tidy);
  }
  return copy;
}

// The filters downstream have already asked for the extent that was announced.
void CorrectExtent(vtkInformation *port, const arete::Extent &announced, const arete::Extent &whole,
                   bool alone) {
  arete::Extent own = arete::NoExtent;
  port->Get(Pipeline::WHOLE_EXTENT(), own.data());
  if (own != announced || !port->Has(Pipeline::WHOLE_EXTENT()))
    return;
  port->Set(Pipeline::WHOLE_EXTENT(), whole.data(), 6);
  if (!alone)
    return;
  port->Set(Pipeline::UPDATE_EXTENT(), whole.data(), 6);
  for (int i = 0; i < vtkExecutive::CONSUMERS()->Length(port); i++) {
    vtkInformationVector *next =
        vtkExecutive::CONSUMERS()->GetExecutives(port)[i]->GetOutputInformation();
    for (int k = 0; k < next->GetNumberOfInformationObjects(); k++)
      if (vtkImageData::GetData(next, k))
        CorrectExtent(next->GetInformationObject(k), announced, whole, alone);
  }
}

} // namespace

void vtkAreteDataAlgorithm::SetInputArrayToProcess(int index, int /*port*/, int /*connection*/,
                                                   int association, const char *name) {
  const std::pair<std::string, int> chosen{name ? name : "", association};
  if (std::exchange(this->ChosenArrays[index], chosen) != chosen)
    this->Modified();
}

const char *vtkAreteDataAlgorithm::OutputTypeFor(vtkDataObject *input) const {
  return input->IsA("vtkHyperTreeGrid") ? "vtkUnstructuredGrid" : input->GetClassName();
}

bool vtkAreteDataAlgorithm::TakeIn(arete::Run &run) {
  run.Input = TidyCopy(run.Input);
  arete::FlagRefinedCells(run.Ranks, run.Input);
  if (const auto input = arete::WithoutRepeats(run.Ranks, run.Input);
      !this->TakesRepeatedImages() || !input->IsA("vtkImageData"))
    run.Input = input;
  arete::FlagRepeatedCells(run, run.Input);
  if (run.Other && !run.Other->IsA("vtkSelection")) {
    run.Other = TidyCopy(run.Other);
    arete::FlagRefinedCells(run.Ranks, run.Other);
    run.Other = arete::WithoutRepeats(run.Ranks, run.Other);
    arete::FlagRepeatedCells(run, run.Other);
  }
  std::vector<arete::Block> blocks = arete::BlocksOf(run.Input);
  for (const arete::Block &block : arete::BlocksOf(run.Other))
    blocks.push_back(block);
  for (const auto &[index, chosen] : this->ChosenArrays) {
    run.Arrays[index] = {chosen.first, chosen.second == vtkDataObject::FIELD_ASSOCIATION_CELLS};
    arete::Provide(run.Ranks, blocks, run.Arrays[index]);
  }
  return run.Ranks.Any(!arete::IsEmpty(run.Input));
}

vtkSmartPointer<vtkImageData> vtkAreteDataAlgorithm::FindGrid(arete::Run & /*run*/) {
  return nullptr;
}

// The grid depends on the data, and readers of an image need its extent before it exists.
void vtkAreteDataAlgorithm::ForeseeGrid(vtkInformationVector **inputs,
                                        vtkInformationVector *outputs) {
  vtkMultiProcessController *controller = vtkMultiProcessController::GetGlobalController();
  const int pieces = controller ? controller->GetNumberOfProcesses() : 1;
  vtkInformation *given = inputs[0]->GetInformationObject(0);
  vtkNew<vtkInformation> request;
  request->Set(Pipeline::UPDATE_PIECE_NUMBER(), pieces > 1 ? controller->GetLocalProcessId() : 0);
  request->Set(Pipeline::UPDATE_NUMBER_OF_PIECES(), pieces);
  vtkNew<vtkInformationVector> requests;
  int port = 0;
  vtkAlgorithm *upstream = this->GetInputAlgorithm(0, 0, port);
  requests->SetInformationObject(port, request);
  if (given->Has(Pipeline::WHOLE_EXTENT()))
    request->Set(Pipeline::UPDATE_EXTENT(), given->Get(Pipeline::WHOLE_EXTENT()), 6);
  upstream->Update(port, requests);
  this->TryQuietly(inputs, pieces, [&](arete::Run &run) {
    if (!this->TakeIn(run))
      return;
    const arete::ImagePieces parts(run.Ranks, this->FindGrid(run));
    vtkInformation *info = outputs->GetInformationObject(1);
    info->Set(Pipeline::WHOLE_EXTENT(), arete::ExtentOf(parts.Whole()).data(), 6);
    info->Set(vtkDataObject::ORIGIN(), parts.Whole()->GetOrigin(), 3);
    info->Set(vtkDataObject::SPACING(), parts.Whole()->GetSpacing(), 3);
    info->Set(vtkDataObject::DIRECTION(), parts.Whole()->GetDirectionMatrix()->GetData(), 9);
  });
}

// An image port that holds less than it announced makes the pipeline run the filter again.
int vtkAreteDataAlgorithm::RequestInformation(vtkInformation *request,
                                              vtkInformationVector **inputs,
                                              vtkInformationVector *outputs) {
  const bool copiesGrid = this->OutputsItsGrid() && vtkImageData::GetData(inputs[0]);
  for (int port = 0; !copiesGrid && port < this->GetNumberOfOutputPorts(); port++)
    if (this->MakesImage(port))
      outputs->GetInformationObject(port)->Set(Pipeline::WHOLE_EXTENT(), arete::NoExtent.data(), 6);
  if (this->OutputsItsGrid() && !copiesGrid)
    this->ForeseeGrid(inputs, outputs);
  return this->Superclass::RequestInformation(request, inputs, outputs);
}

// All ranks must agree on the extents. They differ from those foreseen if they change over time.
void vtkAreteDataAlgorithm::AnnounceResults(const arete::Run &run) {
  for (int port = 0; port < this->GetNumberOfOutputPorts(); port++) {
    if (!this->MakesImage(port))
      continue;
    vtkInformation *info = run.Outputs->GetInformationObject(port);
    const arete::Extent whole =
        arete::JoinedExtent(run.Ranks, arete::ExtentOf(vtkImageData::GetData(info)));
    arete::Extent announced = arete::NoExtent;
    info->Get(Pipeline::WHOLE_EXTENT(), announced.data());
    if (announced != whole)
      CorrectExtent(info, announced, whole, !run.Ranks.Several());
  }
}
