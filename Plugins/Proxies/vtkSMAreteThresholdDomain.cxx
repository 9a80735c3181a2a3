#include "vtkSMAreteThresholdDomain.h"

#include <vtkObjectFactory.h>
#include <vtkPVXMLElement.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxy.h>

#include <string>

vtkStandardNewMacro(vtkSMAreteThresholdDomain);

int vtkSMAreteThresholdDomain::LoadState(vtkPVXMLElement *state, vtkSMProxyLocator *locator) {
  const std::string mark = "ThresholdOfImagesOnly";
  vtkPVXMLElement *property = state->GetParent(), *proxy = property->GetParent(),
                  *element = property->FindNestedElementByName("Element");
  bool isOld = proxy && this->GetProperty()->GetParent()->GetProperty(mark.c_str());
  for (unsigned i = 0; isOld && i < proxy->GetNumberOfNestedElements(); i++)
    isOld = proxy->GetNestedElement(i)->GetAttributeOrEmpty("name") != mark;
  if (double threshold = 0; isOld && element && element->GetScalarAttribute("value", &threshold))
    vtkSMPropertyHelper(this->GetProperty()->GetParent(), mark.c_str()).Set(threshold);
  return this->Superclass::LoadState(state, locator);
}
