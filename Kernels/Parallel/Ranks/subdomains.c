#include "Parallel/Ranks/subdomains.h"

#include <string.h>

typedef struct subdomain {
  arete_extent own, wanted;
} subdomain;

bool plan_move(context *ctx, arete_extent present, arete_extent own, arete_extent wanted,
               subdomain_move *self) {
  list parts;
  if (!gather_items(ctx, &(subdomain){overlap_of(own, &present), wanted}, 1, sizeof(subdomain),
                    &parts))
    return false;
  *self = (subdomain_move){parts.items, present, false};
  return true;
}

static void copy_part(const arete_extent *part, const arete_extent *from, const char *source,
                      const arete_extent *to, char *target, size_t size) {
  const int64_t x = part->lower[0];
  for (int64_t z = part->lower[2]; extent_count(part) > 0 && z < part->upper[2]; z++)
    for (int64_t y = part->lower[1]; y < part->upper[1]; y++)
      memcpy(target + (size_t)place_in(to, x, y, z) * size,
             source + (size_t)place_in(from, x, y, z) * size, (size_t)extent_size(part, 0) * size);
}

static bool is_zero(const void *item, size_t size) {
  return *(const char *)item == 0 && memcmp(item, (const char *)item + 1, size - 1) == 0;
}

static void lay_over(const arete_extent *part, const char *source, const arete_extent *to,
                     char *target, size_t size) {
  for (int64_t z = part->lower[2]; z < part->upper[2]; z++)
    for (int64_t y = part->lower[1]; y < part->upper[1]; y++)
      for (int64_t x = part->lower[0]; x < part->upper[0]; x++, source += size)
        if (!is_zero(source, size))
          memcpy(target + (size_t)place_in(to, x, y, z) * size, source, size);
}

bool move_into(context *ctx, const subdomain_move *self, const void *source, void *target,
               size_t size) {
  const subdomain *here = &self->parts[own_rank(ctx)];
  arete_message *messages = NEW(ctx, arete_message, rank_count(ctx));
  int count = 0;
  for (int rank = 0; messages && rank < rank_count(ctx); rank++) {
    const arete_extent out = overlap_of(here->own, &self->parts[rank].wanted),
                       in = overlap_of(here->wanted, &self->parts[rank].own);
    if (rank == own_rank(ctx) || extent_count(&out) + extent_count(&in) == 0)
      continue;
    void *sent = allocate(ctx, extent_count(&out), size);
    messages[count++] =
        (arete_message){rank, sent, extent_count(&out) * (int64_t)size,
                        allocate(ctx, extent_count(&in), size), extent_count(&in) * (int64_t)size};
    if (sent)
      copy_part(&out, &self->present, source, &out, sent, size);
  }
  if (!messages || !exchange_messages(ctx, messages, count))
    return false;
  const arete_extent kept = overlap_of(here->own, &here->wanted);
  copy_part(&kept, &self->present, source, &here->wanted, target, size);
  for (const arete_message *message = messages; message < messages + count; message++) {
    const arete_extent in = overlap_of(here->wanted, &self->parts[message->rank].own);
    if (self->overlay)
      lay_over(&in, message->received, &here->wanted, target, size);
    else
      copy_part(&in, &in, message->received, &here->wanted, target, size);
    RELEASE(ctx, (void *)message->sent, message->received);
  }
  release(ctx, messages);
  return true;
}

void *move_samples(context *ctx, const subdomain_move *self, const void *source, size_t size) {
  void *target = allocate_filled(ctx, extent_count(&self->parts[own_rank(ctx)].wanted), size, 0);
  return target && move_into(ctx, self, source, target, size) ? target : NULL;
}

static double cube_count(const int64_t size[3], int64_t edge) {
  return (double)divide_up(size[0], edge) * (double)divide_up(size[1], edge) *
         (double)divide_up(size[2], edge);
}

bool begin_workload(context *ctx, const int64_t size[3], workload *self) {
  /* A rank's subdomain should be so much larger than the whole grid at one sample a cube. */
  const double least_ratio = 128, fewest_cubes = 8, ranks = rank_count(ctx);
  int64_t edge = 2;
  while (cube_count(size, edge) * least_ratio * ranks > cube_count(size, 1) &&
         cube_count(size, 2 * edge) >= fewest_cubes * ranks)
    edge *= 2;
  *self =
      (workload){.edge = edge, .weight = NEW_ZEROED(ctx, double, (int64_t)cube_count(size, edge))};
  for (int axis = 0; axis < 3; axis++)
    self->cubes[axis] = divide_up(self->size[axis] = size[axis], edge);
  for (int64_t z = 0; self->weight && own_rank(ctx) == 0 && z < size[2]; z += edge)
    for (int64_t y = 0; y < size[1]; y += edge)
      for (int64_t x = 0; x < size[0]; x += edge)
        *weight_at(self, x, y, z) =
            0.0625 * (double)(min64(edge, size[0] - x) * min64(edge, size[1] - y) *
                              min64(edge, size[2] - z));
  return self->weight;
}

static double weight_of(const workload *self, const arete_extent *cubes) {
  double sum = 0;
  for (int64_t z = cubes->lower[2]; z < cubes->upper[2]; z++)
    for (int64_t y = cubes->lower[1]; y < cubes->upper[1]; y++)
      for (int64_t x = cubes->lower[0]; x < cubes->upper[0]; x++)
        sum += self->weight[x + self->cubes[0] * (y + self->cubes[1] * z)];
  return sum;
}

/* The plane that leaves most nearly that share of the weight below it. */
static int64_t find_cut(const workload *self, arete_extent cubes, int axis, double share) {
  const int64_t end = cubes.upper[axis];
  double left = share * weight_of(self, &cubes);
  for (; cubes.lower[axis] < end; cubes.lower[axis]++) {
    cubes.upper[axis] = cubes.lower[axis] + 1;
    const double layer = weight_of(self, &cubes);
    if (layer / 2 > left)
      break;
    left -= layer;
  }
  return cubes.lower[axis];
}

/* Recursive bisection, of which each rank follows its own branch. */
arete_extent balance_subdomains(context *ctx, workload *self) {
  arete_extent own = extent_of_size(self->cubes);
  if (!reduce_over_ranks(ctx, self->weight, extent_count(&own), ARETE_SUM))
    return (arete_extent){0};
  for (int first = 0, count = rank_count(ctx); count > 1;) {
    int axis = 2;
    for (int other = 1; other >= 0; other--)
      axis = extent_size(&own, other) > extent_size(&own, axis) ? other : axis;
    const int below = count / 2;
    const bool is_below = own_rank(ctx) < first + below;
    (is_below ? own.upper : own.lower)[axis] = find_cut(self, own, axis, (double)below / count);
    first += is_below ? 0 : below;
    count = is_below ? below : count - below;
  }
  for (int axis = 0; axis < 3; axis++) {
    own.lower[axis] *= self->edge;
    own.upper[axis] = min64(own.upper[axis] * self->edge, self->size[axis]);
  }
  release(ctx, self->weight);
  return widened(own, 0, 0);
}
