#include "Parameterization/vtkAreteHarmonicParameterization.h"

#include "Common/Loops.h"
#include "Common/Outputs.h"
#include "Common/Progress.h"
#include "Common/Run.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"
#include "Intake/Selections.h"
#include "Intake/Surfaces/SurfacePieces.h"
#include "Intake/Surfaces/Surfaces.h"
#include "Parameterization/Textures.h"
#include "arete/parameterization.h"

#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkSelection.h>
#include <vtkTable.h>

vtkStandardNewMacro(vtkAreteHarmonicParameterization);

namespace {

enum Port { SURFACE, FLATTENED, CONVERGENCE, TEXTURE };
enum Array { BAKED, SEAMS, PINS };

constexpr const char *SelectedName = "AreteSelectedSeams";

// The kernel numbers the faces only.
arete_seams SeamsOf(arete::Views &views, arete::ChosenArray chosen, vtkPolyData *surface) {
  arete_values values = views.Values(chosen.Array);
  const vtkIdType before =
      chosen.OnCells ? surface->GetNumberOfVerts() + surface->GetNumberOfLines() : 0;
  if (before > 0) {
    auto faces = arete::NewArray<double>("Faces", surface->GetNumberOfCells() - before);
    for (vtkIdType face = 0; face < faces->GetNumberOfTuples(); face++)
      faces->SetValue(face, chosen.Array->GetComponent(before + face, 0));
    values = views.Values(views.Keep(faces));
  }
  return {values, chosen.OnCells};
}

// Takes the selection's marks off the surface again.
arete_seams SelectedSeams(arete::Views &views, vtkPolyData *surface) {
  arete_seams seams{};
  for (const bool onCells : {false, true}) {
    vtkDataSetAttributes *arrays =
        surface->GetAttributes(onCells ? vtkDataObject::CELL : vtkDataObject::POINT);
    vtkDataArray *marks = arrays->GetArray(SelectedName);
    if (marks && marks->GetRange()[1] > 0)
      seams = SeamsOf(views, {views.Keep(marks), onCells}, surface);
    arrays->RemoveArray(SelectedName);
  }
  return seams;
}

arete_values PinsOf(arete::Views &views, const arete::ArrayChoice &choice, vtkPolyData *surface) {
  const arete::ChosenArray chosen = arete::FindArray(choice, surface, "PinArray");
  if (chosen.OnCells)
    throw arete::UserError("PinArray is a cell array. Choose one of the points.");
  const int components = std::min(chosen.Array->GetNumberOfComponents(), 2);
  auto pins = arete::NewArray<double>("Pins", chosen.Array->GetNumberOfTuples(), components);
  for (int component = 0; component < components; component++)
    pins->CopyComponent(component, chosen.Array, component);
  views.Keep(pins);
  return {pins->GetPointer(0), ARETE_FLOAT64, components};
}

// In double, since rounding to float again could flip a sliver.
vtkSmartPointer<vtkPoints> AtTrueSize(const arete_parameterization_result &result) {
  auto coordinates = arete::NewArray<double>("Points", result.point_count, 3);
  double *scaled = coordinates->GetPointer(0);
  arete::ForEach(3 * result.point_count, [&](int64_t i) {
    scaled[i] =
        result.true_points ? result.true_points[i] : result.true_size * result.flat_points[i];
  });
  auto points = vtkSmartPointer<vtkPoints>::New();
  points->SetData(coordinates);
  return points;
}

// Vertices and lines come before the polygons, and belong to no chart.
template <typename Number>
void AddToCells(vtkPolyData *surface, Number *&values, const char *name, vtkIdType count,
                Number elsewhere) {
  const vtkIdType before = surface->GetNumberOfCells() - count;
  auto array = before == 0 ? arete::Adopt(values, name, count)
                           : arete::NewArray<Number>(name, before + count);
  if (before > 0)
    std::copy_n(values, count, std::fill_n(array->GetPointer(0), before, elsewhere));
  surface->GetCellData()->AddArray(array);
}

// The kernel saw no points of a hidden face, and VTK's filters crash on a polygon without any.
vtkSmartPointer<vtkCellArray> WithHiddenFaces(arete_cell_list &mapped, const int64_t *original,
                                              const arete_surface &given) {
  const arete_cells own{mapped.offsets, mapped.points, ARETE_INT64, mapped.count};
  const auto isEmpty = [&](int64_t face) {
    return mapped.offsets[face] == mapped.offsets[face + 1];
  };
  if (!arete::AnyOf(mapped.count, isEmpty))
    return arete::AdoptCells(mapped.offsets, mapped.points, mapped.count);
  return arete::GatherCells(mapped.count, [&](int64_t face) {
    const bool isStrip = original[face] >= given.polygons.count;
    const arete_cells &from = !isEmpty(face) ? own : isStrip ? given.strips : given.polygons;
    const int64_t cell = !isEmpty(face) ? face : original[face] - isStrip * given.polygons.count;
    return arete::CellSpan{&from, arete::OffsetOf(from, cell), arete::OffsetOf(from, cell + 1)};
  });
}

void FollowSeams(arete_parameterization_result &result, vtkPolyData *surface) {
  arete::AppendCopiesOfPoints(surface, result.original_point, result.point_count);
  if (!result.original_cell)
    return;
  arete::Views views;
  const arete_surface given = views.Surface(surface);
  arete::ReplaceFaces(
      surface, WithHiddenFaces(result.polygons, result.original_cell, given),
      WithHiddenFaces(result.strips, result.original_cell + result.polygons.count, given),
      result.original_cell);
}

void AddMap(arete_parameterization_result &result, vtkIdTypeArray *inputPoints,
            vtkPolyData *surface) {
  for (vtkIdType point = 0; inputPoints && point < result.point_count; point++)
    result.original_point[point] = inputPoints->GetValue(result.original_point[point]);
  surface->GetPointData()->AddArray(arete::Adopt(result.uv, "UV", result.point_count, 2));
  surface->GetPointData()->SetActiveTCoords("UV");
  surface->GetPointData()->AddArray(
      arete::Adopt(result.original_point, "OriginalPointId", result.point_count));
  AddToCells(surface, result.chart_id, "ChartId", result.cell_count, -1);
  AddToCells(surface, result.angle_distortion, "AngleDistortion", result.cell_count, 1.0F);
  AddToCells(surface, result.area_distortion, "AreaDistortion", result.cell_count, 1.0F);
  if (!surface->GetPointData()->GetScalars() && !surface->GetCellData()->GetScalars())
    surface->GetCellData()->SetActiveScalars("AngleDistortion");
  arete::AddField(surface->GetFieldData(), "FlippedTriangles", result.flipped_triangles);
  arete::AddField(surface->GetFieldData(), "NumberOfCharts", result.chart_count);
  arete::AddField(surface->GetFieldData(), "Stretch", result.stretch);
  arete::AddField(surface->GetFieldData(), "TextureCoverage", result.coverage);
}

} // namespace

