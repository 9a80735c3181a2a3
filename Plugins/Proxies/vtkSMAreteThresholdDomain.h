// The range of ElasticDeformation's Threshold, which also migrates it. Version 0.1 saved one for
// every input, and hid it from the user of a structured grid. It must not turn that mesh into a
// scan.
#ifndef vtkSMAreteThresholdDomain_h
#define vtkSMAreteThresholdDomain_h

#include "vtkAreteProxiesModule.h"

#include <vtkSMArrayRangeDomain.h>

class VTKARETEPROXIES_EXPORT vtkSMAreteThresholdDomain : public vtkSMArrayRangeDomain {
public:
  static vtkSMAreteThresholdDomain *New();
  vtkTypeMacro(vtkSMAreteThresholdDomain, vtkSMArrayRangeDomain);

protected:
  int LoadState(vtkPVXMLElement *state, vtkSMProxyLocator *locator) override;
};

#endif
