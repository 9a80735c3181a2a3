/* Divides a level into runs of elements, and colours them greedily, for a solid of any shape. */
#include "Fem/Voxels/Levels/voxel_level.h"

/* So many chunks leave each colour a hundred. Short ones cost time to start, so only a level that
 * would have fewer than the fewest gets them. */
enum { CHUNKS = 512, FEWEST_CHUNKS = 64, SHORT_CHUNK = 64, LONGEST_CHUNK = 8192 };

static int64_t place_of_element(const voxel_level *level, int64_t element) {
  const int32_t *cell = level->cell[min64(element, level->element_count - 1)];
  return place_in(&level->own, cell[0], cell[1], cell[2]);
}

/* The elements are in the order of their cells, so a chunk is an interval of the grid's places. Its
 * earlier neighbours lie in that interval, moved to its own row or to one of four before it. On a
 * periodic grid they also lie at the other end of a row, of a layer and of the grid. */
static int32_t least_free_colour(const voxel_level *level, const int64_t *first,
                                 const int64_t *last, const int32_t *colour, int32_t chunk,
                                 int32_t *taken_for) {
  const int64_t row = extent_size(&level->own, 0), layer = row * extent_size(&level->own, 1),
                top = extent_count(&level->own) - layer, wraps = level->periodic,
                back[] = {0,
                          row,
                          layer - row,
                          layer,
                          layer + row,
                          2 * layer - row,
                          top - layer + row,
                          top - row,
                          top,
                          top + row,
                          top + layer - row};
  for (int k = 0; chunk > 0 && k < (level->periodic ? 11 : 5); k++)
    for (int64_t moved = back[k] - wraps * row; moved <= back[k] + wraps * row; moved += row) {
      const int64_t lowest = first[chunk] - moved - 1, highest = last[chunk] - moved + 1;
      for (int32_t other = range_holding(first, chunk, highest);
           other >= 0 && last[other] >= lowest && first[other] <= highest; other--)
        taken_for[colour[other]] = chunk;
    }
  int32_t found = 0;
  while (taken_for[found] == chunk)
    found++;
  return found;
}

static bool follows_the_last(const voxel_level *level, int64_t element) {
  const int32_t *own = level->node[element], *last = level->node[element - 1];
  int32_t differs = 0;
  for (int corner = 0; corner < 8; corner++)
    differs |= own[corner] ^ (last[corner & 6] + 1 + (corner & 1));
  for (int corner = 0; corner < 8; corner += 2)
    differs |= own[corner] ^ last[corner + 1];
  return !differs;
}

static void find_rows(context *ctx, voxel_level *level) {
  const int64_t count = level->element_count, words = divide_up(count, MAXIMUM_LANES);
  release(ctx, level->follows);
  level->follows = NEW(ctx, uint16_t, words);
#pragma omp parallel for schedule(guided) num_threads(span_team(ctx, count))
  for (int64_t word = 0; word < (level->follows ? words : 0); word++) {
    unsigned bits = 0;
    for (int lane = 1; lane < min64(MAXIMUM_LANES, count - word * MAXIMUM_LANES); lane++)
      bits |= (unsigned)follows_the_last(level, word * MAXIMUM_LANES + lane) << lane;
    level->follows[word] = (uint16_t)bits;
  }
}

bool divide_into_chunks(context *ctx, voxel_level *level) {
  const int64_t least = min64(level->element_count / FEWEST_CHUNKS, SHORT_CHUNK),
                length = padded_count(
                    min64(max64(level->element_count / CHUNKS, max64(least, 1)), LONGEST_CHUNK)),
                count = divide_up(level->element_count, length);
  int64_t *first = NEW(ctx, int64_t, count), *last = NEW(ctx, int64_t, count);
  int32_t *colour = NEW(ctx, int32_t, count), *taken_for = NEW_UNSET(ctx, int32_t, count + 1);
  if (failed(ctx))
    return false;
  level->chunk_length = (int32_t)length;
  level->colour_count = 0;
  for (int32_t chunk = 0; chunk < count; chunk++) {
    first[chunk] = place_of_element(level, chunk * length);
    last[chunk] = place_of_element(level, (chunk + 1) * length - 1);
    colour[chunk] = least_free_colour(level, first, last, colour, chunk, taken_for);
    level->colour_count = (int32_t)max64(level->colour_count, colour[chunk] + 1);
  }
  group_by_key(ctx, colour, count, level->colour_count, &level->chunks);
  RELEASE(ctx, first, last, colour, taken_for);
  find_rows(ctx, level);
  return !failed(ctx);
}

void for_each_chunk(context *ctx, const voxel_level *level, chunk_function *work,
                    const void *source, void *target) {
  const int32_t *start = level->chunks.start;
#pragma omp parallel num_threads(start[level->colour_count] > level->colour_count ? team_size(ctx) \
                                                                                  : 1)
  for (int32_t colour = 0; colour < level->colour_count; colour++) {
#pragma omp for schedule(dynamic)
    for (int32_t at = start[colour]; at < start[colour + 1]; at++) {
      const int32_t first = level->chunks.items[at] * level->chunk_length;
      work(level, source, target, first,
           (int32_t)min64(first + level->chunk_length, level->element_count));
    }
  }
}
