#include "Intersection/BroadPhase/particles.h"

#include <float.h>
#include <string.h>

enum { FEWEST_PARTICLES = 2048, SAMPLE = 1024, CELLS = 6, MOST_PARTS = 8 };

/* Narrower columns have more foreign particles; wider ones leave more to test. */
static const double tests_per_particle = 9, particles_per_column = 3000;
static const double most_density = 12;

bool are_particles(const box_set *set) {
  const arete_boxes *block = set->blocks;
  return set->block_count == 1 && !set->two_sets && set->count >= FEWEST_PARTICLES &&
         !block->ignored &&
         (set->spheres ? !block->radii.data
                       : block->kind == ARETE_CUBES_AT_POINTS && !block->edge_lengths.data);
}

bounds sample_bounds(const box_set *set) {
  entry sample[SAMPLE];
  bounds box = empty_bounds();
  sample_group(&(box_group){NULL, 0, set->count}, SAMPLE, sample);
  for (int i = 0; i < SAMPLE; i++)
    include_point(&box, point_at(&set->blocks->points, sample[i].box));
  return box;
}

/* The density that the mean particle sees, over that of the bounds. */
static double sample_density(const box_set *set, double reach, bounds *box) {
  entry sample[SAMPLE];
  int in_cell[CELLS * CELLS * CELLS] = {0};
  double together = 0, cells = 1;
  sample_group(&(box_group){NULL, 0, set->count}, SAMPLE, sample);
  *box = sample_bounds(set);
  const vec3 size = sub3(box->upper, box->lower);
  if (!finite3(size))
    return INFINITY;
  for (int axis = 0; axis < 3; axis++)
    cells *= size.at[axis] > reach ? CELLS : 1;
  for (int i = 0; i < SAMPLE; i++) {
    const vec3 offset = sub3(point_at(&set->blocks->points, sample[i].box), box->lower);
    int cell = 0;
    for (int axis = 0; axis < 3; axis++)
      cell = CELLS * cell +
             (size.at[axis] > reach ? (int)(offset.at[axis] / size.at[axis] * (CELLS - 0.01)) : 0);
    together += in_cell[cell]++;
  }
  return cells * together / (SAMPLE * (SAMPLE - 1.0) / 2);
}

/* In units of the longest side. */
static double band_width(double count, vec3 size, double reach) {
  const double most =
      lesser(particles_per_column, tests_per_particle * greater(size.at[ALONG] / reach, 1));
  const double depth = size.at[ACROSS_COLUMNS], square = sqrt(most * depth / count);
  return greater(greater((square < depth ? square : most / count) - reach, 2 * reach),
                 2.0 / MOST_BANDS);
}

static bool plan_grid(const box_set *set, particle_grid *grid) {
  const arete_boxes *block = set->blocks;
  const double reach = 2 * set->padding + (set->spheres ? 2 * block->radius : block->edge_length);
  bounds box;
  const double density = sample_density(set, reach, &box);
  const vec3 size = sub3(box.upper, box.lower);
  const int first = largest_axis(size),
            second = (first + 1 + (size.at[(first + 2) % 3] > size.at[(first + 1) % 3])) % 3;
  const double longest = size.at[first];
  if (!(density <= most_density && longest > 1e-100 && longest < 1e100 && longest > 8 * reach))
    return false;
  *grid = (particle_grid){
      .points = block->points, .round = set->spheres, .axis = {second, 3 - first - second, first}};
  const vec3 relative =
      scale3(1 / longest, make3(size.at[second], size.at[grid->axis[ACROSS_COLUMNS]], longest));
  const double width =
      lesser(band_width(density * set->count, relative, greater(reach / longest, 1e-9)), 0.25);
  /* The sample misses the outermost particles, so the grid spans at least 1.5 times as much. */
  grid->shift = PARTICLE_BITS + ilogb(width / 1.5);
  grid->filled_slabs = (int)(1 / width);
  grid->scale = ldexp(1, grid->shift) / (width * longest);
  for (int way = 0; way < 3; way++) {
    grid->origin[way] = box.lower.at[grid->axis[way]] - longest / 4;
    grid->keys[way] = 2 << (PARTICLE_BITS - grid->shift);
  }
  /* Each integer is less than 1 from the truth, and the verdict in double has its own rounding. */
  const double farthest = 2 * longest + greater(length3(box.lower), length3(box.upper)),
               doubt = (grid->round ? 1.9 : 1.01) + 16 * DBL_EPSILON * farthest * grid->scale;
  if (!(doubt < 64))
    return false;
  grid->surely = (int32_t)greater(reach * grid->scale - doubt + !grid->round, 0);
  grid->at_most = (int32_t)(reach * grid->scale + doubt) + grid->round;
  return grid->at_most < 1 << grid->shift;
}

