#include "Intake/Images.h"
#include "Common/Memory.h"
#include "Common/Run.h"
#include "Intake/Masks.h"
#include "arete/probe.h"

#include <vtkCellData.h>
#include <vtkMatrix3x3.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>

#include <algorithm>
#include <cmath>

namespace arete {

arete_grid GridOf(vtkImageData *image, bool cells) {
  arete_grid grid{};
  const int *extent = image->GetExtent();
  double first[3];
  for (size_t axis = 0; axis < 3; axis++) {
    const int64_t points = int64_t{extent[2 * axis + 1]} - extent[2 * axis] + 1;
    const bool centred = cells && points > 1;
    grid.size[axis] = std::max<int64_t>(points - centred, 0);
    first[axis] = extent[2 * axis] + (centred ? 0.5 : 0);
    double spacing = image->GetSpacing()[axis];
    // Readers leave the spacing of a flat axis at 0.
    if (points == 1 && spacing == 0)
      spacing = std::max(std::abs(image->GetSpacing()[(axis + 1) % 3]),
                         std::abs(image->GetSpacing()[(axis + 2) % 3]));
    for (int row = 0; row < 3; row++)
      grid.step[axis][row] =
          spacing * image->GetDirectionMatrix()->GetElement(row, static_cast<int>(axis));
  }
  image->TransformContinuousIndexToPhysicalPoint(first, grid.origin);
  return grid;
}

arete_image ImageView(Views &views, vtkImageData *image, ChosenArray chosen, int component) {
  return {GridOf(image, chosen.OnCells), views.Values(chosen.Array, component),
          HiddenIn(views, image, chosen.OnCells), nullptr};
}

void ProbeArrays(vtkImageData *image, const arete_execution &execution, vtkPolyData *target) {
  const arete_execution quiet{execution.backend, execution.threads, nullptr, nullptr,
                              execution.ranks};
  for (const bool cells : {false, true}) {
    vtkDataSetAttributes *attributes =
        image->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT);
    for (int i = 0; i < attributes->GetNumberOfArrays(); i++) {
      vtkDataArray *array = attributes->GetArray(i);
      if (!array || array == attributes->GetArray(vtkDataSetAttributes::GhostArrayName()) ||
          target->GetPointData()->HasArray(array->GetName()) ||
          array->GetNumberOfTuples() !=
              (cells ? image->GetNumberOfCells() : image->GetNumberOfPoints()))
        continue;
      auto probed = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(
          array->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : array->GetDataType()));
      probed->SetName(array->GetName());
      probed->SetNumberOfComponents(array->GetNumberOfComponents());
      SetLength(probed, target->GetNumberOfPoints());
      Views views;
      const arete_image source{GridOf(image, cells), views.Values(array), nullptr, nullptr};
      const arete_points points = views.Points(target);
      arete_status status;
      arete_probe(&source, &points, &quiet, probed->GetVoidPointer(0), &status);
      Check(status);
      target->GetPointData()->AddArray(probed);
    }
  }
}

} // namespace arete
