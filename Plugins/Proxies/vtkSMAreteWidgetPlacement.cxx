#include "vtkSMAreteWidgetPlacement.h"

#include "Common/Versions.h"

#include <vtkAlgorithm.h>
#include <vtkBoundingBox.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataSet.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPVDataInformation.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMProxyManager.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMUndoStackBuilder.h>

vtkStandardNewMacro(vtkSMAreteWidgetPlacement);

namespace {

// A menu records a step to undo. A script does not, even in the GUI's shell.
struct UndoRecorder : vtkSMUndoStackBuilder {
  static bool IsRecording() {
    vtkSMUndoStackBuilder *builder = vtkSMProxyManager::GetProxyManager()->GetUndoStackBuilder();
    return builder && (builder->*&UndoRecorder::HandleChangeEvents)();
  }
};

// Of some of the cells, the centre that is nearest to the wish. The wish itself if the data is on a
// server.
vtkVector3d PointOn(vtkDataObject *data, const vtkVector3d &wish) {
  constexpr vtkIdType MostTried = 20000;
  vtkVector3d best = wish;
  double least = INFINITY;
  vtkNew<vtkIdList> ids;
  for (vtkDataSet *block : vtkCompositeDataSet::GetDataSets(data)) {
    const vtkIdType count = block->GetNumberOfCells();
    for (vtkIdType cell = 0; cell < count; cell += count / MostTried + 1) {
      block->GetCellPoints(cell, ids);
      vtkVector3d sum(0.0);
      for (const vtkIdType point : *ids)
        sum = sum + vtkVector3d(block->GetPoint(point));
      const vtkVector3d centre = 1 / static_cast<double>(ids->GetNumberOfIds()) * sum;
      if (const double distance = (centre - wish).Norm(); distance < least) {
        least = distance;
        best = centre;
      }
    }
  }
  return best;
}

} // namespace

void vtkSMAreteWidgetPlacement::PostInitializeProxy(vtkSMProxy *filter, vtkPVXMLElement * /*hint*/,
                                                    vtkMTimeType /*start*/) {
  vtkSMPropertyHelper given(filter, "Input");
  auto *input = vtkSMSourceProxy::SafeDownCast(given.GetAsProxy());
  if (!input || !UndoRecorder::IsRecording())
    return;
  const vtkBoundingBox box(input->GetDataInformation(given.GetOutputPort())->GetBounds());
  if (!box.IsValid())
    return;
  vtkVector3d lengths, top;
  box.GetLengths(lengths.GetData());
  vtkSMPropertyHelper(filter, "BoxPosition").Set(box.GetMinPoint(), 3);
  vtkSMPropertyHelper(filter, "BoxLength").Set(lengths.GetData(), 3);
  // The side that a new view looks at.
  box.GetCenter(top.GetData());
  top[2] = box.GetMaxPoint()[2];
  auto *algorithm = vtkAlgorithm::SafeDownCast(input->GetClientSideObject());
  if (algorithm)
    top = PointOn(algorithm->GetOutputDataObject(static_cast<int>(given.GetOutputPort())), top);
  vtkSMPropertyHelper(filter, "FacePoint").Set(top.GetData(), 3);
}
