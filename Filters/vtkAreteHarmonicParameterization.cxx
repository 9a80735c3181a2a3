#include "vtkAreteHarmonicParameterization.h"

#include "Adapters/Inputs.h"
#include "Adapters/Outputs.h"
#include "Adapters/Run.h"
#include "arete/parameterization.h"

#include <vtkCellData.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTable.h>

#include <numeric>

vtkStandardNewMacro(vtkAreteHarmonicParameterization);

namespace {

// Vertices and lines come before the polygons, and have no distortion.
vtkSmartPointer<vtkFloatArray> OnAllCells(float *&values, const char *name, vtkIdType count,
                                          vtkIdType before) {
  if (before == 0)
    return arete::Adopt(values, name, count);
  auto array = arete::NewArray<float>(name, before + count);
  std::copy_n(values, count, std::fill_n(array->GetPointer(0), before, 1.0F));
  return array;
}

void AddMap(arete_parameterization_result &result, vtkPolyData *surface) {
  const vtkIdType before = surface->GetNumberOfVerts() + surface->GetNumberOfLines();
  auto pointIds = arete::NewArray<int64_t>("OriginalPointId", result.point_count);
  std::iota(pointIds->GetPointer(0), pointIds->GetPointer(result.point_count), 0);
  auto chartIds = arete::NewArray<int32_t>("ChartId", before + result.cell_count);
  std::fill_n(std::fill_n(chartIds->GetPointer(0), before, -1), result.cell_count, 0);

  surface->GetPointData()->AddArray(arete::Adopt(result.uv, "UV", result.point_count, 2));
  surface->GetPointData()->SetActiveTCoords("UV");
  surface->GetPointData()->AddArray(pointIds);
  surface->GetCellData()->AddArray(chartIds);
  surface->GetCellData()->AddArray(
      OnAllCells(result.angle_distortion, "AngleDistortion", result.cell_count, before));
  surface->GetCellData()->AddArray(
      OnAllCells(result.area_distortion, "AreaDistortion", result.cell_count, before));
  arete::AddField(surface->GetFieldData(), "FlippedTriangles", result.flipped_triangles);
  arete::AddField(surface->GetFieldData(), "NumberOfCharts", 1);
}

} // namespace

vtkAreteHarmonicParameterization::vtkAreteHarmonicParameterization() {
  this->SetOutputTypes({"vtkPolyData", "vtkPolyData", "vtkTable"});
}

void vtkAreteHarmonicParameterization::Execute(arete::Run &run) {
  auto *input =
      vtkPolyData::SafeDownCast(arete::RequireDataSet(run.Input, "HarmonicParameterization"));
  if (!input)
    throw arete::UserError(
        std::string("HarmonicParameterization needs polygonal data, and the input is a ") +
        run.Input->GetClassName() + ". Apply Extract Surface first.");
  if (this->Boundary != 0)
    throw arete::UserError("Boundary names no shape. Choose one from its list.");

  arete::Views views;
  const arete_surface view = views.Surface(input);
  arete_parameterization_options options = arete_parameterization_defaults();
  options.execution = run.Execution;
  options.solver = {this->Tolerance, this->MaximumIterations};
  options.weights = static_cast<arete_weights>(this->Weights);
  options.cuts = static_cast<arete_cuts>(this->Cuts);
  arete::Owned<arete_parameterization_result, arete_parameterization_result_free> result;
  arete_parameterize(&view, &options, &result, &run.Status);
  arete::Check(run.Status);

  auto *surface = run.Output<vtkPolyData>(0);
  surface->ShallowCopy(input);
  AddMap(result, surface);
  arete::AddConvergence(result.convergence, surface->GetFieldData(), run.Output<vtkTable>(2));

  auto *flattened = run.Output<vtkPolyData>(1);
  flattened->ShallowCopy(surface);
  flattened->SetPoints(arete::AdoptPoints(result.flat_points, result.point_count));
  // They belong to the curved surface.
  flattened->GetPointData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
  flattened->GetCellData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
}
