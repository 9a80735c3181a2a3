#include "vtkSMAreteArrayListDomain.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkSMAreteArrayListDomain);

int vtkSMAreteArrayListDomain::SetDefaultValues(vtkSMProperty *property, bool unchecked) {
  return this->GetInputDataInformation("Input")
             ? this->Superclass::SetDefaultValues(property, unchecked)
             : 0;
}
