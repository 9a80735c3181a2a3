// Constructs the intersection of every two triangles in rational arithmetic, for the tests. Prints
// a line for each that is not empty: the two, whether it is more than their common corners or
// edge, and its length, which for a polygon is the perimeter.
#include "peer.h"

#include <CGAL/Gmpq.h>
#include <CGAL/Simple_cartesian.h>
#include <CGAL/intersections.h>

#include <cmath>
#include <vector>

using Kernel = CGAL::Simple_cartesian<CGAL::Gmpq>;
using Point = Kernel::Point_3;
using Points = std::vector<Point>;

struct Corners {
  Points operator()(const Point &point) const { return {point}; }
  Points operator()(const Kernel::Segment_3 &line) const { return {line[0], line[1]}; }
  Points operator()(const Kernel::Triangle_3 &t) const { return {t[0], t[1], t[2]}; }
  Points operator()(const Points &polygon) const { return polygon; }
};

// NOLINTNEXTLINE(bugprone-exception-escape): a peer may end on CGAL's message
int main(int argc, char **argv) {
  require(argc == 3, "usage: peer_cgal_triangle_pairs DOUBLE_CORNERS TRIANGLES");
  const size_t count = std::strtoul(argv[2], nullptr, 10);
  auto *xyz = static_cast<double *>(read_raw(argv[1], 9 * count, sizeof(double)));
  std::vector<Kernel::Triangle_3> all;
  for (const double *p = xyz; p < xyz + 9 * count; p += 9)
    all.emplace_back(Point(p[0], p[1], p[2]), Point(p[3], p[4], p[5]), Point(p[6], p[7], p[8]));
  std::free(xyz);
  for (size_t a = 0; a < count; a++)
    for (size_t b = a + 1; b < count && !all[a].is_degenerate(); b++) {
      if (all[b].is_degenerate() || !CGAL::do_overlap(all[a].bbox(), all[b].bbox()))
        continue;
      const auto shared = CGAL::intersection(all[a], all[b]);
      if (!shared)
        continue;
      const Points corners = boost::apply_visitor(Corners(), *shared), ofA = Corners()(all[a]),
                   ofB = Corners()(all[b]);
      bool more = corners.size() > 2;
      double length = 0;
      for (size_t i = 0; i < corners.size(); i++) {
        more |= !std::count(ofA.begin(), ofA.end(), corners[i]) ||
                !std::count(ofB.begin(), ofB.end(), corners[i]);
        length += std::sqrt(
            CGAL::to_double((corners[i] - corners[(i + 1) % corners.size()]).squared_length()));
      }
      std::printf("%zu %zu %d %.17g\n", a, b, more, corners.size() == 2 ? length / 2 : length);
    }
  return 0;
}
