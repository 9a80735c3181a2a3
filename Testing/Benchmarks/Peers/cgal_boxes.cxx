// All intersecting pairs of closed boxes by CGAL, sequentially or with TBB.
#include "peer.h"

#include <CGAL/box_intersection_d.h>
#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

// The file has each box's lower corner and then its upper one, in double.
template <int Dimensions>
std::vector<uint64_t> FindPairs(const char *path, size_t count, std::ptrdiff_t cutoff, bool tbb) {
  using Box = CGAL::Box_intersection_d::Box_with_info_d<double, Dimensions, uint32_t>;
  auto *corners = static_cast<double *>(read_raw(path, count * 2 * Dimensions, sizeof(double)));
  std::vector<Box> boxes;
  boxes.reserve(count);
  for (size_t i = 0; i < count; i++)
    boxes.emplace_back(corners + 2 * i * Dimensions, corners + (2 * i + 1) * Dimensions,
                       static_cast<uint32_t>(i));
  std::free(corners);

  const auto key = [](const Box &a, const Box &b) {
    return uint64_t{std::min(a.info(), b.info())} << 32 | std::max(a.info(), b.info());
  };
  std::vector<uint64_t> pairs;
  tbb::enumerable_thread_specific<std::vector<uint64_t>> ofThread;
  const double start = now();
  if (tbb)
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
  return pairs;
}

int main(int argc, char **argv) {
  require(argc == 7, "usage: peer_cgal BOXES COUNT 3|7 CUTOFF sequential|tbb PAIRS");
  const std::string dimensions = argv[3];
  require(dimensions == "3" || dimensions == "7", "the boxes must have 3 or 7 dimensions");
  const std::vector<uint64_t> pairs =
      (dimensions == "3" ? FindPairs<3> : FindPairs<7>)(argv[1], std::strtoul(argv[2], nullptr, 10),
                                                        std::strtol(argv[4], nullptr, 10),
                                                        std::string(argv[5]) == "tbb");
  write_raw(argv[6], pairs.data(), pairs.size(), sizeof(uint64_t));
  return 0;
}
