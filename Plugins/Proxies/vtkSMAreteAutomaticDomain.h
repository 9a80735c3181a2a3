// Makes a checkbox show and set whether a number is automatic. Each of the two has such a domain,
// which requires the other as its Switch or its Value. The filter gets the number alone, so a
// script need not know of the checkbox.
#ifndef vtkSMAreteAutomaticDomain_h
#define vtkSMAreteAutomaticDomain_h

#include "vtkAreteProxiesModule.h"

#include <vtkSMDomain.h>

class VTKARETEPROXIES_EXPORT vtkSMAreteAutomaticDomain : public vtkSMDomain {
public:
  static vtkSMAreteAutomaticDomain *New();
  vtkTypeMacro(vtkSMAreteAutomaticDomain, vtkSMDomain);

  void Update(vtkSMProperty *changed) override;
  int IsInDomain(vtkSMProperty * /*property*/) override { return IN_DOMAIN; }
};

#endif
