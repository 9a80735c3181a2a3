#include "Intake/Meshes/Polyhedra.h"

#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPolygon.h>

#include <set>

namespace arete {
namespace {

using Face = std::vector<int64_t>;

struct Polyhedron {
  vtkDataSet *Data;
  std::vector<Face> Faces;
  std::set<int64_t> Corners;

  vtkVector3d At(int64_t point) const {
    vtkVector3d position;
    this->Data->GetPoint(point, position.GetData());
    return position;
  }

  // As long as twice the face's area.
  vtkVector3d NormalOf(const Face &face) const {
    vtkVector3d normal(0.0);
    for (size_t k = 2; k < face.size(); k++)
      normal =
          normal +
          (this->At(face[k - 1]) - this->At(face[0])).Cross(this->At(face[k]) - this->At(face[0]));
    return normal;
  }

  template <typename Points> vtkVector3d MeanOf(const Points &points) const {
    vtkVector3d sum(0.0);
    for (const int64_t point : points)
      sum = sum + this->At(point);
    return sum * (1.0 / static_cast<double>(points.size()));
  }
};

bool HasEdge(const Face &face, int64_t from, int64_t to) {
  const size_t at = std::find(face.begin(), face.end(), from) - face.begin();
  return at < face.size() && face[(at + 1) % face.size()] == to;
}

// 1 if the two run along an edge in the same sense, -1 in opposite senses, and 0 without one.
int SenseOfCommonEdge(const Face &a, const Face &b) {
  for (size_t k = 0; k < a.size(); k++)
    if (const int sense =
            HasEdge(b, a[k], a[(k + 1) % a.size()]) - HasEdge(b, a[(k + 1) % a.size()], a[k]))
      return sense;
  return 0;
}

// VTK does not ask that of a polyhedron's faces.
void WindOutward(Polyhedron &cell) {
  std::vector<Face> &faces = cell.Faces;
  for (size_t done = 0, reached = 1; done < reached; done++)
    for (size_t other = reached; other < faces.size(); other++)
      if (const int sense = SenseOfCommonEdge(faces[done], faces[other])) {
        if (sense > 0)
          std::reverse(faces[other].begin(), faces[other].end());
        std::swap(faces[other], faces[reached++]);
      }
  double volume = 0;
  for (const Face &face : faces)
    volume += cell.NormalOf(face).Dot(cell.At(face[0]) - cell.At(faces[0][0]));
  for (Face &face : faces)
    if (volume < 0)
      std::reverse(face.begin(), face.end());
}

// The other end of the one edge that leaves the face at each of its corners.
Face EndsOfEdgesFrom(const Polyhedron &cell, const Face &base) {
  Face ends;
  for (const int64_t corner : base) {
    std::set<int64_t> found;
    for (const int64_t end : cell.Corners)
      if (!std::count(base.begin(), base.end(), end) &&
          std::any_of(cell.Faces.begin(), cell.Faces.end(),
                      [&](const Face &face) { return HasEdge(face, corner, end); }))
        found.insert(end);
    if (found.size() != 1)
      return {};
    ends.push_back(*found.begin());
  }
  return ends;
}

bool AddAsOneElement(const Polyhedron &cell, CellList &cells) {
  for (Face base : cell.Faces) {
    const size_t n = base.size();
    const bool cone = cell.Corners.size() == n + 1 && cell.Faces.size() == n + 1,
               prism = cell.Corners.size() == 2 * n && cell.Faces.size() == n + 2;
    std::reverse(base.begin(), base.end());
    const Face ends = n <= 4 && (cone || prism) ? EndsOfEdgesFrom(cell, base) : Face{};
    if (std::set(ends.begin(), ends.end()).size() != (cone ? 1 : n))
      continue;
    base.insert(base.end(), ends.begin(), cone ? ends.begin() + 1 : ends.end());
    cells.Add(cone ? (n == 3 ? VTK_TETRA : VTK_PYRAMID) : (n == 3 ? VTK_WEDGE : VTK_HEXAHEDRON),
              base);
    return true;
  }
  return false;
}

bool IsConvex(const Polyhedron &cell, const Face &face) {
  const vtkVector3d normal = cell.NormalOf(face);
  for (size_t k = 0, n = face.size(); k < n; k++)
    if (!(cell.NormalOf({face[k], face[(k + 1) % n], face[(k + 2) % n]}).Dot(normal) >
          1e-3 * normal.SquaredNorm()))
      return false;
  return true;
}

std::vector<Face> TrianglesOf(vtkCell *cell) {
  vtkNew<vtkIdList> ids;
  vtkNew<vtkPoints> unused;
  cell->Triangulate(0, ids, unused);
  std::vector<Face> triangles;
  for (vtkIdType k = 0; k + 2 < ids->GetNumberOfIds(); k += 3)
    triangles.emplace_back(ids->begin() + k, ids->begin() + k + 3);
  return triangles;
}

// From its least corner towards the lesser neighbour, so that the cut depends on the places alone.
std::vector<Face> CutFace(const Polyhedron &cell, Face face) {
  if (face.size() == 3 || (face.size() == 4 && IsConvex(cell, face)))
    return {face};
  const auto lesser = [&](int64_t a, int64_t b) {
    const vtkVector3d p = cell.At(a), q = cell.At(b);
    return std::lexicographical_compare(p.GetData(), p.GetData() + 3, q.GetData(), q.GetData() + 3);
  };
  std::rotate(face.begin(), std::min_element(face.begin(), face.end(), lesser), face.end());
  const bool reversed = lesser(face.back(), face[1]);
  if (reversed)
    std::reverse(face.begin() + 1, face.end());
  vtkNew<vtkPolygon> polygon;
  for (const int64_t point : face) {
    polygon->GetPointIds()->InsertNextId(point);
    polygon->GetPoints()->InsertNextPoint(cell.At(point).GetData());
  }
  std::vector<Face> triangles = TrianglesOf(polygon);
  for (Face &triangle : triangles)
    if ((cell.NormalOf(triangle).Dot(cell.NormalOf(face)) < 0) != reversed)
      std::swap(triangle[1], triangle[2]);
  return triangles;
}

// The mean of the corners, moved behind any face that it does not see from inside (Agmon, 1954).
vtkVector3d FindKernelPoint(const Polyhedron &cell) {
  vtkVector3d point = cell.MeanOf(cell.Corners);
  double margin = 0.1 * (cell.At(*cell.Corners.begin()) - point).Norm();
  for (int round = 0, moved = 1; moved && round < 100; round++, margin *= 0.85) {
    moved = 0;
    for (const Face &face : cell.Faces) {
      const vtkVector3d normal = cell.NormalOf(face).Normalized();
      const double depth = normal.Dot(cell.MeanOf(face) - point);
      moved += depth <= 0.01 * margin;
      point = depth <= 0.01 * margin ? point - normal * (margin - depth) : point;
    }
  }
  return point;
}

} // namespace

void AddTriangles(vtkCell *cell, CellList &cells) {
  for (const Face &triangle : TrianglesOf(cell))
    cells.Add(VTK_TRIANGLE, triangle);
}

void AddSolids(vtkDataSet *data, vtkCell *cell, CellList &cells) {
  Polyhedron solid{data, {}, {}};
  for (int index = 0; index < cell->GetNumberOfFaces(); index++) {
    vtkIdList *ids = cell->GetFace(index)->GetPointIds();
    if (ids->GetNumberOfIds() >= 3)
      solid.Faces.emplace_back(ids->begin(), ids->end());
    solid.Corners.insert(ids->begin(), ids->end());
  }
  if (solid.Faces.size() < 4 || *solid.Corners.begin() < 0 ||
      *solid.Corners.rbegin() >= data->GetNumberOfPoints())
    throw UserError("A polyhedron has fewer than four faces, or a point that does not exist. The "
                    "mesh is damaged: export it again.");
  WindOutward(solid);
  if (AddAsOneElement(solid, cells))
    return;
  Blend inside{0, FindKernelPoint(solid), {}};
  for (const int64_t corner : solid.Corners)
    inside.Weights.emplace_back(corner, 1.0 / static_cast<double>(solid.Corners.size()));
  const int64_t apex = cells.AddPoint(std::move(inside));
  for (const Face &face : solid.Faces)
    for (Face part : CutFace(solid, face)) {
      std::reverse(part.begin(), part.end());
      part.push_back(apex);
      cells.Add(part.size() == 4 ? VTK_TETRA : VTK_PYRAMID, part);
    }
}

} // namespace arete
