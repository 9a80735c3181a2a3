/* Cubes or spheres of one size on the device; see device_kernels.h. */
#include "Intersection/BroadPhase/device_search.h"
#include "Intersection/BroadPhase/particles.h"

enum { CELLS_PER_PARTICLE = 2, MOST_CELLS = 1 << 30 };

/* Candidates a particle. In cells as narrow as the particles, most of them are pairs, but one
 * launch must not take seconds. */
enum { MOST_TESTS = 150, MOST_TESTS_IF_TIGHT = 2000 };

/* Returns the width of the cells over that of the boxes. */
static double plan_cells(const box_set *set, device_particles *self) {
  const double length = 2 * (self->half + self->margin),
               most = lesser((double)CELLS_PER_PARTICLE * set->count, MOST_CELLS);
  const bounds box = sample_bounds(set);
  const vec3 size = sub3(box.upper, box.lower);
  const double longest = size.at[largest_axis(size)];
  /* Beyond these, the square of a distance would underflow or overflow. */
  if (!(length > 1e-100 && longest + length < 1e100) || (self->round && !(self->radius > 1e-100)))
    return NAN;
  double width = greater(1.001 * length, longest / most);
  while ((floor(size.x / width) + 1) * (floor(size.y / width) + 1) * (floor(size.z / width) + 1) >
         most)
    width *= 1.03;
  for (int axis = 0; axis < 3; axis++) {
    self->origin[axis] = box.lower.at[axis] - length / 2;
    self->cells[axis] = (int32_t)(size.at[axis] / width) + 1;
  }
  self->scale = 1 / width;
  return width / length;
}

static bool find_pairs(context *ctx, box_search *search, device_particles *self) {
  const box_kernels *kernels = ctx->device->boxes;
  device_block *hits = search->counts ? device_filled(ctx, self->count, sizeof(int32_t), 0) : NULL;
  device_pairs found = {.count = kernels->count_particle_pairs(ctx, self, hits)};
  const bool listed =
      (search->list_pairs || search->clusters) && (double)found.count <= search->most_pairs;
  if (failed(ctx) || (listed && 16.0 * (double)found.count > ctx->device->free_bytes(ctx) / 2)) {
    release(ctx, hits);
    return false;
  }
  search->hits = hits;
  if (!listed) {
    add_to_pair_count(ctx, search, found.count);
    return true;
  }
  found.pairs = device_allocate(ctx, found.count, sizeof(id_pair));
  found.gaps =
      self->round && !search->clusters ? device_allocate(ctx, found.count, sizeof(double)) : NULL;
  kernels->list_particle_pairs(ctx, self, &found);
  take_device_pairs(ctx, search, found, true);
  return true;
}

bool search_particles_on_device(context *ctx, box_search *search, bool *done) {
  const box_set *set = search->set;
  const arete_boxes *block = set->blocks;
  const double padded = block->radius + set->padding;
  device_particles self = {set->count,
                           .round = set->spheres,
                           .touching = set->spheres ? set->spheres_touch : set->touching,
                           .half = set->spheres ? reach_of_sphere(block->radius, set->padding)
                                                : block->edge_length / 2,
                           .margin = set->spheres ? 0 : set->padding,
                           .radius = block->radius,
                           .reach = padded + padded};
  const double slack = plan_cells(set, &self);
  *done = false;
  if (isnan(slack))
    return true;
  self.xyz = upload_points(ctx, &block->points);
  const double candidates = ctx->device->boxes->sort_particles(ctx, &self);
  release(ctx, self.xyz.data);
  *done = candidates <= (double)set->count * (slack < 1.5 ? MOST_TESTS_IF_TIGHT : MOST_TESTS) &&
          keep_going(ctx, 0.5) && find_pairs(ctx, search, &self);
  search->comparisons += *done ? (int64_t)candidates : 0;
  RELEASE(ctx, self.sorted, self.cell_start, self.first_pair);
  return !failed(ctx);
}
