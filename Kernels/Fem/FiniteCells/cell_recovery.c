#include "Fem/FiniteCells/cell_recovery.h"
#include "Fem/FiniteCells/cell_errors.h"

/* Of a cell's width: how far its strain blends into those beside it. */
static const double blend_width = 0.2;

/* The fits of two cells tend to err opposite ways where they meet. Each counts by the inverse of
 * its variance there, and a finer cell for more. */
tensor strain_in_cell(const cell_recovery *self, int32_t element, vec3 point) {
  const cell_space *space = self->space;
  const double own_width = width_of(space->cells[element].piece);
  tensor sum = {{0}}, mean = {{0}};
  double total = 0;
  for (int32_t at = space->neighbours.start[element] - 1; at < space->neighbours.start[element + 1];
       at++) {
    const int32_t other =
        at < space->neighbours.start[element] ? element : space->neighbours.items[at];
    const cut_piece *piece = space->cells[other].piece;
    const double width = width_of(piece),
                 away = other == element ? 0 : distance_to_box(&piece->box, point),
                 fade = 1 - away / (blend_width * lesser(width, own_width));
    if (fade <= 0)
      continue;
    double variance = 0;
    const tensor strain =
        smooth_strain_at(&self->solutions[other], local_point(piece, point), &variance);
    const double weight = fade / (variance * width * width * width * width);
    add_tensor(&sum, weight, strain);
    total += weight;
  }
  add_tensor(&mean, 1 / total, sum);
  return mean;
}

static bool lies_on(const cut_facet *facet, vec3 point, double tolerance) {
  const vec3 normal = unit3(area_vector_of(facet->corner, facet->count));
  bool on = fabs(dot3(normal, sub3(point, facet->corner[0]))) <= tolerance && length3(normal) > 0;
  for (int i = 0, before = facet->count - 1; on && i < facet->count; before = i++) {
    const vec3 edge = sub3(facet->corner[i], facet->corner[before]);
    on = dot3(cross3(edge, sub3(point, facet->corner[i])), normal) >= -tolerance * length3(edge);
  }
  return on;
}

/* A held point gets its value exactly, without what the springs give way. */
static void apply_conditions(const cell_recovery *self, int32_t triangle, vec3 point,
                             int32_t last[2], vec3 *moved) {
  for (int index = 0; index < self->condition_count; index++) {
    const arete_condition *condition = self->selectors[index].region.condition;
    const bool holds = is_dirichlet(condition);
    if ((triangle < 0 && (!holds_axes(condition) || has_values(condition))) ||
        !region_holds(&self->regions[index], triangle, point))
      continue;
    const vec3 value = condition->type == ARETE_FIXED ? make3(0, 0, 0)
                       : has_values(condition)
                           ? value_on_triangle(&self->selectors[index], triangle, point)
                           : from_doubles(condition->vector);
    for (int axis = 0; holds_axes(condition) && index >= last[1] && axis < 3; axis++)
      moved->at[axis] =
          condition->axes[axis] ? self->job->load_share * value.at[axis] : moved->at[axis];
    last[holds] = (int32_t)max64(last[holds], index);
  }
}

int32_t store_cell_point(const cell_recovery *self, int32_t element, vec3 point, int64_t index,
                         const arete_fields *fields) {
  const cell_space *space = self->space;
  const finite_cell *cell = &space->cells[element];
  double monomials[TERMS];
  int32_t last[2] = {-1, -1};
  monomials_at(space, element, point, monomials);
  vec3 moved = value_of_field(&self->solutions[element].displacement, monomials);
  apply_conditions(self, -1, point, last, &moved);
  for (int32_t k = 0;
       k < cell->piece->facet_count && (cell->anchor_count > 0 || fields != self->job->at_points);
       k++)
    if (space->facets[cell->first_facet + k].has_condition &&
        lies_on(&cell->piece->facets[k], point, 4 * space->tree->tolerance))
      apply_conditions(self, cell->piece->facets[k].triangle, point, last, &moved);
  to_doubles(fields->displacement + 3 * index, moved);
  self->job->store(self->job, self->coefficients, strain_in_cell(self, element, point), index,
                   fields);
  return last[1] >= 0 ? last[1] : last[0];
}

static void try_peak(const cell_recovery *self, int32_t element, vec3 point, summary *own) {
  const double value =
      self->job->measure(self->job, self->coefficients, strain_in_cell(self, element, point));
  if (!(value <= own->peak)) {
    own->peak = value;
    own->peak_position = world_point(self->space->tree, point);
  }
}

static summary summarise_cell(const cell_recovery *self, int32_t element) {
  const octree *tree = self->space->tree;
  const cut_piece *piece = self->space->cells[element].piece;
  const double volume = piece->volume * tree->unit * tree->unit * tree->unit;
  summary own = {volume,
                 length3(self->solutions[element].rotation) > largest_small_rotation ? volume : 0,
                 -1, .box = empty_bounds()};
  for (const cut_facet *facet = piece->facets; facet < piece->facets + piece->facet_count;
       facet++) {
    const vec3 middle = mean_of(facet->corner, facet->count);
    try_peak(self, element, middle, &own);
    for (int k = 0; k < facet->count; k++) {
      const vec3 corner = facet->corner[k], next = facet->corner[(k + 1) % facet->count];
      include_point(&own.box, world_point(tree, corner));
      try_peak(self, element, corner, &own);
      if (distance3(corner, next) > width_of(piece) / 4)
        try_peak(self, element, scale3(0.5, add3(corner, next)), &own);
    }
  }
  return own;
}

