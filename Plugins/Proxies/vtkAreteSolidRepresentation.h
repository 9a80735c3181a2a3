// The representation Elastic Solid: Surface, but of a scan's solid and not its box, and with the
// supports and loads. They are drawn here, and are no port, so that they cost a script nothing and
// leave the view with their filter.
#ifndef vtkAreteSolidRepresentation_h
#define vtkAreteSolidRepresentation_h

#include "vtkAreteProxiesModule.h"

#include <vtkGeometryRepresentationWithFaces.h>
#include <vtkNew.h>
#include <vtkSmartPointer.h>

class vtkActor;
class vtkPolyData;
class vtkPolyDataMapper;
class vtkTrivialProducer;

class VTKARETEPROXIES_EXPORT vtkAreteSolidRepresentation
    : public vtkGeometryRepresentationWithFaces {
public:
  static vtkAreteSolidRepresentation *New();
  vtkTypeMacro(vtkAreteSolidRepresentation, vtkGeometryRepresentationWithFaces);

  int ProcessViewRequest(vtkInformationRequestKey *request, vtkInformation *in,
                         vtkInformation *out) override;
  void SetVisibility(bool visible) override;
  void SetPickable(int pickable) override { this->IsPickable = pickable != 0; }
  using Superclass::GetInternalOutputPort;
  vtkAlgorithmOutput *GetInternalOutputPort(int port, int connection) override;

protected:
  vtkAreteSolidRepresentation();
  ~vtkAreteSolidRepresentation() override;
  int RequestData(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;
  bool AddToView(vtkView *view) override;
  bool RemoveFromView(vtkView *view) override;

private:
  vtkSmartPointer<vtkTrivialProducer> Solid; // if it stands in for the input
  vtkSmartPointer<vtkPolyData> Marks;
  vtkNew<vtkPolyDataMapper> MarksMapper;
  vtkNew<vtkActor> MarksActor;
  bool IsPickable = true;
};

#endif
