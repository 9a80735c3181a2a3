#include "MedialAxis/spurs.h"
#include "MedialAxis/openings.h"

enum { CUBES_A_VOTE = 8, PRUNING_STEPS = 6 };
static const double much_larger = 1.4, allowance = 2;

/* Of the pruning. Sheets that are too narrow to stay still centre the curve of a flat bar. */
static const double trial_share = 0.25;

typedef struct ball {
  int64_t place;
  vec3 centre;
  double radius;
} ball;

/* Looks from a ball along the 26 directions, through the shape, for one that swallows the small
 * one. Moves to the largest that it sees. */
static bool look_around(const sample_mask *mask, ball small, double pruning, ball *from) {
  const ball start = *from;
  for (int way = 0; way < 27; way++) {
    const int x = way % 3 - 1, y = way / 3 % 3 - 1, z = way / 9 - 1;
    const vec3 step = index_to_frame(&mask->frame, make3(x, y, z));
    const int steps = way == 13 ? 0 : (int)((2 * start.radius + allowance) / length3(step));
    ball seen = start;
    for (int i = 0; i < steps && seen.radius > 0; i++) {
      seen.place = place_near(mask, seen.place, x, y, z);
      seen.centre = add3(seen.centre, step);
      seen.radius = depth_at(mask, seen.place);
      if (seen.radius >= much_larger * small.radius + 0.3 &&
          distance3(seen.centre, small.centre) + small.radius <=
              (1 + pruning) * seen.radius + allowance)
        return true;
      *from = seen.radius > from->radius ? seen : *from;
    }
  }
  return false;
}

static bool is_swallowed(const sample_mask *mask, int64_t place, double pruning) {
  if (place < 0)
    return false;
  const ball small = {place, place_in_frame(mask, place), depth_at(mask, place)};
  ball largest = small;
  for (double before = 0; largest.radius > 1.05 * before;) {
    before = largest.radius;
    if (look_around(mask, small, pruning, &largest))
      return true;
  }
  return false;
}

/* The larger ball must be close. A thin wall is no fin, however thick the part that it stands on.
 */
static bool is_on_fin(const sample_mask *mask, int64_t place, double pruning) {
  ball own = {place, place_in_frame(mask, place), depth_at(mask, place)};
  return look_around(mask, own, pruning, &own);
}

static bool is_at_sheet(const cell_complex *cells, int64_t place) {
  for (int k = 0; k < 27; k++)
    if (cells->present[place_near(cells->mask, place, k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1)] &
        FACE_BITS)
      return true;
  return false;
}

/* Positive for each sheet of which less than half is fins, by a
 * sample.
 */
static int32_t *vote_on_sheets(context *ctx, const sample_mask *mask, const sparse_index *cubes,
                               const mask_pieces *sheets, const list *openings, double pruning) {
  int32_t *votes = NEW_ZEROED(ctx, int32_t, sheets->count);
#pragma omp parallel for schedule(dynamic, 256) num_threads(team_size(ctx))
  for (int64_t word = 0; word < mask->places / 32; word++)
    EACH_PLACE (place, word, cubes->words[word].bits) {
      if (hash_number((uint64_t)place) % CUBES_A_VOTE == 0 && keep_going(ctx, 1))
        __atomic_fetch_add(&votes[piece_at(sheets, place)],
                           is_at_oblique_end(mask, openings, place_in_frame(mask, place)) ||
                                   is_on_fin(mask, place, pruning)
                               ? -1
                               : 1,
                           __ATOMIC_RELAXED);
    }
  return failed(ctx) ? NULL : votes;
}

/* Leaves the cubes of the true sheets in the index. */
static bool find_true_sheets(context *ctx, const cell_complex *cells, const uint8_t *medial,
                             const list *openings, double pruning, sparse_index *cubes) {
  const sample_mask *mask = cells->mask;
  if (!index_create(ctx, cubes, mask->places))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < mask->places / 32; word++)
    EACH_PLACE (place, word, mask->index.words[word].bits) {
      if (medial[place] && is_at_sheet(cells, place))
        index_mark(cubes, place);
    }
  sample_mask of_cubes = *mask;
  of_cubes.index = *cubes;
  mask_pieces sheets;
  int32_t *votes = find_pieces(ctx, &of_cubes, &sheets)
                       ? vote_on_sheets(ctx, mask, cubes, &sheets, openings, pruning)
                       : NULL;
  if (!votes)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < mask->places / 32; word++)
    EACH_PLACE (place, word, cubes->words[word].bits) {
      if (votes[piece_at(&sheets, place)] <= 0)
        index_unmark(cubes, place);
    }
  RELEASE(ctx, votes, sheets.of_run, sheets.starts.words);
  return true;
}

bool keep_marks_of_sheets(context *ctx, cell_complex *cells, const list *openings, double pruning) {
  const sample_mask *mask = cells->mask;
  uint8_t *medial = COPY(ctx, cells->marked, mask->places);
  sparse_index cubes;
  if (!medial || !thin_mask(ctx, cells) || !collapse_to_sheets(ctx, cells, trial_share * pruning) ||
      !find_true_sheets(ctx, cells, medial, openings, pruning, &cubes))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t place = 0; place < mask->places; place++) {
    /* A place outside has only the faces of the samples before it. */
    bool kept = index_has(&cubes, place);
    for (int axis = 0; axis < 3 && medial[place] && !index_has(&mask->index, place); axis++)
      kept |= index_has(&cubes, place_beside(mask, place, axis, -1));
    medial[place] *= kept;
  }
  RELEASE(ctx, cells->marked, cells->present, cubes.words);
  cells->marked = medial;
  return true;
}

bool remove_edge_spurs(context *ctx, const sample_mask *mask, double pruning, skeleton *graph) {
  list found;
  bool *swallowed = NEW_ZEROED(ctx, bool, graph->vertex_count);
  if (!swallowed || !list_curve_vertices(ctx, graph, &found))
    return false;
  const int32_t *on_curves = found.items;
#pragma omp parallel for schedule(dynamic, 16) num_threads(team_size(ctx))
  for (int64_t i = 0; i < found.count; i++)
    swallowed[on_curves[i]] =
        keep_going(ctx, 1) &&
        is_swallowed(mask, deepest_place_near(mask, position_of(graph, on_curves[i])), pruning);
  for (int64_t i = 0; i < found.count; i++)
    for (int32_t tip = on_curves[i]; swallowed[tip] && is_free_end(graph, tip);) {
      const int32_t half = graph->first_link[tip];
      tip = link_at(graph, half).to;
      if (is_free_end(graph, tip))
        break;
      remove_link(graph, half);
    }
  RELEASE(ctx, swallowed, found.items);
  /* Pruned all at once, the end of a hairy curve may go before the hairs, again and again. */
  for (int step = 1; step < PRUNING_STEPS && !failed(ctx); step++)
    prune_branches(ctx, graph,
                   (branch_limit){allowance, (1 + pruning) * step / PRUNING_STEPS, true});
  return !failed(ctx);
}
