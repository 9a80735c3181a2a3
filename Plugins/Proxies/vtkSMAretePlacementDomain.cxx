#include "vtkSMAretePlacementDomain.h"

#include <vtkBoundingBox.h>
#include <vtkObjectFactory.h>
#include <vtkPVDataInformation.h>
#include <vtkSMProxyManager.h>

vtkStandardNewMacro(vtkSMAretePlacementDomain);

int vtkSMAretePlacementDomain::SetDefaultValues(vtkSMProperty *property, bool unchecked) {
  // Only the GUI can undo.
  const bool inGui = vtkSMProxyManager::GetProxyManager()->GetUndoStackBuilder() != nullptr;
  vtkPVDataInformation *input = this->GetInputInformation();
  return inGui && input && vtkBoundingBox::IsValid(input->GetBounds())
             ? this->Superclass::SetDefaultValues(property, unchecked)
             : 0;
}
