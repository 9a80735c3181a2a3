#include "Common/Loops.h"
#include "Common/Progress.h"

#include <mutex>
#include <utility>

namespace arete {
namespace {

thread_local const arete_execution *Current = nullptr;

struct Loop {
  const std::function<void(int64_t, int64_t)> &Work;
  std::mutex Lock{};
  std::exception_ptr Error{};
  std::atomic<int64_t> ErrorAt{INT64_MAX};

  static void Run(void *user, int64_t first, int64_t end) {
    auto *self = static_cast<Loop *>(user);
    try {
      if (first < self->ErrorAt)
        self->Work(first, end);
    } catch (...) {
      const std::lock_guard<std::mutex> guard(self->Lock);
      if (first < self->ErrorAt) {
        self->ErrorAt = first;
        self->Error = std::current_exception();
      }
    }
  }
};

} // namespace

LoopSettings::LoopSettings(const arete_execution &execution)
    : Before(std::exchange(Current, &execution)) {}

LoopSettings::~LoopSettings() { Current = this->Before; }

void ForEachRange(int64_t count, int64_t grain, const std::function<void(int64_t, int64_t)> &work,
                  const arete_execution *reporting) {
  if (count <= grain) {
    if (count > 0)
      work(0, count);
    return;
  }
  ProgressShare still{Current ? *Current : arete_execution{}, 0, 0};
  const arete_execution execution = reporting ? *reporting : still.Execution();
  Loop loop{work};
  arete_status status;
  arete_for_each_range(&execution, count, grain, Loop::Run, &loop, &status);
  if (loop.Error)
    std::rethrow_exception(loop.Error);
  Check(status);
}

} // namespace arete
