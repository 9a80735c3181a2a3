#include "Elasticity/Deformations.h"
#include "Intake/Surfaces/Surfaces.h"

#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkUnstructuredGrid.h>

namespace arete {
namespace {

void AddFields(arete_fields &fields, vtkFieldData *target) {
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
}

// `ids` has the place of each of the block's points in the arrays.
void AddResults(vtkFieldData *arrays, vtkIdType count,
                const std::function<vtkIdType(vtkIdType)> &ids, vtkDataSet *block) {
  for (int i = 0; i < arrays->GetNumberOfArrays(); i++) {
    vtkDataArray *whole = arrays->GetArray(i);
    block->GetPointData()->AddArray(count == whole->GetNumberOfTuples()
                                        ? vtkSmartPointer<vtkDataArray>(whole)
                                        : Gathered(whole, count, ids));
  }
  ActivateResults(block->GetPointData());
}

void SetPoints(vtkPointSet *block, vtkDataArray *coordinates, double scale) {
  vtkNew<vtkPoints> points;
  points->SetData(coordinates);
  block->SetPoints(points);
  // They belong to the shape at rest.
  if (scale != 0) {
    block->GetPointData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
    block->GetCellData()->SetActiveAttribute(-1, vtkDataSetAttributes::NORMALS);
  }
}

// One block's part of a subdivided surface. Its triangles, and their midpoints, follow each other.
struct Piece {
  int64_t FirstPoint, Points, FirstCell, FirstTriangle, Triangles, FirstMidpoint = 0, Midpoints = 0;

