// What the view draws for the output of a boundary condition or of an elastic deformation. Port 0
// is a surface that stands in for the input, and port 1 has the supports and loads.
#ifndef vtkAreteSolidDrawing_h
#define vtkAreteSolidDrawing_h

#include "Intake/vtkAreteDataAlgorithm.h"

class VTKARETEFILTERS_EXPORT vtkAreteSolidDrawing : public vtkAreteDataAlgorithm {
public:
  static vtkAreteSolidDrawing *New();
  vtkTypeMacro(vtkAreteSolidDrawing, vtkAreteDataAlgorithm);

  // Alike on all ranks. If not, the input shows well as it is, and port 0 is empty.
  vtkGetMacro(ReplacesInput, bool);

protected:
  vtkAreteSolidDrawing();
  bool TakeIn(arete::Run &run) override;
  void Execute(arete::Run &run) override;

private:
  bool ReplacesInput = false;
};

#endif
