// Colours each new Elastic Solid of a filter by its stress. ParaView would leave an image's white,
// or give it the colours of the input.
#ifndef vtkSMAreteStressColoring_h
#define vtkSMAreteStressColoring_h

#include "vtkAreteProxiesModule.h"

#include <vtkSMProxyInitializationHelper.h>

class VTKARETEPROXIES_EXPORT vtkSMAreteStressColoring : public vtkSMProxyInitializationHelper {
public:
  static vtkSMAreteStressColoring *New();
  vtkTypeMacro(vtkSMAreteStressColoring, vtkSMProxyInitializationHelper);

  void PostInitializeProxy(vtkSMProxy *filter, vtkPVXMLElement *hint, vtkMTimeType start) override;
};

#endif