  int64_t Own(int64_t point) const {
    return point >= this->FirstMidpoint && this->Midpoints > 0
               ? point - this->FirstMidpoint + this->Points
               : point - this->FirstPoint;
  }
  int64_t InWhole(int64_t own) const {
    return own < this->Points ? this->FirstPoint + own : this->FirstMidpoint + own - this->Points;
  }
};

void FindMidpoints(const arete_subdivision &fine, int64_t given, Piece &piece) {
  const int64_t *corners = fine.triangle_points + 3 * piece.FirstTriangle;
  int64_t least = INT64_MAX, most = -1;
  for (const auto &[low, high] :
       MapRanges(3 * piece.Triangles, LightGrain, [&](int64_t first, int64_t end) {
         std::pair<int64_t, int64_t> own{INT64_MAX, -1};
         for (int64_t k = first; k < end; k++)
           own = corners[k] < given
                     ? own
                     : std::pair{std::min(own.first, corners[k]), std::max(own.second, corners[k])};
         return own;
       })) {
    least = std::min(least, low);
    most = std::max(most, high);
  }
  piece.FirstMidpoint = most < 0 ? given : least;
  piece.Midpoints = most < 0 ? 0 : most + 1 - least;
}

void Subdivide(const arete_subdivision &fine, const ClosedSurface &surface, const Piece &piece,
               vtkPointSet *block) {
  auto *polygons = vtkPolyData::SafeDownCast(block);
  const int64_t before =
      piece.FirstCell +
      (polygons ? polygons->GetNumberOfVerts() + polygons->GetNumberOfLines() : 0);
  const auto corners = NewArray<int64_t>(nullptr, 3 * piece.Triangles);
  std::vector<int64_t> sources(piece.Triangles), ends(2 * piece.Midpoints);
  ForEach(3 * piece.Triangles, [&](int64_t k) {
    corners->SetValue(k, piece.Own(fine.triangle_points[3 * piece.FirstTriangle + k]));
  });
  ForEach(piece.Triangles, [&](int64_t k) {
    sources[k] = surface.CellOf(fine.source_cell[piece.FirstTriangle + k]) - before;
  });
  ForEach(2 * piece.Midpoints, [&](int64_t k) {
    ends[k] =
        piece.Own(fine.midpoint_ends[2 * (piece.FirstMidpoint - surface.View.points.count) + k]);
  });
  vtkNew<vtkCellArray> triangles;
  triangles->SetData(3, corners);
  AppendMidpoints(block, ends.data(), piece.Midpoints);
  if (polygons)
    ReplaceFaces(polygons, triangles, vtkNew<vtkCellArray>(), sources.data());
  else
    ReplaceCells(vtkUnstructuredGrid::SafeDownCast(block), triangles, sources.data());
}

} // namespace

void AddSummary(arete_elasticity_result &result, int conditions, vtkFieldData *fields) {
  AddField(fields, "MaximumVonMises", result.maximum_von_mises);
  AddField(fields, "MaximumVonMisesLocation", result.maximum_von_mises_location, 3);
  if (!std::isnan(result.estimated_error))
    AddField(fields, "EstimatedError", result.estimated_error);
  AddField(fields, "SolidVolume", result.solid_volume);
  AddField(fields, "SolidBounds", result.solid_bounds, 6);
  AddField(fields, "DegreesOfFreedom", result.degrees_of_freedom);
  AddField(fields, "StrainEnergy", result.strain_energy);
  AddField(fields, "RemovedElements", result.removed_elements);
  fields->AddArray(Adopt(result.reactions, "Reactions", conditions, 3));
  fields->AddArray(Adopt(result.reaction_moments, "ReactionMoments", conditions, 3));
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
  ActivateResults(grid->GetPointData());
  ActivateResults(grid->GetCellData());
}

vtkSmartPointer<vtkFieldData> AdoptPointArrays(arete_elasticity_result &result) {
  auto arrays = vtkSmartPointer<vtkFieldData>::New();
  AddFields(result.fields, arrays);
  if (result.solid)
    arrays->AddArray(Adopt(result.solid, "Solid", result.fields.count));
  return arrays;
}

void ActivateResults(vtkDataSetAttributes *target) {
  target->SetActiveScalars("VonMises");
  if (target->HasArray("Displacement"))
    target->SetActiveVectors("Displacement");
}

void DeformBlock(vtkFieldData *arrays, vtkIdType first, double scale, vtkDataSet *block) {
  const vtkIdType count = block->GetNumberOfPoints();
  AddResults(
      arrays, count, [=](vtkIdType i) { return first + i; }, block);
  auto *movable = vtkPointSet::SafeDownCast(block);
  if (!movable || scale == 0 || count == 0)
    return;
  const auto moved = NewArray<double>("Points", count, 3);
  const double *displacement =
      vtkDoubleArray::SafeDownCast(arrays->GetArray("Displacement"))->GetPointer(3 * first);
  ForEach(count, [&](vtkIdType point) {
    double *position = moved->GetPointer(3 * point);
    block->GetPoint(point, position);
    for (int axis = 0; axis < 3; axis++)
      position[axis] += scale * displacement[3 * point + axis];
  });
  SetPoints(movable, moved, scale);
}

void DeformSurface(arete_elasticity_result &result, double scale, const ClosedSurface &surface,
                   const std::vector<Block> &blocks) {
  const arete_subdivision &fine = result.subdivision;
  const auto moved = Adopt(result.moved_points, "Points", result.fields.count, 3);
  const auto arrays = AdoptPointArrays(result);
  const int64_t *sources = fine.source_cell, *last = sources + fine.triangle_count,
                *next = std::lower_bound(sources, last, surface.FirstFace);
  int64_t firstPoint = surface.FirstPoint, firstCell = 0;
  for (const Block &block : blocks) {
    vtkDataSet *data = block.Set();
    const int64_t endCell = firstCell + data->GetNumberOfCells(),
                  *end = std::partition_point(next, last, [&](int64_t face) {
                    return face < surface.EndFace && surface.CellOf(face) < endCell;
                  });
    Piece piece{firstPoint, data->GetNumberOfPoints(), std::exchange(firstCell, endCell),
                next - sources, end - next};
    firstPoint += piece.Points;
    next = end;
    if (piece.Triangles == 0 || !(data->IsA("vtkPolyData") || data->IsA("vtkUnstructuredGrid"))) {
      DeformBlock(arrays, piece.FirstPoint, scale, data);
      continue;
    }
    FindMidpoints(fine, surface.View.points.count, piece);
    Subdivide(fine, surface, piece, vtkPointSet::SafeDownCast(data));
    const auto inWhole = [&](vtkIdType own) { return piece.InWhole(own); };
    AddResults(arrays, piece.Points + piece.Midpoints, inWhole, data);
    SetPoints(vtkPointSet::SafeDownCast(data),
              Gathered(moved, piece.Points + piece.Midpoints, inWhole), scale);
  }
}

} // namespace arete
