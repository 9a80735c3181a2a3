#include "vtkSMAreteStressColoring.h"

#include <vtkCommand.h>
#include <vtkDataObject.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPVDataInformation.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxyManager.h>
#include <vtkSMRepresentationProxy.h>
#include <vtkSMSessionProxyManager.h>
#include <vtkSMSourceProxy.h>
#include <vtkWeakPointer.h>

#include <string>

vtkStandardNewMacro(vtkSMAreteStressColoring);

namespace {

// Hears of new proxies from the manager, and of its end from the filter.
class Watch : public vtkCommand {
public:
  static Watch *New() { return new Watch; }

  void Execute(vtkObject * /*caller*/, unsigned long event, void *data) override {
    if (event == vtkCommand::DeleteEvent) {
      if (this->Manager)
        this->Manager->RemoveObserver(this);
      return;
    }
    auto *shown = vtkSMRepresentationProxy::SafeDownCast(
        static_cast<vtkSMProxyManager::RegisteredProxyInformation *>(data)->Proxy);
    if (!shown || !shown->GetProperty("Input") || !shown->GetProperty("Representation") ||
        !shown->GetProperty("ColorArrayName") ||
        vtkSMPropertyHelper(shown, "Input").GetAsProxy() != this->Filter)
      return;
    // The controller gives it a colour map next.
    const char *type = vtkSMPropertyHelper(shown, "Representation").GetAsString();
    if (type && std::string(type) == "Elastic Solid" &&
        this->Filter->GetDataInformation(vtkSMPropertyHelper(shown, "Input").GetOutputPort())
            ->GetArrayInformation("VonMises", vtkDataObject::POINT))
      vtkSMPropertyHelper(shown, "ColorArrayName")
          .SetInputArrayToProcess(vtkDataObject::POINT, "VonMises");
  }

  vtkSMSourceProxy *Filter = nullptr;
  vtkWeakPointer<vtkSMSessionProxyManager> Manager;
};

} // namespace

void vtkSMAreteStressColoring::PostInitializeProxy(vtkSMProxy *filter, vtkPVXMLElement * /*hint*/,
                                                   vtkMTimeType /*start*/) {
  vtkNew<Watch> watch;
  watch->Filter = vtkSMSourceProxy::SafeDownCast(filter);
  watch->Manager = filter->GetSessionProxyManager();
  watch->Manager->AddObserver(vtkCommand::RegisterEvent, watch);
  filter->AddObserver(vtkCommand::DeleteEvent, watch);
}