/* Returns the element, or -1 in a part that was left out. A point off the solid, as on a face that
 * two shells cancel, is moved into the nearest piece. */
static int32_t locate_point(const cell_space *space, vec3 *point) {
  const octree *tree = space->tree;
  int32_t piece = find_piece(tree, *point, 4 * tree->tolerance);
  for (int step = 1; piece < 0 && step < 6; step++)
    if ((piece = find_piece(tree, *point, 4 * tree->tolerance * (1 << 4 * step))) >= 0 && step > 1)
      *point = tree->pieces[piece]->centre;
  return piece < 0 ? -1 : space->element_of[piece];
}

static bool recover_on_points(context *ctx, const cell_recovery *self, const arete_points *points,
                              int32_t *element_of) {
  const octree *tree = self->space->tree;
  if (!element_of || !allocate_fields(ctx, self->job, points->count, true, self->job->at_points))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t index = 0; index < points->count; index++) {
    vec3 point = grid_point(tree, point_at(points, index));
    const bool goes_on =
        index % 4096 ? !failed(ctx) : keep_going(ctx, (double)index / (double)points->count);
    if ((element_of[index] = goes_on ? locate_point(self->space, &point) : -1) >= 0)
      store_cell_point(self, element_of[index], point, index, self->job->at_points);
  }
  return move_points(ctx, points, self->job);
}

static bool is_local_peak(const cell_space *space, const summary *cells, int32_t element) {
  for (int32_t at = space->neighbours.start[element]; at < space->neighbours.start[element + 1];
       at++)
    if (cells[space->neighbours.items[at]].peak > cells[element].peak)
      return false;
  return true;
}

static bool summarise(context *ctx, const cell_recovery *self, const arete_points *points,
                      const int32_t *element_of) {
  recovery *job = self->job;
  summary *cells = NEW(ctx, summary, self->space->cell_count);
  bool *singular = find_singular_cells(ctx, self->space);
  groups of_cells;
  if (!singular ||
      !group_by_key(ctx, element_of, points->count, self->space->cell_count, &of_cells))
    return false;
  /* The output's own points may lie between those that were tried. */
  PARALLEL_TASKS(ctx)
  for (int32_t element = 0; element < self->space->cell_count; element++) {
    summary *own = &cells[element];
    *own = summarise_cell(self, element);
    for (int32_t at = of_cells.start[element]; at < of_cells.start[element + 1]; at++)
      if (job->at_points->von_mises[of_cells.items[at]] > own->peak) {
        own->peak = job->at_points->von_mises[of_cells.items[at]];
        own->peak_position = point_at(points, of_cells.items[at]);
      }
  }
  if (failed(ctx) || !add_summaries(ctx, cells, self->space->cell_count, job))
    return false;
  double regular = 0, least = INFINITY, motion = 0;
  for (int32_t element = 0; element < self->space->cell_count; element++) {
    for (int axis = 0; axis < 3; axis++)
      motion = greater(motion, fabs(self->solutions[element].displacement.at[axis][0]));
    job->peak_is_singular |= singular[element] && cells[element].peak == job->all.peak;
    least = cells[element].peak < 0 ? least : lesser(least, cells[element].peak);
    regular = singular[element] ? regular : greater(regular, cells[element].peak);
    if (!singular[element] && cells[element].peak > job->elsewhere.peak &&
        is_local_peak(self->space, cells, element))
      job->elsewhere = cells[element];
  }
  /* A uniform stress beside a support is no peak, and neither is rounding. */
  const double noise =
      job->measure(job, self->coefficients, (tensor){{1e-6 * motion / job->space->unit + 1e-12}});
  job->peak_is_singular &= job->all.peak > 1.02 * regular + noise && job->all.peak > 1.02 * least;
  RELEASE(ctx, cells, singular, of_cells.start, of_cells.items);
  return true;
}

bool recover_on_finite_cells(context *ctx, const arete_solid *solid, recovery *job) {
  const cell_space *space = finite_cells_of(job->space);
  const cell_law law = probe_law(&job->form);
  cell_recovery self = {
      space,
      job,
      find_cell_solutions(ctx, space, &law, job->solution, job->corotational, job->expansion),
      .condition_count = solid->condition_count,
      .selectors = NEW(ctx, selector, solid->condition_count),
      .regions = NEW(ctx, cell_region, solid->condition_count)};
  scaled_row(&job->form, 0, 1, self.coefficients);
  if (failed(ctx) || !smooth_strains(ctx, space, self.solutions))
    return false;
  for (int index = 0; index < solid->condition_count && !failed(ctx); index++)
    if (begin_selecting(ctx, &(selector){solid, job->space, .sides = job->space->extent}, index,
                        &self.selectors[index]))
      describe_region(&self.selectors[index], &self.regions[index]);
  arete_points points;
  if (failed(ctx) ||
      !find_surface_points(ctx, solid->surface,
                           output_spacing * space->tree->length * space->tree->unit, job, &points))
    return false;
  int32_t *element_of = NEW(ctx, int32_t, points.count);
  return recover_on_points(ctx, &self, &points, element_of) &&
         summarise(ctx, &self, &points, element_of) &&
         (!job->elements || recover_cell_elements(ctx, &self, job->elements));
}
