#include "Homogenization/StiffnessOutputs.h"

#include "Common/Outputs.h"

#include <vtkBoundingBox.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkSphereSource.h>
#include <vtkStringArray.h>
#include <vtkTable.h>

#include <array>

namespace arete {
namespace {

using Names = std::array<const char *, 6>;
constexpr Names Components = {"XX", "YY", "ZZ", "XY", "YZ", "XZ"};

// Of the outer faces of the box's samples.
vtkBoundingBox BoundsOf(const arete_extent &box, const arete_grid &grid) {
  vtkBoundingBox bounds;
  for (int corner = 0; corner < 8; corner++) {
    double point[3] = {grid.origin[0], grid.origin[1], grid.origin[2]};
    for (int axis = 0; axis < 3; axis++) {
      const double place =
          static_cast<double>((corner >> axis & 1 ? box.upper : box.lower)[axis]) - 0.5;
      for (int i = 0; i < 3; i++)
        point[i] += place * grid.step[axis][i];
    }
    bounds.AddPoint(point);
  }
  return bounds;
}

void AddNames(const char *name, const Names &names, vtkTable *table) {
  vtkNew<vtkStringArray> column;
  column->SetName(name);
  for (const char *each : names)
    column->InsertNextValue(each);
  table->AddColumn(column);
}

template <typename Value> void AddColumn(const char *name, vtkTable *table, Value valueOf) {
  const auto column = NewArray<double>(name, 6);
  for (int row = 0; row < 6; row++)
    column->SetValue(row, valueOf(row));
  table->AddColumn(column);
}

void AddNamedField(vtkFieldData *fields, const char *name, const double values[3],
                   const std::array<const char *, 3> &components) {
  AddField(fields, name, values, 3);
  for (int i = 0; i < 3; i++)
    fields->GetArray(name)->SetComponentName(i, components[i]);
}

} // namespace

// In steps of 3 degrees, which meet the axes and the diagonals of their planes.
void DrawYoungsModulus(const arete_stiffness_result &result, const arete_grid *grid,
                       vtkPolyData *surface) {
  vtkNew<vtkSphereSource> sphere;
  sphere->SetRadius(1);
  sphere->SetThetaResolution(120);
  sphere->SetPhiResolution(61);
  sphere->GenerateNormalsOff();
  sphere->SetOutputPointsPrecision(vtkAlgorithm::DOUBLE_PRECISION);
  sphere->Update();
  surface->ShallowCopy(sphere->GetOutput());
  vtkPoints *points = surface->GetPoints();
  const vtkIdType count = points->GetNumberOfPoints();
  const auto moduli = NewArray<double>("YoungsModulus", count);
  for (vtkIdType i = 0; i < count; i++)
    moduli->SetValue(i, arete_youngs_modulus_along(&result, points->GetPoint(i)));
  surface->GetPointData()->SetScalars(moduli);
  double centre[3] = {0, 0, 0}, scale = 1;
  if (const double greatest = moduli->GetRange()[1]; grid) {
    const vtkBoundingBox bounds = BoundsOf(result.box, *grid);
    bounds.GetCenter(centre);
    scale = greatest > 0 ? bounds.GetMaxLength() / (2 * greatest) : 0;
  }
  for (vtkIdType i = 0; i < count; i++) {
    double point[3];
    points->GetPoint(i, point);
    for (int axis = 0; axis < 3; axis++)
      point[axis] = centre[axis] + scale * moduli->GetValue(i) * point[axis];
    points->SetPoint(i, point);
  }
  points->Modified();
}

void Tabulate(const arete_stiffness_result &result, vtkTable *table) {
  AddNames("Component", Components, table);
  for (int column = 0; column < 6; column++)
    AddColumn(Components[column], table, [&](int row) { return result.stiffness[row][column]; });
  AddColumn("Modulus", table, [&](int row) {
    return (row < 3 ? result.youngs_moduli : result.shear_moduli)[row % 3];
  });
  AddNames("PoissonAxes", {"YX", "ZY", "ZX", "XY", "YZ", "XZ"}, table);
  AddColumn("PoissonRatio", table, [&](int row) {
    const double ratio = result.poisson_ratios[row % 3], *moduli = result.youngs_moduli;
    return row >= 3 || ratio == 0 ? ratio : ratio * moduli[row == 0 ? 1 : 2] / moduli[row % 2];
  });
  AddColumn("VolumeFraction", table, [&](int /*row*/) { return result.volume_fraction; });
}

void AddStiffnessFields(const arete_stiffness_result &result, const arete_grid &grid,
                        vtkFieldData *fields) {
  const auto stiffness = NewArray<double>("Stiffness", 6, 6);
  for (int i = 0; i < 6; i++) {
    stiffness->SetTypedTuple(i, result.stiffness[i]);
    stiffness->SetComponentName(i, Components[i]);
  }
  fields->AddArray(stiffness);
  AddNamedField(fields, "YoungsModuli", result.youngs_moduli, {"X", "Y", "Z"});
  AddNamedField(fields, "ShearModuli", result.shear_moduli, {"XY", "YZ", "XZ"});
  AddNamedField(fields, "PoissonRatios", result.poisson_ratios, {"XY", "YZ", "XZ"});
  AddField(fields, "VolumeFraction", result.volume_fraction);
  double bounds[6];
  BoundsOf(result.box, grid).GetBounds(bounds);
  AddField(fields, "SampleBounds", bounds, 6);
  AddField(fields, "DegreesOfFreedom", result.degrees_of_freedom);
  AddField(fields, "RemovedElements", result.removed_elements);
  AddField(fields, "Iterations", result.iterations);
  AddField(fields, "Residual", result.residual);
  AddField(fields, "Converged", static_cast<int>(result.converged));
}

} // namespace arete
