#include "Drawing/Marks.h"
#include "Common/Versions.h"
#include "Intake/Masks.h"

#include <vtkArrowSource.h>
#include <vtkCellData.h>
#include <vtkConeSource.h>
#include <vtkMath.h>
#include <vtkPointData.h>

#include <memory>

namespace arete {
namespace {

using Vector = vtkVector3d;

// Coloured triangles, each with points of its own.
class Drawing {
public:
  void Begin(int index, arete_condition_type type) {
    static constexpr uint8_t Blue[] = {30, 110, 255}, Cyan[] = {20, 200, 220},
                             Green[] = {20, 190, 90}, Red[] = {240, 50, 30};
    this->Index = index;
    this->Color = type == ARETE_FIXED          ? Blue
                  : type == ARETE_SLIDING      ? Cyan
                  : type == ARETE_DISPLACEMENT ? Green
                                               : Red;
  }

  void Add(const Vector &a, const Vector &b, const Vector &c, bool isArrow) {
    for (const Vector *corner : {&a, &b, &c})
      this->Points->InsertNextTypedTuple(corner->GetData());
    this->Colors->InsertNextTypedTuple(this->Color);
    this->Ids->InsertNextValue(this->Index);
    this->Arrows->InsertNextValue(isArrow);
  }

  // A shape that runs from 0 to 1 along X.
  void AddGlyph(vtkPolyData *shape, const Vector &from, const Vector &along) {
    Vector y, z;
    vtkMath::Perpendiculars(along.GetData(), y.GetData(), z.GetData(), 0);
    const auto place = [&](vtkIdType point) {
      Vector p;
      shape->GetPoint(point, p.GetData());
      return from + p[0] * along + along.Norm() * (p[1] * y + p[2] * z);
    };
    vtkNew<vtkIdList> ids;
    for (vtkIdType cell = 0; cell < shape->GetNumberOfCells(); cell++) {
      shape->GetCellPoints(cell, ids);
      for (vtkIdType k = 2; k < ids->GetNumberOfIds(); k++)
        this->Add(place(ids->GetId(0)), place(ids->GetId(k - 1)), place(ids->GetId(k)), true);
    }
  }

