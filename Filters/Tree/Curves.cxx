#include "Tree/Curves.h"
#include "Intake/Cells.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"
#include "Intake/Surfaces/SurfacePieces.h"
#include "Intake/Surfaces/Surfaces.h"

#include <vtkAppendPolyData.h>
#include <vtkCellData.h>
#include <vtkDataSetSurfaceFilter.h>
#include <vtkPointData.h>

namespace arete {
namespace {

// Null for a grid that has neither lines nor flat cells.
vtkSmartPointer<vtkPolyData> VisibleCells(vtkDataSet *data) {
  CheckPointIds(data);
  VisibleBounds(data);
  auto *given = vtkPolyData::SafeDownCast(data);
  if (!given) {
    const std::array<bool, 256> has = CellTypesIn(data);
    if (DimensionOf(data) > 2 && !has[VTK_LINE] && !has[VTK_POLY_LINE])
      return nullptr;
    RequireMemory(3 * BytesOfCopy(data));
    const auto copy = vtk::TakeSmartPointer(data->NewInstance());
    copy->ShallowCopy(data);
    vtkNew<vtkDataSetSurfaceFilter> convert;
    convert->SetInputData(copy);
    convert->Update();
    return VisibleCells(convert->GetOutput());
  }
  Views views;
  const uint8_t *hidden = HiddenIn(views, given, true, true);
  return hidden ? CellsWhere(given, [&](vtkIdType cell) { return !hidden[cell]; })
                : vtkSmartPointer<vtkPolyData>(given);
}

} // namespace

vtkSmartPointer<vtkPolyData> CurvesOf(const Run &run) {
  std::vector<vtkSmartPointer<vtkPolyData>> parts;
  for (const Block &block : DataSetsOf(run.Ranks, run.Input, "SkeletonTree"))
    if (const auto part = InBlock(false, block, [&] { return VisibleCells(block.Set()); }))
      parts.push_back(part);
  auto curves = parts.empty() ? vtkSmartPointer<vtkPolyData>::New() : parts[0];
  if (parts.size() > 1) {
    vtkNew<vtkAppendPolyData> all;
    double bytes = 0;
    for (vtkPolyData *part : parts) {
      all->AddInputData(part);
      bytes += BytesOfCopy(part);
    }
    RequireMemory(bytes);
    all->Update();
    curves = all->GetOutput();
  }
  if (!run.Ranks.Any(curves->GetNumberOfLines() > 0))
    throw UserError(
        "SkeletonTree needs curves, and the input has no lines. Make them with Medial Axis "
        "and its Dimension Curves, with Dimension Aware Ridges, or with Extract Edges.");
  if (!run.Ranks.Several())
    return curves;
  curves = GatherSurface(run.Ranks, curves);
  curves->GetPointData()->RemoveArray(InputIdsName);
  return curves;
}

} // namespace arete
