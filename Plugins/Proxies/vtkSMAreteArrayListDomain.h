// A list of arrays for a filter that a script may make before it has an input. ParaView's own then
// looks the default up in an empty list, and crashes.
#ifndef vtkSMAreteArrayListDomain_h
#define vtkSMAreteArrayListDomain_h

#include "vtkAreteProxiesModule.h"

#include <vtkSMArrayListDomain.h>

class VTKARETEPROXIES_EXPORT vtkSMAreteArrayListDomain : public vtkSMArrayListDomain {
public:
  static vtkSMAreteArrayListDomain *New();
  vtkTypeMacro(vtkSMAreteArrayListDomain, vtkSMArrayListDomain);

  int SetDefaultValues(vtkSMProperty *property, bool unchecked) override;
};

#endif
