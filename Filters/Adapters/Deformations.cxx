#include "Deformations.h"
#include "Meshes.h"
#include "Surfaces.h"

#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkUnstructuredGrid.h>

namespace arete {
namespace {

void ActivateFields(vtkDataSetAttributes *target) {
  target->SetActiveScalars("VonMises");
  if (target->HasArray("Displacement"))
    target->SetActiveVectors("Displacement");
}

void AddFields(arete_fields &fields, vtkDataSetAttributes *target) {
  if (fields.displacement)
    target->AddArray(Adopt(fields.displacement, "Displacement", fields.count, 3));
  target->AddArray(Adopt(fields.strain, "Strain", fields.count, 6));
  target->AddArray(Adopt(fields.stress, "Stress", fields.count, 6));
  auto principal = Adopt(fields.principal_stress, "PrincipalStress", fields.count, 3);
  int component = 0;
  for (const char *name : {"Maximum", "Middle", "Minimum"})
    principal->SetComponentName(component++, name);
  target->AddArray(principal);
  target->AddArray(Adopt(fields.von_mises, "VonMises", fields.count));
  target->AddArray(Adopt(fields.strain_energy_density, "StrainEnergyDensity", fields.count));
  ActivateFields(target);
}

void Subdivide(arete_subdivision &fine, vtkPolyData *surface) {
  vtkNew<vtkCellArray> triangles;
  triangles->SetData(3, Adopt(fine.triangle_points, nullptr, 3 * fine.triangle_count));
  AppendMidpoints(surface, fine.midpoint_ends, fine.midpoint_count);
  ReplaceFaces(surface, triangles, vtkNew<vtkCellArray>(), fine.source_cell);
}

void MovePoints(vtkPointSet *data, vtkDataArray *coordinates, double scale) {
  vtkNew<vtkPoints> points;
  points->SetData(coordinates);
  data->SetPoints(points);
  // They belong to the shape at rest.
  if (scale != 0) {
    data->GetPointData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
    data->GetCellData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
  }
}

} // namespace

void AddSummary(arete_elasticity_result &result, int conditions, vtkFieldData *fields) {
  AddField(fields, "MaximumVonMises", result.maximum_von_mises);
  AddField(fields, "MaximumVonMisesLocation", result.maximum_von_mises_location, 3);
  AddField(fields, "SolidVolume", result.solid_volume);
  AddField(fields, "SolidBounds", result.solid_bounds, 6);
  AddField(fields, "DegreesOfFreedom", result.degrees_of_freedom);
  AddField(fields, "StrainEnergy", result.strain_energy);
  AddField(fields, "RemovedElements", result.removed_elements);
  fields->AddArray(Adopt(result.reactions, "Reactions", conditions, 3));
}

void AdoptElements(arete_element_mesh &mesh, vtkUnstructuredGrid *grid) {
  const vtkIdType count = mesh.at_elements.count;
  grid->SetPoints(AdoptPoints(mesh.points, mesh.at_nodes.count));
  if (mesh.types) {
    grid->SetCells(Adopt(mesh.types, nullptr, count),
                   AdoptCells(mesh.offsets, mesh.connectivity, count));
  } else {
    vtkNew<vtkCellArray> cells;
    cells->SetData(8, Adopt(mesh.connectivity, nullptr, 8 * count));
    grid->SetCells(VTK_HEXAHEDRON, cells);
  }
  grid->GetPointData()->AddArray(Adopt(mesh.condition_id, "ConditionId", mesh.at_nodes.count));
  AddFields(mesh.at_nodes, grid->GetPointData());
  AddFields(mesh.at_elements, grid->GetCellData());
}

void Deform(arete_elasticity_result &result, double scale, const std::vector<Block> &blocks) {
  const vtkIdType total = result.fields.count, midpoints = result.subdivision.midpoint_count;
  if (result.subdivision.triangle_count > 0)
    Subdivide(result.subdivision, vtkPolyData::SafeDownCast(blocks[0].Data));
  vtkNew<vtkPointData> all;
  AddFields(result.fields, all);
  if (result.solid)
    all->AddArray(Adopt(result.solid, "Solid", total));
  const auto moved = Adopt(result.moved_points, "Points", total, 3);
  vtkIdType first = 0;
  for (const Block &block : blocks) {
    vtkDataSetAttributes *target = block.Data->GetAttributes(vtkDataObject::POINT);
    const vtkIdType count =
        blocks.size() == 1 ? total : block.Data->GetNumberOfElements(vtkDataObject::POINT);
    for (int i = 0; i < all->GetNumberOfArrays(); i++)
      target->AddArray(Slice(all->GetArray(i), first, count));
    ActivateFields(target);
    if (auto *movable = vtkPointSet::SafeDownCast(block.Data);
        movable && (scale != 0 || midpoints > 0))
      MovePoints(movable, Slice(moved, first, count), scale);
    first += count;
  }
}

} // namespace arete
