// The glue's own passes over the data, on the kernels' threads.
#ifndef Arete_Loops_h
#define Arete_Loops_h

#include "arete/core.h"

#include <atomic>
#include <functional>
#include <vector>

namespace arete {

// While it lives, the loops of this thread follow a filter's Backend and Threads, and its abort.
class LoopSettings {
public:
  explicit LoopSettings(const arete_execution &execution);
  ~LoopSettings();
  LoopSettings(const LoopSettings &) = delete;
  void operator=(const LoopSettings &) = delete;

private:
  const arete_execution *Before;
};

constexpr int64_t LightGrain = 1 << 16, CellGrain = 1 << 11;

// Calls the work for ranges that begin at multiples of the grain. Of its exceptions, that of the
// earliest range is thrown again. The progress bar stands still unless `reporting` is given.
void ForEachRange(int64_t count, int64_t grain, const std::function<void(int64_t, int64_t)> &work,
                  const arete_execution *reporting = nullptr);

template <typename Work> void ForEach(int64_t count, Work work) {
  ForEachRange(count, LightGrain, [&](int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++)
      work(i);
  });
}

template <typename Test> bool AnyOf(int64_t count, Test holds) {
  std::atomic<bool> found{false};
  ForEachRange(count, LightGrain, [&](int64_t first, int64_t end) {
    bool own = found;
    for (int64_t i = first; i < end && !own; i++)
      own = holds(i);
    if (own)
      found = true;
  });
  return found;
}

// What the work makes of each range, in their order.
template <typename Work>
auto MapRanges(int64_t count, int64_t grain, Work work,
               const arete_execution *reporting = nullptr) {
  std::vector<decltype(work(0, 0))> results((count + grain - 1) / grain);
  ForEachRange(
      count, grain, [&](int64_t first, int64_t end) { results[first / grain] = work(first, end); },
      reporting);
  return results;
}

// For a value that several threads write, and whose result must not depend on their order.
template <typename Number> void RaiseAtomically(Number &target, Number value) {
  Number seen = __atomic_load_n(&target, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(&target, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
    ;
}

} // namespace arete

#endif
