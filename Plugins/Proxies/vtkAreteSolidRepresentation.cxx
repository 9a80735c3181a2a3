#include "vtkAreteSolidRepresentation.h"

#include "Drawing/vtkAreteSolidDrawing.h"

#include <vtkActor.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkMatrix4x4.h>
#include <vtkObjectFactory.h>
#include <vtkPVLODActor.h>
#include <vtkPVRenderView.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkTrivialProducer.h>

vtkStandardNewMacro(vtkAreteSolidRepresentation);

namespace {
constexpr int MarksPort = 1;
}

vtkAreteSolidRepresentation::vtkAreteSolidRepresentation()
    : Marks(vtkSmartPointer<vtkPolyData>::New()) {
  this->MarksMapper->SetInputData(this->Marks);
  this->MarksActor->SetMapper(this->MarksMapper);
  this->MarksActor->PickableOff();
  this->MarksActor->GetProperty()->SetAmbient(0.3);
  this->MarksActor->GetProperty()->SetDiffuse(0.7);
}

vtkAreteSolidRepresentation::~vtkAreteSolidRepresentation() = default;

vtkAlgorithmOutput *vtkAreteSolidRepresentation::GetInternalOutputPort(int port, int connection) {
  return this->Solid ? this->Solid->GetOutputPort()
                     : this->Superclass::GetInternalOutputPort(port, connection);
}

int vtkAreteSolidRepresentation::RequestData(vtkInformation *request, vtkInformationVector **inputs,
                                             vtkInformationVector *outputs) {
  using Pipeline = vtkStreamingDemandDrivenPipeline;
  this->Solid = nullptr;
  this->Marks = vtkSmartPointer<vtkPolyData>::New();
  // A client of a server has no input.
  if (vtkInformation *info = inputs[0]->GetInformationObject(0)) {
    vtkDataObject *input = vtkDataObject::GetData(info);
    const auto copy = vtk::TakeSmartPointer(input->NewInstance());
    copy->ShallowCopy(input);
    vtkNew<vtkAreteSolidDrawing> drawing;
    drawing->SetInputDataObject(copy);
    drawing->UpdatePiece(info->Get(Pipeline::UPDATE_PIECE_NUMBER()),
                         std::max(info->Get(Pipeline::UPDATE_NUMBER_OF_PIECES()), 1), 0);
    this->Marks->ShallowCopy(drawing->GetOutputDataObject(1));
    if (drawing->GetReplacesInput()) {
      vtkNew<vtkPolyData> solid;
      solid->ShallowCopy(drawing->GetOutputDataObject(0));
      this->Solid = vtkSmartPointer<vtkTrivialProducer>::New();
      this->Solid->SetOutput(solid);
    }
  }
  return this->Superclass::RequestData(request, inputs, outputs);
}

int vtkAreteSolidRepresentation::ProcessViewRequest(vtkInformationRequestKey *request,
                                                    vtkInformation *in, vtkInformation *out) {
  if (!this->Superclass::ProcessViewRequest(request, in, out))
    return 0;
  vtkNew<vtkMatrix4x4> placement;
  this->Actor->GetMatrix(placement);
  if (request == vtkPVView::REQUEST_UPDATE()) {
    vtkPVView::SetPiece(in, this, this->Marks, 0, MarksPort);
    vtkPVRenderView::SetGeometryBounds(in, this, this->Marks->GetBounds(), placement, MarksPort);
  } else if (request == vtkPVView::REQUEST_UPDATE_LOD()) {
    vtkPVView::SetPieceLOD(in, this, this->Marks, 0, MarksPort);
  } else if (request == vtkPVView::REQUEST_RENDER()) {
    auto *marks = vtkPolyData::SafeDownCast(
        in->Has(vtkPVRenderView::USE_LOD()) ? vtkPVView::GetDeliveredPieceLOD(in, this, MarksPort)
                                            : vtkPVView::GetDeliveredPiece(in, this, MarksPort));
    this->MarksMapper->SetInputData(marks);
    this->MarksActor->SetVisibility(marks != nullptr);
    this->MarksActor->SetUserMatrix(placement);
    // The cells of a stand-in are not the input's, so a selection would be wrong.
    this->Actor->SetPickable(this->IsPickable && !this->Solid);
  }
  return 1;
}

void vtkAreteSolidRepresentation::SetVisibility(bool visible) {
  this->Superclass::SetVisibility(visible);
  this->MarksActor->SetVisibility(visible);
}

bool vtkAreteSolidRepresentation::AddToView(vtkView *view) {
  if (auto *render = vtkPVRenderView::SafeDownCast(view))
    render->GetRenderer()->AddActor(this->MarksActor);
  return this->Superclass::AddToView(view);
}

bool vtkAreteSolidRepresentation::RemoveFromView(vtkView *view) {
  if (auto *render = vtkPVRenderView::SafeDownCast(view))
    render->GetRenderer()->RemoveActor(this->MarksActor);
  return this->Superclass::RemoveFromView(view);
}