vtkAreteHarmonicParameterization::vtkAreteHarmonicParameterization()
    : vtkAreteSolver(arete_parameterization_defaults().solver.tolerance) {
  this->SetNumberOfInputPorts(2);
  this->SetOutputTypes({"vtkPolyData", "vtkPolyData", "vtkTable", "vtkImageData"});
}

int vtkAreteHarmonicParameterization::FillInputPortInformation(int port, vtkInformation *info) {
  info->Set(vtkAlgorithm::INPUT_IS_OPTIONAL(), port == 1);
  return this->Superclass::FillInputPortInformation(port, info);
}

int vtkAreteHarmonicParameterization::RequestInformation(vtkInformation *request,
                                                         vtkInformationVector **inputs,
                                                         vtkInformationVector *outputs) {
  this->Superclass::RequestInformation(request, inputs, outputs);
  arete::AnnounceTexture(this->TextureSize, outputs->GetInformationObject(TEXTURE));
  return 1;
}

void vtkAreteHarmonicParameterization::Execute(arete::Run &run) {
  arete::ProgressShare first{run.Execution, 0, 0.1};
  if (auto *selection = vtkSelection::SafeDownCast(run.Other);
      run.Ranks.Any(selection && selection->GetNumberOfNodes() > 0))
    arete::AddSelectionArray(run.Ranks, run.Input, selection, SelectedName, true);
  const arete::OuterSurface given(
      run, arete::DataSetsOf(run.Ranks, run.Input, "HarmonicParameterization"), first.Execution());
  if (!given.HasFaces)
    throw arete::UserError("HarmonicParameterization needs a surface, and the input has no faces. "
                           "Make some first, for "
                           "example with Delaunay 2D, Tube, Glyph or Contour.");
  run.Execution.ranks = run.Ranks.ForFirstAlone();
  if (run.Ranks.Rank() == 0)
    this->Map(run, given);
  if (run.Ranks.Several())
    for (const int port : {SURFACE, FLATTENED})
      arete::ScatterSurface(run.Ranks, run.Output<vtkPolyData>(port));
}

