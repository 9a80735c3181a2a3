// Progress for a filter whose work has several parts.
#ifndef Arete_Progress_h
#define Arete_Progress_h

#include "Run.h"

namespace arete {

// For each step of a long loop. Throws Stopped.
inline void Poll(const arete_execution &execution, int64_t step, int64_t steps) {
  constexpr int64_t Interval = 1 << 16;
  if (step % Interval == Interval - 1 && execution.progress &&
      !execution.progress(execution.user, static_cast<double>(step) / static_cast<double>(steps)))
    throw Stopped();
}

// A part of the bar. It must outlive the use of its execution.
struct ProgressShare {
  arete_execution Whole;
  double Start, End;

  static bool Report(void *self, double fraction) {
    const auto *share = static_cast<const ProgressShare *>(self);
    return !share->Whole.progress ||
           share->Whole.progress(share->Whole.user,
                                 share->Start + fraction * (share->End - share->Start));
  }

  arete_execution Execution() {
    arete_execution part = this->Whole;
    part.progress = Report;
    part.user = this;
    return part;
  }
};

} // namespace arete

#endif
