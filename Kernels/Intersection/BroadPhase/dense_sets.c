#include "Intersection/BroadPhase/box_problem.h"

double sampled_share_of_pairs(const context *ctx, const box_set *set) {
  const box_group sides[2] = {{NULL, 0, set->first_other},
                              {NULL, set->two_sets ? set->first_other : 0,
                               set->two_sets ? set->count - set->first_other : set->count}};
  box_batch batch[2];
  int count[2];
  for (int s = 0; s < 2; s++) {
    entry entries[BOX_BATCH];
    const box_group sample = sample_group(&sides[s], BOX_BATCH, entries);
    count[s] = ISA_CALL(ctx, read_boxes)(set, &sample, 0, &batch[s]);
  }
  double tried = 0, met = 0;
  for (int a = 0; a < count[0]; a++)
    for (int b = set->two_sets ? 0 : a + 1; b < count[1]; b++) {
      bool meet = true;
      for (int axis = 0; axis < set->dimensions; axis++)
        meet &= batch[0].lower[axis][a] <= batch[1].upper[axis][b] &&
                batch[1].lower[axis][b] <= batch[0].upper[axis][a];
      tried++;
      met += meet;
    }
  return met / greater(tried, 1);
}

dense_set classify_dense_set(const context *ctx, const box_set *set) {
  const box_group all = {NULL, 0, set->count};
  bool all_meet = true;
  for (int axis = 0; axis < set->dimensions; axis++) {
    double first_start = INFINITY, last_start = -INFINITY;
    double first_end = INFINITY, last_end = -INFINITY;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min                       \
                                                               : first_start, first_end) \
    reduction(max                                                                        \
              : last_start, last_end)
    for (int64_t start = 0; start < all.count; start += BOX_BATCH) {
      box_batch batch;
      const int count = ISA_CALL(ctx, read_boxes)(set, &all, start, &batch);
      for (int i = 0; i < count; i++) {
        first_start = lesser(first_start, batch.lower[axis][i]);
        last_start = greater(last_start, batch.lower[axis][i]);
        first_end = lesser(first_end, batch.upper[axis][i]);
        last_end = greater(last_end, batch.upper[axis][i]);
      }
    }
    if (!set->touching && last_end <= first_start)
      return NONE_MEET;
    all_meet &= set->touching ? last_start <= first_end : last_start < first_end;
  }
  return all_meet ? ALL_MEET : MIXED_SET;
}
