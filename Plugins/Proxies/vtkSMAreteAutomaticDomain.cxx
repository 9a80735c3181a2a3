#include "vtkSMAreteAutomaticDomain.h"

#include "arete/core.h"

#include <vtkObjectFactory.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkSMDoubleVectorProperty.h>
#include <vtkSMIntVectorProperty.h>
#include <vtkSMSourceProxy.h>

#include <string>

vtkStandardNewMacro(vtkSMAreteAutomaticDomain);

namespace {

// What the filter last chose, or 0.
double AppliedValue(vtkSMProperty *value) {
  auto *filter = vtkSMSourceProxy::SafeDownCast(value->GetParent());
  const std::string name = std::string("Applied") + value->GetXMLName();
  vtkPVArrayInformation *applied =
      filter && filter->GetOutputPortsCreated()
          ? filter->GetDataInformation()->GetFieldDataInformation()->GetArrayInformation(
                name.c_str())
          : nullptr;
  return applied ? applied->GetComponentRange(0)[0] : 0;
}

// An edit in the panel stays unchecked until Apply, and so must what follows from it.
template <typename From, typename To, typename Number>
void Follow(From *from, To *to, Number number) {
  if (from->GetElement(0) == from->GetUncheckedElement(0))
    to->SetElement(0, number);
  to->SetUncheckedElement(0, number);
}

} // namespace

void vtkSMAreteAutomaticDomain::Update(vtkSMProperty * /*changed*/) {
  const auto find = [&](const char *function) {
    vtkSMProperty *other = this->GetRequiredProperty(function);
    return other ? other : this->GetProperty();
  };
  auto *box = vtkSMIntVectorProperty::SafeDownCast(find("Switch"));
  auto *value = vtkSMDoubleVectorProperty::SafeDownCast(find("Value"));
  if (!box || !value || box->GetNumberOfUncheckedElements() != 1 ||
      value->GetNumberOfUncheckedElements() != 1)
    return;
  const bool automatic = value->GetUncheckedElement(0) == ARETE_AUTOMATIC;
  if (automatic == (box->GetUncheckedElement(0) != 0))
    return;
  if (box == this->GetProperty())
    Follow(value, box, automatic);
  else if (!automatic)
    Follow(box, value, ARETE_AUTOMATIC);
  else
    Follow(box, value,
           value->GetElement(0) == ARETE_AUTOMATIC ? AppliedValue(value) : value->GetElement(0));
}