  vtkSmartPointer<vtkPolyData> Finish() const {
    auto all = vtkSmartPointer<vtkPolyData>::New();
    vtkNew<vtkPoints> points;
    points->SetData(this->Points);
    all->SetPoints(points);
    all->SetPolys(SeparateCells(this->Ids->GetNumberOfValues(), 3));
    all->GetCellData()->SetScalars(this->Colors);
    all->GetCellData()->AddArray(this->Ids);
    all->GetCellData()->AddArray(this->Arrows);
    return all;
  }

private:
  int Index = 0;
  const uint8_t *Color = nullptr;
  ArrayPointer<double> Points = NewArray<double>("Points", 0, 3);
  ArrayPointer<uint8_t> Colors = NewArray<uint8_t>("Colors", 0, 3);
  ArrayPointer<int32_t> Ids = NewArray<int32_t>("ConditionId", 0);
  ArrayPointer<uint8_t> Arrows = NewArray<uint8_t>("IsArrow", 0);
};

struct Anchor {
  Vector Place, Normal, Value;
};

double AreaOf(const arete_patch &patch) {
  const Vector a(patch.corners[0]);
  return (Vector(patch.corners[1]) - a).Cross(Vector(patch.corners[2]) - a).Norm() / 2;
}

// Evenly by area.
std::vector<Anchor> Sample(const arete_patch *first, const arete_patch *end) {
  constexpr int Count = 1000;
  double total = 0, passed = 0;
  for (const arete_patch *patch = first; patch < end; patch++)
    total += AreaOf(*patch);
  std::vector<Anchor> samples;
  for (const arete_patch *patch = first; patch < end; patch++)
    for (passed += AreaOf(*patch);
         (static_cast<double>(samples.size()) + 0.5) * total < Count * passed;) {
      // A sequence of low discrepancy in the square, folded into the triangle.
      const auto n = static_cast<double>(samples.size());
      const double s = std::fmod(0.5 + 0.7548776662 * n, 1),
                   t = std::fmod(0.5 + 0.569840291 * n, 1), u = s + t > 1 ? 1 - s : s,
                   v = s + t > 1 ? 1 - t : t;
      samples.push_back({(1 - u - v) * Vector(patch->corners[0]) + u * Vector(patch->corners[1]) +
                             v * Vector(patch->corners[2]),
                         Vector(patch->normal), Vector(patch->value)});
    }
  return samples;
}

size_t Nearest(const std::vector<Anchor> &anchors, const Vector &place) {
  return std::min_element(anchors.begin(), anchors.end(),
                          [&](const Anchor &a, const Anchor &b) {
                            return (a.Place - place).SquaredNorm() <
                                   (b.Place - place).SquaredNorm();
                          }) -
         anchors.begin();
}

// Some of the samples, well apart: Lloyd's iteration from the farthest points.
std::vector<Anchor> Spread(const std::vector<Anchor> &samples, size_t count) {
  std::vector<Anchor> chosen{samples[0]};
  const auto gap = [&](const Anchor &sample) {
    return (chosen[Nearest(chosen, sample.Place)].Place - sample.Place).SquaredNorm();
  };
  while (chosen.size() < count)
    chosen.push_back(*std::max_element(samples.begin(), samples.end(),
                                       [&](auto &a, auto &b) { return gap(a) < gap(b); }));
  for (int round = 0; round < 20; round++) {
    std::vector<std::pair<Vector, double>> sums(count, {Vector(0.0), 0});
    for (const Anchor &sample : samples) {
      auto &[sum, number] = sums[Nearest(chosen, sample.Place)];
      sum = sum + sample.Place;
      number++;
    }
    for (size_t i = 0; i < count; i++)
      if (sums[i].second > 0)
        chosen[i] = samples[Nearest(samples, 1 / sums[i].second * sums[i].first)];
  }
  return chosen;
}

// A Moment is drawn as arrows that go around, and a Bearing as its pressure.
void ShowSpread(const arete_condition &condition, std::vector<Anchor> &samples) {
  Vector middle(0.0);
  for (const Anchor &sample : samples)
    middle = middle + 1.0 / static_cast<double>(samples.size()) * sample.Place;
  for (Anchor &at : samples)
    if (condition.type == ARETE_MOMENT)
      at.Value = at.Value.Cross(at.Place - middle);
    else if (condition.type == ARETE_BEARING)
      at.Value = std::min(at.Value.Dot(at.Normal), 0.0) * at.Normal;
}

// They stay outside the solid: an arrow that pushes ends on it, and one that pulls starts there.
void DrawArrows(const arete_condition &condition, const std::vector<Anchor> &samples, double size,
                Drawing &drawing) {
  vtkBoundingBox box;
  double largest = 0;
  Vector normals(0.0);
  for (const Anchor &sample : samples) {
    box.AddPoint(sample.Place[0], sample.Place[1], sample.Place[2]);
    normals = normals + sample.Normal;
    largest = std::max(largest, sample.Value.Norm());
  }
  const double share = box.GetDiagonalLength() / size;
  // What stands on a face that may be a hole must fit into it.
  const bool isRound = normals.Norm() < 0.5 * static_cast<double>(samples.size());
  const double room = isRound ? size * std::max(0.02, 0.25 * share) : size;
  const double length = condition.type == ARETE_PRESSURE || condition.type == ARETE_BEARING
                            ? std::min(0.1 * size, room)
                            : 0.15 * size;
  vtkNew<vtkArrowSource> arrow;
  arrow->SetTipResolution(12);
  arrow->SetTipLength(0.25);
  arrow->SetTipRadius(0.08);
  arrow->SetShaftRadius(0.025);
  arrow->Update();
  vtkNew<vtkConeSource> cone;
  cone->SetResolution(12);
  cone->SetCenter(0.5, 0, 0);
  cone->Update();
  const auto count = static_cast<size_t>(std::clamp(24 * share, 4.0, 12.0));
  for (const Anchor &at : samples.size() <= count ? samples : Spread(samples, count)) {
    if (at.Value.Norm() > 0 && std::isfinite(largest)) {
      const Vector along = length / largest * at.Value;
      const double outward = at.Value.Normalized().Dot(at.Normal);
      const Vector lifted = at.Place + 0.08 * length * (1 - std::abs(outward)) * at.Normal;
      drawing.AddGlyph(arrow->GetOutput(), outward < -1e-3 ? lifted - along : lifted, along);
    } else if (condition.type == ARETE_FIXED || condition.type == ARETE_DISPLACEMENT ||
               condition.type == ARETE_SLIDING) {
      const Vector along = -std::min(0.035 * size, room) * at.Normal;
      drawing.AddGlyph(cone->GetOutput(), at.Place - along, along);
    }
  }
}

// For a region that holds no face, such as selected nodes or a small ball around one.
std::vector<Anchor> PointsIn(const Condition &record, vtkPolyData *surface) {
  const arete_condition &condition = record.Numbers;
  const bool hasVector = condition.type >= ARETE_DISPLACEMENT && condition.type <= ARETE_TRACTION;
  const Vector middle(surface->GetCenter());
  std::vector<Anchor> anchors;
  const auto add = [&](const Vector &place) {
    const Vector away = place - middle;
    anchors.push_back({place, away.Norm() > 0 ? away.Normalized() : Vector(0, 0, 1),
                       hasVector ? Vector(condition.vector) : Vector(0.0)});
  };
  if (condition.region == ARETE_REGION_SPHERE || condition.region == ARETE_REGION_CYLINDER)
    add(Vector(condition.center));
  if (condition.region == ARETE_REGION_BOX)
    add(Vector(condition.box_position));
  vtkDataArray *marks = surface->GetPointData()->GetArray(record.RegionArray.c_str());
  for (vtkIdType point = 0; marks && point < marks->GetNumberOfTuples(); point++)
    if (std::abs(marks->GetComponent(point, 0)) > 0)
      add(Vector(surface->GetPoint(point)));
  return anchors;
}

} // namespace

vtkSmartPointer<vtkPolyData> DrawConditions(const std::vector<Condition> &conditions,
                                            vtkPolyData *surface, bool woundOutward,
                                            arete_execution execution) {
  Views views;
  std::vector<arete_condition> whole;
  whole.reserve(conditions.size());
  for (const Condition &each : conditions)
    whole.push_back(each.With([&](const std::string &name, bool /*marks*/) {
      return views.ValuesOrNone(surface->GetPointData()->GetArray(name.c_str()));
    }));
  const arete_surface view = VisibleSurface(views, surface);
  arete_solid solid{};
  solid.surface = &view;
  solid.conditions = whole.data();
  solid.condition_count = static_cast<int>(whole.size());
  execution.ranks = nullptr;
  arete_patch *found = nullptr;
  int64_t count = 0;
  arete_status status;
  arete_find_patches(&solid, woundOutward, &execution, &found, &count, &status);
  const std::unique_ptr<arete_patch, void (*)(void *)> owner(found, arete_free);
  Check(status);
  RequireMemory(250 * static_cast<double>(count));

  const double size = surface->GetLength();
  Drawing drawing;
  const arete_patch *next = found;
  for (int index = 0; index < solid.condition_count; index++) {
    drawing.Begin(index, whole[index].type);
    const arete_patch *first = next;
    // Above the surface, and above those of earlier conditions.
    const double height = 5e-4 * size * (2 - 1.0 / (index + 1));
    for (; next < found + count && next->condition == index; next++) {
      const Vector lift = height * Vector(next->normal);
      drawing.Add(Vector(next->corners[0]) + lift, Vector(next->corners[1]) + lift,
                  Vector(next->corners[2]) + lift, false);
    }
    auto samples = next > first ? Sample(first, next) : PointsIn(conditions[index], surface);
    ShowSpread(whole[index], samples);
    if (!samples.empty())
      DrawArrows(whole[index], samples, size, drawing);
  }
  return drawing.Finish();
}

vtkSmartPointer<vtkPolyData> RimOf(vtkPolyData *flat, const double normal[3]) {
  vtkNew<vtkPolyData> linked;
  linked->CopyStructure(flat);
  linked->BuildLinks();
  const Vector up = 0.004 * flat->GetLength() * Vector(normal);
  auto rim = vtkSmartPointer<vtkPolyData>::New();
  vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  rim->GetPointData()->CopyAllocate(flat->GetPointData());
  vtkNew<vtkIdList> ids, neighbours;
  for (vtkIdType cell = 0; cell < linked->GetNumberOfCells(); cell++) {
    linked->GetCellPoints(cell, ids);
    const vtkIdType corners = ids->GetNumberOfIds();
    const auto place = [&](vtkIdType k) { return Vector(flat->GetPoint(ids->GetId(k % corners))); };
    double winding = 0;
    for (vtkIdType k = 2; k < corners; k++)
      winding += (place(k - 1) - place(0)).Cross(place(k) - place(0)).Dot(up);
    for (vtkIdType k = 0; winding != 0 && k < corners; k++) {
      linked->GetCellEdgeNeighbors(cell, ids->GetId(k), ids->GetId((k + 1) % corners), neighbours);
      for (int corner = 0; neighbours->GetNumberOfIds() == 0 && corner < 4; corner++) {
        const vtkIdType end = (k + (corner == 1 || corner == 2)) % corners;
        const Vector moved = place(end) + ((corner >= 2) == (winding > 0) ? 1.0 : -1.0) * up;
        rim->GetPointData()->CopyData(flat->GetPointData(), ids->GetId(end),
                                      points->InsertNextPoint(moved.GetData()));
      }
    }
  }
  rim->SetPoints(points);
  rim->SetPolys(SeparateCells(points->GetNumberOfPoints() / 4, 4));
  return rim;
}

} // namespace arete
