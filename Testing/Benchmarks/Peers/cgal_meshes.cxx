// The self-intersections of a manifold mesh by CGAL, sequentially or with TBB.
#include "peer.h"

#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_processing/self_intersections.h>
#include <CGAL/Surface_mesh.h>

#include <cstdint>
#include <string>
#include <vector>

using Mesh = CGAL::Surface_mesh<CGAL::Epick::Point_3>;

// NOLINTNEXTLINE(bugprone-exception-escape): a peer may end on CGAL's message
int main(int argc, char **argv) {
  require(argc == 7, "usage: peer_cgal_meshes POINTS COUNT TRIANGLES COUNT sequential|tbb PAIRS");
  const size_t points = std::strtoul(argv[2], nullptr, 10),
               triangles = std::strtoul(argv[4], nullptr, 10);
  auto *xyz = static_cast<double *>(read_raw(argv[1], 3 * points, sizeof(double)));
  auto *ids = static_cast<uint32_t *>(read_raw(argv[3], 3 * triangles, sizeof(uint32_t)));
  Mesh mesh;
  for (const double *p = xyz; p < xyz + 3 * points; p += 3)
    mesh.add_vertex({p[0], p[1], p[2]});
  using Vertex = Mesh::Vertex_index;
  for (const uint32_t *t = ids; t < ids + 3 * triangles; t += 3)
    require(mesh.add_face(Vertex(t[0]), Vertex(t[1]), Vertex(t[2])) != Mesh::null_face(),
            "the mesh is no oriented manifold");
  std::free(xyz);
  std::free(ids);

  namespace processing = CGAL::Polygon_mesh_processing;
  std::vector<std::pair<Mesh::Face_index, Mesh::Face_index>> found;
  const double start = now();
  if (std::string(argv[5]) == "tbb")
    processing::self_intersections<CGAL::Parallel_tag>(mesh, std::back_inserter(found));
  else
    processing::self_intersections(mesh, std::back_inserter(found));
  std::printf("seconds %g\n", now() - start);
  std::vector<uint64_t> pairs;
  // CGAL pairs a degenerate triangle with itself.
  for (const auto &[a, b] : found)
    if (a != b)
      pairs.push_back(uint64_t{std::min(a, b).idx()} << 32 | std::max(a, b).idx());
  write_raw(argv[6], pairs.data(), pairs.size(), sizeof(uint64_t));
  return 0;
}