void vtkAreteHarmonicParameterization::Map(arete::Run &run, const arete::OuterSurface &given) {
  const bool bakes = run.Arrays[BAKED].IsSet();
  if (bakes)
    arete::FindArray(run.Arrays[BAKED], given.Surface, "BakeArray");
  arete::CheckTextureSize(this->TextureSize);

  arete::Views views;
  const arete_surface view = arete::VisibleSurface(views, given.Surface);
  arete_parameterization_options options = arete_parameterization_defaults();
  options.execution = run.Execution;
  this->ApplyTo(options.solver);
  options.weights = static_cast<arete_weights>(this->Weights);
  options.boundary = static_cast<arete_boundary>(this->Boundary);
  options.cuts = static_cast<arete_cuts>(this->Cuts);
  options.method = static_cast<arete_laplace_method>(this->Solver);
  options.chart_padding = this->ChartPadding;
  options.reorder = this->Reorder;
  options.maximum_stretch = this->MaximumStretch;
  if (run.Arrays[SEAMS].IsSet()) {
    const arete::ChosenArray chosen =
        arete::FindArray(run.Arrays[SEAMS], given.Surface, "SeamArray");
    arete::RequireScalar(chosen.Array, "SeamArray");
    options.seams[0] = SeamsOf(views, chosen, given.Surface);
  }
  options.seams[1] = SelectedSeams(views, given.Surface);
  if (run.Arrays[PINS].IsSet())
    options.pins = PinsOf(views, run.Arrays[PINS], given.Surface);
  arete::Owned<arete_parameterization_result, arete_parameterization_result_free> result;
  arete_parameterize(&view, &options, &result, &run.Status);
  arete::Check(run.Status);

  auto *surface = run.Output<vtkPolyData>(SURFACE);
  surface->ShallowCopy(given.Surface);
  FollowSeams(result, surface);
  auto *texture = run.Output<vtkImageData>(TEXTURE);
  arete::ProgressShare rest{run.Execution, this->GetProgress(), 1};
  if (bakes)
    arete::Bake(surface, result.uv, arete::FindArray(run.Arrays[BAKED], surface, "BakeArray"),
                this->TextureSize, rest.Execution(), texture);
  else
    arete::DrawChecker(this->TextureSize, run.Execution, texture);
  AddMap(result, given.InputPoints, surface);
  this->Report(result.convergence, surface->GetFieldData(), run.Output<vtkTable>(CONVERGENCE));

  auto *flattened = run.Output<vtkPolyData>(FLATTENED);
  flattened->ShallowCopy(surface);
  flattened->SetPoints(this->TrueSize ? AtTrueSize(result)
                                      : arete::AdoptPoints(result.flat_points, result.point_count));
  // They belong to the curved surface.
  flattened->GetPointData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
  flattened->GetCellData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
}
