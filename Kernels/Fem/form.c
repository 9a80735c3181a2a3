#include "Fem/form.h"

bool has_excess(context *ctx, const weak_form *self, const fem_space *space, double ratio) {
  const int32_t count = space->label ? space->elements.count : 1;
  bool found = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : found) if (count > 1)
  for (int32_t element = 0; element < count; element++) {
    double c[MOST_COEFFICIENTS];
    scaled_row(self, label_of(space, element), 1, c);
    found = found || take_out_excess(self, ratio, c) > 0;
  }
  return on_any_rank(ctx, found);
}