static bool sort_blocks(context *ctx, particle_grid *grid) {
  const int64_t blocks = divide_up(grid->points.count, PARTICLE_BLOCK);
  uint64_t *places = NEW(ctx, uint64_t, (int64_t)ctx->threads * PARTICLE_BLOCK);
  grid->particles = NEW(ctx, particle, grid->points.count);
  grid->key_start = NEW(ctx, int32_t, blocks * (grid->keys[ACROSS_SLABS] + 1));
  bool inside = true;
#pragma omp parallel for schedule(guided) num_threads(team_size(ctx)) reduction(& : inside)
  for (int64_t block = 0; block < blocks; block++)
    inside = inside && keep_going(ctx, 0) &&
             ISA_CALL(ctx, sort_particle_block)(
                 grid, block, places + (int64_t)omp_get_thread_num() * PARTICLE_BLOCK);
  release(ctx, places);
  return inside;
}

/* Returns whether every column was searched. */
static bool search_slabs(context *ctx, const particle_grid *grid, box_search *search) {
  /* Each part sorts its slab again, so slabs are parted only for many threads. The pairs keep their
   * order. */
  const int slabs = grid->keys[ACROSS_SLABS] / 2,
            parts =
                (int)min64(divide_up(4 * (int64_t)ctx->threads, grid->filled_slabs), MOST_PARTS);
  particle_workspace *spaces = NEW_ZEROED(ctx, particle_workspace, ctx->threads);
  list *runs = NEW_ZEROED(ctx, list, (int64_t)slabs * parts);
  if (!spaces || !runs)
    return false;
  for (int parity = 0; parity < 2; parity++) {
    PARALLEL_TASKS(ctx)
    for (int task = 0; task < (slabs + 1 - parity) / 2 * parts; task++) {
      const int slab = parity + task / parts * 2;
      particle_workspace *own = &spaces[omp_get_thread_num()];
      own->sink.ctx = ctx;
      own->sink.search = search;
      own->sink.runs = &runs[slab * parts + task % parts];
      own->sink.progress = (parity + (double)slab / slabs) / 2;
      if (!failed(ctx) && !own->dense)
        ISA_CALL(ctx, search_particle_slab)(grid, slab, task % parts, parts, own);
    }
  }
  bool dense = false;
  for (particle_workspace *own = spaces; own < spaces + ctx->threads; own++) {
    dense |= own->dense;
    move_items(ctx, &own->sink.chunks, &search->chunks, sizeof(void *));
    RELEASE(ctx, own->slab.items, own->column.items, own->hits.items);
  }
  for (int task = 0; task < slabs * parts; task++)
    move_items(ctx, &runs[task], &search->runs, sizeof(pair_run));
  RELEASE(ctx, spaces, runs);
  return !dense;
}

bool search_particles(context *ctx, box_search *search, bool *done) {
  particle_grid grid;
  *done = false;
  if (!plan_grid(search->set, &grid))
    return true;
  *done = sort_blocks(ctx, &grid) && search_slabs(ctx, &grid, search);
  RELEASE(ctx, grid.particles, grid.key_start);
  /* The clusters that were joined are right, and may stay. */
  if (!*done && search->pair_count > 0) {
    release_runs(ctx, search);
    search->pair_count = 0;
    if (search->counts)
      memset(search->counts, 0, (size_t)search->set->count * sizeof *search->counts);
  }
  return !failed(ctx);
}
