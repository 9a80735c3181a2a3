// All intersecting pairs of equal, closed cubes by CGAL, sequentially or with TBB.
#include "peer.h"

#include <CGAL/box_intersection_d.h>
#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

using Box = CGAL::Box_intersection_d::Box_with_info_d<double, 3, uint32_t>;

int main(int argc, char **argv) {
  require(argc == 7, "usage: peer_cgal DOUBLE_CENTRES COUNT EDGE CUTOFF sequential|tbb PAIRS");
  const size_t count = std::strtoul(argv[2], nullptr, 10);
  const double half = std::strtod(argv[3], nullptr) / 2;
  const std::ptrdiff_t cutoff = std::strtol(argv[4], nullptr, 10);
  auto *centres = static_cast<double *>(read_raw(argv[1], 3 * count, sizeof(double)));
  std::vector<Box> boxes;
  boxes.reserve(count);
  for (size_t i = 0; i < count; i++) {
    const double *c = centres + 3 * i;
    boxes.emplace_back(
        CGAL::Bbox_3(c[0] - half, c[1] - half, c[2] - half, c[0] + half, c[1] + half, c[2] + half),
        static_cast<uint32_t>(i));
  }
  std::free(centres);

  const auto key = [](const Box &a, const Box &b) {
    return uint64_t{std::min(a.info(), b.info())} << 32 | std::max(a.info(), b.info());
  };
  std::vector<uint64_t> pairs;
  tbb::enumerable_thread_specific<std::vector<uint64_t>> ofThread;
  const double start = now();
  if (std::string(argv[5]) == "tbb")
    CGAL::box_self_intersection_d<CGAL::Parallel_tag>(
        boxes.begin(), boxes.end(),
        [&](const Box &a, const Box &b) { ofThread.local().push_back(key(a, b)); }, cutoff);
  else
    CGAL::box_self_intersection_d(
        boxes.begin(), boxes.end(), [&](const Box &a, const Box &b) { pairs.push_back(key(a, b)); },
        cutoff);
  std::printf("seconds %g\n", now() - start);
  for (const auto &own : ofThread)
    pairs.insert(pairs.end(), own.begin(), own.end());
  write_raw(argv[6], pairs.data(), pairs.size(), sizeof(uint64_t));
  return 0;
}
