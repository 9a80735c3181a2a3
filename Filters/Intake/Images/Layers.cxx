#include "Intake/Images/Layers.h"
#include "Intake/Cells.h"
#include "Intake/Images/Resampling.h"
#include "Intake/Masks.h"
#include "Intake/Planes.h"

#include <vtkCellData.h>
#include <vtkGenericCell.h>
#include <vtkPointData.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <cmath>

namespace arete {
namespace {

struct Solids {
  vtkDataSet *Data;
  const uint8_t *Hidden;

  bool Has(vtkIdType cell) const {
    return !(this->Hidden && this->Hidden[cell]) &&
           DimensionOfCell(this->Data->GetCellType(cell)) == 3;
  }

  vtkVector3d Point(vtkIdType id) const { return vtkVector3d(FinitePoint(this->Data, id).data()); }

  // The least and the greatest.
  std::array<double, 2> Heights(vtkIdList &ids, const vtkVector3d &normal) const {
    std::array<double, 2> range{INFINITY, -INFINITY};
    for (const vtkIdType id : ids) {
      const double height = this->Point(id).Dot(normal);
      range = {std::min(range[0], height), std::max(range[1], height)};
    }
    return range;
  }
};

struct Plane {
  vtkVector3d Normal, Through;
};

// Those that halve the cell along its faces, or along two opposite edges of a tetrahedron.
std::vector<Plane> PlanesOfCell(const Solids &solids, vtkIdType id) {
  vtkNew<vtkGenericCell> cell;
  solids.Data->GetCell(id, cell);
  std::vector<vtkVector3d> normals;
  for (int face = 0; face < cell->GetNumberOfFaces(); face++) {
    vtkIdList &ids = *cell->GetFace(face)->GetPointIds();
    const auto offset = [&](vtkIdType i) {
      return solids.Point(ids.GetId(i)) - solids.Point(ids.GetId(0));
    };
    vtkVector3d &widest = normals.emplace_back(0.0);
    for (vtkIdType i = 2; i < ids.GetNumberOfIds(); i++)
      if (const vtkVector3d cross = offset(i - 1).Cross(offset(i)); cross.Norm() > widest.Norm())
        widest = cross;
  }
  const auto corner = [&](int i) { return solids.Point(cell->GetPointId(i)); };
  for (int k = 0; k < 3 && cell->GetCellType() == VTK_TETRA; k++)
    normals.push_back((corner(3) - corner(k)).Cross(corner((k + 1) % 3) - corner((k + 2) % 3)));
  std::vector<Plane> planes;
  for (vtkVector3d normal : normals) {
    const auto repeats = [&](const Plane &other) {
      return other.Normal.Cross(normal).Norm() < 0.01;
    };
    if (!(normal.Normalize() > 0) || std::any_of(planes.begin(), planes.end(), repeats))
      continue;
    normal = Upward(normal);
    const auto [low, high] = solids.Heights(*cell->GetPointIds(), normal);
    if (high > low)
      planes.push_back({normal, corner(0) + normal * ((low + high) / 2 - corner(0).Dot(normal))});
  }
  return planes;
}

std::vector<Plane> PlanesToTry(const Team &team, const std::vector<Solids> &all) {
  std::string own;
  for (const Solids &solids : all)
    for (vtkIdType cell = 0; own.empty() && cell < solids.Data->GetNumberOfCells(); cell++)
      if (solids.Has(cell))
        for (const Plane &plane : PlanesOfCell(solids, cell))
          Append(own, plane);
  return ItemsIn<Plane>(team.FromFirst(own));
}

// Whether each cell has a bottom below the plane, a top above it, and no points between them.
bool AllCross(const Solids &solids, const Plane &plane) {
  // The normal of one small cell is this uncertain, if its points are rounded.
  constexpr double Tilt = 2e-3;
  std::atomic<bool> cross{true};
  ForEachRange(solids.Data->GetNumberOfCells(), CellGrain, [&](vtkIdType first, vtkIdType end) {
    vtkNew<vtkIdList> ids;
    for (vtkIdType cell = first; cell < end && cross; cell++) {
      if (!solids.Has(cell))
        continue;
      solids.Data->GetCellPoints(cell, ids);
      const auto [low, high] = solids.Heights(*ids.Get(), plane.Normal);
      const double middle = (low + high) / 2, quarter = (high - low) / 4,
                   off = std::abs(middle - plane.Through.Dot(plane.Normal));
      for (const vtkIdType id : *ids.Get())
        if (const vtkVector3d point = solids.Point(id);
            std::abs(point.Dot(plane.Normal) - middle) < quarter ||
            off > quarter + Tilt * (point - plane.Through).Norm())
          cross = false;
    }
  });
  return cross;
}

// Each of its tuples is the mean of two given ones.
using Pair = std::array<vtkIdType, 2>;

struct Section {
  std::vector<Pair> Cells, Edges;
  std::vector<vtkIdType> Starts; // of each cell's edges
};

// The edges from the bottom to the top, in their order around the cell.
void AddFace(const Solids &solids, vtkGenericCell &cell, const vtkVector3d &normal,
             std::vector<Pair> &edges) {
  const auto [low, high] = solids.Heights(*cell.GetPointIds(), normal);
  const auto isUp = [&, middle = (low + high) / 2](vtkIdType id) {
    return solids.Point(id).Dot(normal) > middle;
  };
  const auto placeOf = [&](const Pair &edge) {
    return (solids.Point(edge[0]) + solids.Point(edge[1])) * 0.5;
  };
  std::vector<std::pair<double, Pair>> ring;
  vtkVector3d sum(0.0);
  for (int i = 0; i < cell.GetNumberOfEdges(); i++) {
    vtkCell *line = cell.GetEdge(i);
    if (const Pair edge{line->GetPointId(0), line->GetPointId(1)}; isUp(edge[0]) != isUp(edge[1])) {
      ring.emplace_back(0, edge);
      sum = sum + placeOf(edge);
    }
  }
  if (ring.size() < 3)
    return;
  const vtkVector3d centre = sum * (1 / static_cast<double>(ring.size())),
                    start = placeOf(ring[0].second) - centre;
  for (size_t i = 1; i < ring.size(); i++) {
    const vtkVector3d spoke = placeOf(ring[i].second) - centre;
    ring[i].first = M_PI - std::atan2(start.Cross(spoke).Dot(normal), -start.Dot(spoke));
  }
  std::sort(ring.begin() + 1, ring.end());
  for (const auto &corner : ring)
    edges.push_back(corner.second);
}

Section SectionOf(const Solids &solids, const vtkVector3d &normal) {
  const vtkIdType count = solids.Data->GetNumberOfCells();
  // The first call builds tables.
  if (count > 0)
    solids.Data->GetCell(0, vtkNew<vtkGenericCell>());
  const auto parts = MapRanges(count, CellGrain, [&](vtkIdType first, vtkIdType end) {
    Section own;
    vtkNew<vtkGenericCell> cell;
    for (vtkIdType id = first; id < end; id++) {
      if (!solids.Has(id))
        continue;
      const size_t start = own.Edges.size();
      solids.Data->GetCell(id, cell);
      AddFace(solids, *cell.Get(), normal, own.Edges);
      if (own.Edges.size() > start) {
        own.Cells.push_back({id, id});
        own.Starts.push_back(static_cast<vtkIdType>(start));
      }
    }
    return own;
  });
  std::vector<Pair> before{{0, 0}};
  for (const Section &part : parts)
    before.push_back({before.back()[0] + static_cast<vtkIdType>(part.Cells.size()),
                      before.back()[1] + static_cast<vtkIdType>(part.Edges.size())});
  const auto [cells, edges] = before.back();
  Section all{std::vector<Pair>(cells), std::vector<Pair>(edges),
              std::vector<vtkIdType>(cells + 1, edges)};
  ForEachRange(static_cast<int64_t>(parts.size()), 1, [&](int64_t i, int64_t) {
    std::copy(parts[i].Cells.begin(), parts[i].Cells.end(), all.Cells.begin() + before[i][0]);
    std::copy(parts[i].Edges.begin(), parts[i].Edges.end(), all.Edges.begin() + before[i][1]);
    std::transform(parts[i].Starts.begin(), parts[i].Starts.end(),
                   all.Starts.begin() + before[i][0],
                   [&](vtkIdType start) { return start + before[i][1]; });
  });
  return all;
}

void AddMeans(vtkFieldData *given, vtkIdType tuples, const std::vector<Pair> &pairs,
              vtkFieldData *target) {
  const auto count = static_cast<vtkIdType>(pairs.size());
  for (int i = 0; i < given->GetNumberOfArrays(); i++) {
    vtkDataArray *from = given->GetArray(i);
    if (!from || from->GetNumberOfTuples() != tuples ||
        from == given->GetArray(vtkDataSetAttributes::GhostArrayName()))
      continue;
    const int type = from->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : from->GetDataType();
    const auto means = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
    means->SetName(from->GetName());
    means->SetNumberOfComponents(from->GetNumberOfComponents());
    SetLength(means, count);
    ForEach(count, [&](vtkIdType at) {
      for (int k = 0; k < from->GetNumberOfComponents(); k++)
        means->SetComponent(at, k,
                            from->GetComponent(pairs[at][0], k) / 2 +
                                from->GetComponent(pairs[at][1], k) / 2);
    });
    target->AddArray(means);
  }
}

vtkSmartPointer<vtkDataSet> GridOf(const Solids &solids, const Section &section) {
  const auto cells = static_cast<vtkIdType>(section.Cells.size()),
             corners = static_cast<vtkIdType>(section.Edges.size());
  vtkNew<vtkPoints> points;
  // The type tells how far from a plane their rounding may have put them.
  points->SetDataType(HasFloatPoints(solids.Data) ? VTK_FLOAT : VTK_DOUBLE);
  SetLength(points->GetData(), corners);
  const auto ids = NewArray<int64_t>(nullptr, corners),
             offsets = NewArray<int64_t>(nullptr, cells + 1);
  const auto types = NewArray<uint8_t>(nullptr, cells);
  ForEach(corners, [&](vtkIdType i) {
    const auto [a, b] = section.Edges[i];
    points->SetPoint(i, ((solids.Point(a) + solids.Point(b)) * 0.5).GetData());
    ids->SetValue(i, i);
  });
  ForEach(cells + 1, [&](vtkIdType i) { offsets->SetValue(i, section.Starts[i]); });
  ForEach(cells, [&](vtkIdType i) {
    const vtkIdType size = section.Starts[i + 1] - section.Starts[i];
    types->SetValue(i, size == 3 ? VTK_TRIANGLE : size == 4 ? VTK_QUAD : VTK_POLYGON);
  });
  vtkNew<vtkCellArray> faces;
  faces->SetData(offsets.Get(), ids.Get());
  auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
  grid->SetPoints(points);
  grid->SetCells(vtkUnsignedCharArray::SafeDownCast(types), faces);
  vtkDataSet *data = solids.Data;
  AddMeans(data->GetPointData(), data->GetNumberOfPoints(), section.Edges, grid->GetPointData());
  AddMeans(data->GetCellData(), data->GetNumberOfCells(), section.Cells, grid->GetCellData());
  return grid;
}

} // namespace

std::optional<FlatGrid> MiddleOfLayer(const Team &team, const std::vector<Block> &blocks) {
  Views views;
  std::vector<Solids> all;
  for (const Block &block : blocks) {
    CheckPointIds(block.Set());
    all.push_back({block.Set(), HiddenIn(views, block.Set(), true, true)});
  }
  std::vector<Plane> crossed;
  for (const Plane &plane : PlanesToTry(team, all))
    if (team.All(std::all_of(all.begin(), all.end(),
                             [&](const Solids &solids) { return AllCross(solids, plane); })))
      crossed.push_back(plane);
  // A row of cells has two middles.
  if (crossed.size() != 1)
    return {};
  FlatGrid flat;
  for (size_t i = 0; i < all.size(); i++)
    if (const Section section = SectionOf(all[i], crossed[0].Normal); !section.Cells.empty())
      flat.Blocks.emplace_back(blocks[i]).Data = flat.Kept.emplace_back(GridOf(all[i], section));
  if (const auto normal = CommonPlane(team, flat.Blocks); !normal || !(normal->Norm() > 0))
    return {};
  flat.Points = PointsOnAllRanks(team, blocks) / 2;
  return flat;
}

} // namespace arete
