// Progress for a filter whose work has several parts.
#ifndef Arete_Progress_h
#define Arete_Progress_h

#include "Common/Run.h"

namespace arete {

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
