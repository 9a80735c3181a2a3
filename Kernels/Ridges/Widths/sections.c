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
                                   int64_t count, const bool *pending, double least_scale) {
  const int64_t *size = space->whole.grid.size;
  int64_t lower[3] = {size[0], size[1], size[2]}, upper[3] = {0, 0, 0};
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : lower) reduction(max : upper)
  for (int64_t i = 0; i < count; i++)
    for (int axis = 0; pending[i] && axis < 3; axis++) {
      const int64_t at = (int64_t)(all[i].at.position[axis] / space->whole.spacing.at[axis]),
                    reach = section_reach(greater(all[i].at.scale, least_scale));
      lower[axis] = min64(lower[axis], max64(at - reach, 0));
      upper[axis] = max64(upper[axis], min64(at + reach + 1, size[axis]));
    }
  return (arete_extent){{lower[0], lower[1], lower[2]}, {upper[0], upper[1], upper[2]}};
}

/* Samples in the space's exact type. */
typedef struct sample_box {
  char *values;
  arete_extent extent;
  int64_t size; /* of one, in bytes */
} sample_box;

static sample_box new_box(context *ctx, const scale_space *space, arete_extent extent) {
  const size_t size = size_of_type(exact_type_of(space));
  return (sample_box){allocate(ctx, extent_count(&extent), size), extent, (int64_t)size};
}

static int64_t bytes_of(const sample_box *self) { return extent_count(&self->extent) * self->size; }

static void *sample_in(const sample_box *self, int64_t x, int64_t y, int64_t z) {
  return self->values + place_in(&self->extent, x, y, z) * self->size;
}

static int64_t row_count(const arete_extent *part) {
  return extent_count(part) > 0 ? extent_size(part, 1) * extent_size(part, 2) : 0;
}

static void read_own_part(context *ctx, const scale_space *space, const sample_box *target) {
  const arete_extent part = overlap_of(space->own, &target->extent);
  const int64_t height = extent_size(&part, 1), rows = target->values ? row_count(&part) : 0;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < rows; row++)
    for (int64_t x = part.lower[0]; x < part.upper[0]; x += SAMPLE_BLOCK) {
      const int64_t y = part.lower[1] + row % height, z = part.lower[2] + row / height,
                    count = min64(SAMPLE_BLOCK, part.upper[0] - x);
      double values[SAMPLE_BLOCK];
      float *floats = target->size == sizeof *floats ? sample_in(target, x, y, z) : NULL;
      read_samples(space->input, place_in(&space->present, x, y, z), count,
                   floats ? values : sample_in(target, x, y, z));
      for (int64_t i = 0; floats && i < count; i++)
        floats[i] = (float)values[i];
    }
}

static void copy_box(context *ctx, const sample_box *from, const sample_box *target) {
  const arete_extent *part = &from->extent;
  const int64_t height = extent_size(part, 1), rows = target->values ? row_count(part) : 0;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < rows; row++) {
    const int64_t x = part->lower[0], y = part->lower[1] + row % height,
                  z = part->lower[2] + row / height;
    memcpy(sample_in(target, x, y, z), sample_in(from, x, y, z),
           (size_t)(extent_size(part, 0) * from->size));
  }
}

typedef struct sample_trade {
  arete_extent own, wanted;
} sample_trade;

static void *fetch_samples(context *ctx, const scale_space *space, arete_extent wanted) {
  list ranks;
  arete_message *messages = NEW(ctx, arete_message, rank_count(ctx));
  sample_box *received = NEW(ctx, sample_box, rank_count(ctx));
  if (!gather_items(ctx, &(sample_trade){space->own, wanted}, 1, sizeof(sample_trade), &ranks))
    return NULL;
  const sample_trade *trades = ranks.items;
  int count = 0;
  for (int rank = 0; rank < rank_count(ctx); rank++) {
    const arete_extent going = overlap_of(space->own, &trades[rank].wanted),
                       coming = overlap_of(wanted, &trades[rank].own);
    if (rank == own_rank(ctx) || extent_count(&going) + extent_count(&coming) == 0)
      continue;
    const sample_box sent = new_box(ctx, space, going);
    read_own_part(ctx, space, &sent);
    received[count] = new_box(ctx, space, coming);
    messages[count] = (arete_message){rank, sent.values, bytes_of(&sent), received[count].values,
                                      bytes_of(&received[count])};
    count++;
  }
  if (!exchange_messages(ctx, messages, count))
    return NULL;
  for (int i = 0; i < count; i++)
    release(ctx, (void *)messages[i].sent);
  const sample_box all = new_box(ctx, space, wanted);
  read_own_part(ctx, space, &all);
  for (int i = 0; i < count; i++) {
    copy_box(ctx, &received[i], &all);
    release(ctx, received[i].values);
  }
  RELEASE(ctx, messages, received, ranks.items);
  return all.values;
}

bool measure_sections(context *ctx, const scale_space *space, section *all, int64_t count) {
  bool *pending = allocate_filled(ctx, count, sizeof *pending, true);
  if (!pending || !measure_pending(ctx, space, interpolator_of(space, space->input, space->present),
                                   all, count, pending))
    return false;
  /* The reach of its own scale serves a section unless it probes beside the end of a ray. */
  for (int round = 0; ctx->ranks && round < 2; round++) {
    const arete_extent wanted =
        samples_around(ctx, space, all, count, pending, round ? largest_scale(space) : 0);
    if (!on_any_rank(ctx, extent_count(&wanted) > 0))
      break;
    void *values = fetch_samples(ctx, space, wanted);
    const arete_ridge_image fetched = {.image.values = {values, exact_type_of(space), 1}};
    if (values)
      measure_pending(ctx, space, interpolator_of(space, &fetched, wanted), all, count, pending);
    release(ctx, values);
  }
  release(ctx, pending);
  return !failed(ctx);
}
