// Writes a tree of vtkAreteSkeletonTree, or a part of one, as an SWC file.
#ifndef vtkAreteSwcWriter_h
#define vtkAreteSwcWriter_h

#include "vtkAreteFiltersModule.h"

#include <vtkPolyDataAlgorithm.h>

#include <string>

class VTKARETEFILTERS_EXPORT vtkAreteSwcWriter : public vtkPolyDataAlgorithm {
public:
  static vtkAreteSwcWriter *New();
  vtkTypeMacro(vtkAreteSwcWriter, vtkPolyDataAlgorithm);

  void SetFileName(const char *name) { this->FileName = name ? name : ""; }
  void Write();

protected:
  vtkAreteSwcWriter() { this->SetNumberOfOutputPorts(0); }
  int RequestData(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;

private:
  std::string FileName;
};

#endif
