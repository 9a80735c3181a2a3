/* The ghost layers follow the scale, and a profile may be much wider. A rank whose sections reach
 * past them fetches the samples around those, and measures them again. */
#include "Parallel/Ranks/team.h"
#include "Ridges/Widths/section.h"
#include "Skeleton/lists.h"

enum { FEWEST_SECTIONS = 16 };

/* Measures those that are pending, and leaves the ones that lack samples so. */
static bool measure_pending(context *ctx, const scale_space *space, interpolator image,
                            section *all, int64_t count, bool *pending) {
  const int parts = (int)min64(count / FEWEST_SECTIONS + 1, 4096);
  FOR_EACH_PART (ctx, parts, part) {
    interpolator own = image;
    if (!keep_going(ctx, (double)part / parts))
      continue;
    FOR_IN_PART (count, parts, part, i) {
      own.fell_short = false;
      if (pending[i])
        measure_section(space, &own, &all[i]);
      pending[i] = own.fell_short;
    }
  }
  return !failed(ctx);
}

static arete_extent samples_around(context *ctx, const scale_space *space, const section *all,
                                   int64_t count, const bool *pending) {
  const int64_t reach = section_reach(space), *size = space->whole.grid.size;
  int64_t lower[3] = {size[0], size[1], size[2]}, upper[3] = {0, 0, 0};
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : lower) reduction(max : upper)
  for (int64_t i = 0; i < count; i++)
    for (int axis = 0; pending[i] && axis < 3; axis++) {
      const int64_t at = (int64_t)(all[i].at.position[axis] / space->whole.spacing.at[axis]);
      lower[axis] = min64(lower[axis], max64(at - reach, 0));
      upper[axis] = max64(upper[axis], min64(at + reach + 1, size[axis]));
    }
  return (arete_extent){{lower[0], lower[1], lower[2]}, {upper[0], upper[1], upper[2]}};
}

static double *read_part(context *ctx, const scale_space *space, arete_extent part) {
  double *values = NEW(ctx, double, extent_count(&part));
  const int64_t width = extent_size(&part, 0), height = extent_size(&part, 1),
                rows = values && width > 0 ? height * extent_size(&part, 2) : 0;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < rows; row++)
    for (int64_t x = 0; x < width; x += SAMPLE_BLOCK)
      read_samples(space->input,
                   place_in(&space->present, part.lower[0] + x, part.lower[1] + row % height,
                            part.lower[2] + row / height),
                   min64(SAMPLE_BLOCK, width - x), values + row * width + x);
  return values;
}

static void copy_part(context *ctx, const double *values, arete_extent part, arete_extent whole,
                      double *target) {
  const int64_t width = extent_size(&part, 0), height = extent_size(&part, 1),
                rows = width > 0 ? height * extent_size(&part, 2) : 0;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < rows; row++)
    memcpy(target + place_in(&whole, part.lower[0], part.lower[1] + row % height,
                             part.lower[2] + row / height),
           values + row * width, (size_t)width * sizeof *values);
}

typedef struct sample_trade {
  arete_extent own, wanted;
} sample_trade;

static double *fetch_samples(context *ctx, const scale_space *space, arete_extent wanted) {
  list ranks;
  double *all = NEW(ctx, double, extent_count(&wanted));
  arete_message *messages = NEW(ctx, arete_message, rank_count(ctx));
  if (!gather_items(ctx, &(sample_trade){space->own, wanted}, 1, sizeof(sample_trade), &ranks))
    return NULL;
  const sample_trade *trades = ranks.items;
  int count = 0;
  for (int rank = 0; rank < rank_count(ctx); rank++) {
    const arete_extent sent = overlap_of(space->own, &trades[rank].wanted),
                       received = overlap_of(wanted, &trades[rank].own);
    if (rank != own_rank(ctx) && extent_count(&sent) + extent_count(&received) > 0)
      messages[count++] = (arete_message){rank, read_part(ctx, space, sent),
                                          extent_count(&sent) * (int64_t)sizeof *all,
                                          NEW(ctx, double, extent_count(&received)),
                                          extent_count(&received) * (int64_t)sizeof *all};
  }
  double *own = read_part(ctx, space, overlap_of(wanted, &space->own));
  if (!exchange_messages(ctx, messages, count))
    return NULL;
  copy_part(ctx, own, overlap_of(wanted, &space->own), wanted, all);
  for (const arete_message *from = messages; from < messages + count; from++) {
    copy_part(ctx, from->received, overlap_of(wanted, &trades[from->rank].own), wanted, all);
    RELEASE(ctx, (void *)from->sent, from->received);
  }
  RELEASE(ctx, own, messages, ranks.items);
  return all;
}

bool measure_sections(context *ctx, const scale_space *space, section *all, int64_t count) {
  bool *pending = allocate_filled(ctx, count, sizeof *pending, true);
  if (!pending || !measure_pending(ctx, space, interpolator_of(space, space->input, space->present),
                                   all, count, pending))
    return false;
  const arete_extent wanted =
      ctx->ranks ? samples_around(ctx, space, all, count, pending) : (arete_extent){0};
  if (on_any_rank(ctx, extent_count(&wanted) > 0)) {
    double *values = fetch_samples(ctx, space, wanted);
    const arete_ridge_image fetched = {.image.values = {values, ARETE_FLOAT64, 1}};
    if (values)
      measure_pending(ctx, space, interpolator_of(space, &fetched, wanted), all, count, pending);
    release(ctx, values);
  }
  release(ctx, pending);
  return !failed(ctx);
}
