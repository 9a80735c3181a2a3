// Starts the point and the box of a condition on the part, if the condition is made from a menu. A
// script keeps the origin and the unit cube, on which it may rely.
#ifndef vtkSMAreteWidgetPlacement_h
#define vtkSMAreteWidgetPlacement_h

#include "vtkAreteProxiesModule.h"

#include <vtkSMProxyInitializationHelper.h>

class VTKARETEPROXIES_EXPORT vtkSMAreteWidgetPlacement : public vtkSMProxyInitializationHelper {
public:
  static vtkSMAreteWidgetPlacement *New();
  vtkTypeMacro(vtkSMAreteWidgetPlacement, vtkSMProxyInitializationHelper);

  void PostInitializeProxy(vtkSMProxy *filter, vtkPVXMLElement *hint, vtkMTimeType start) override;
};

#endif
