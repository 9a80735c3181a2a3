/* Which cells to split: those with the most error in the deflection (Doerfler, 1996), and those
 * that may hide the peak of the stress. */
#include "Elasticity/eigenmodes.h"
#include "Elasticity/refinement.h"
#include "Fem/FiniteCells/cell_errors.h"

/* Of the part's length. A peak without a bound is followed no further than the first. The second is
 * for a model that rotates each cell as a whole. */
static const double least_singular_width = 1.0 / 64, widest_rotated_cell = 1.0 / 12;

/* Of the peak, at an ErrorTolerance of 0.03. The true error is a third to a half of it. */
static const double usual_stress_error = 0.16;

typedef struct marking {
  const cell_space *space;
  cell_error *errors;
  bool *marked;
  uint64_t *order;
  int64_t count, most;
} marking;

static void mark(marking *self, int32_t element) {
  const octree *tree = self->space->tree;
  const cut_piece *piece = self->space->cells[element].piece;
  if (!self->marked[piece->cell] && self->count < self->most &&
      cell_at(tree, piece->cell)->level < DEEPEST_LEVEL && width_of(piece) > 64 * tree->tolerance) {
    self->marked[piece->cell] = true;
    self->count += cell_at(tree, piece->cell)->piece_count;
  }
}

static int32_t greatest_but(const marking *self, int32_t rank) {
  return (int32_t)(self->order[self->space->cell_count - 1 - rank] & INT32_MAX);
}

/* Returns the estimate. Splitting a cell leaves about a third of its error. */
static double mark_for_deflection(context *ctx, marking *self, double tolerance) {
  const int32_t count = self->space->cell_count;
  double left[2] = {0, 0};
  for (int32_t element = 0; element < count; element++) {
    left[0] += self->errors[element].of_energy;
    left[1] += self->errors[element].of_deflection;
  }
  const double sign = left[1] < 0 ? -1 : 1;
  left[1] *= sign;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < count; element++)
    self->order[element] = sortable_word(
        (float)greater(sign * self->errors[element].of_deflection, self->errors[element].of_energy),
        element);
  const double estimate = greater(left[0], left[1]),
               goal = greater(0.7 * tolerance, 0.42 * estimate);
  if (!(estimate > tolerance) || !radix_sort(ctx, &self->order, count, 32, 64))
    return estimate;
  for (int32_t rank = 0; rank < count && greater(left[0], left[1]) > goal; rank++) {
    const cell_error *own = &self->errors[greatest_but(self, rank)];
    mark(self, greatest_but(self, rank));
    left[0] -= own->of_energy * 2 / 3;
    left[1] -= sign * own->of_deflection * 2 / 3;
  }
  return estimate;
}

/* A sliver's raw stress is noise. The smoothing moves the stress by about half of its error. */
static double error_of_stress(const marking *self, int32_t element) {
  const cell_error *own = &self->errors[element];
  return lesser(4 * self->space->cells[element].fullness, 1) *
         greater(own->defect, 2 * own->scatter);
}

/* Cells that are smaller than the facets would find the kinks between those. A singular place
 * among the flat faces of a bulky part is left sooner than others. */
static void mark_stress_errors(marking *self, const bool *singular, double peak, double allowed) {
  const double least = least_singular_width * self->space->tree->length,
               depth = self->space->tree->depth;
  for (int32_t rank = 0; rank < self->space->cell_count; rank++) {
    const int32_t element = greatest_but(self, rank);
    const cut_piece *piece = self->space->cells[element].piece;
    const double error = error_of_stress(self, element);
    if (self->errors[element].peak + error > peak && error > allowed &&
        width_of(piece) > 1.5 * (singular[element]
                                     ? greater(least, lesser(depth / 2, piece->facet_width))
                                     : lesser(least, piece->facet_width)))
      mark(self, element);
  }
}

/* If there is another round anyway, it takes the cells that are nearly too coarse as well.
 * A peak is open if it rose when its cell was last split, and that is still far too coarse. */
static void mark_for_stress(context *ctx, marking *self, double tolerance, refinement *history) {
  const cell_space *space = self->space;
  bool *singular = find_singular_cells(ctx, space);
  double peak = 0;
  if (!singular)
    return;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : peak)
  for (int32_t element = 0; element < space->cell_count; element++) {
    peak = greater(peak, self->errors[element].peak / (singular[element] ? 2 : 1));
    self->order[element] = sortable_word(
        (float)(self->errors[element].peak + error_of_stress(self, element)), element);
  }
  const double allowed = usual_stress_error * sqrt(tolerance / 0.03) * peak;
  if (radix_sort(ctx, &self->order, space->cell_count, 32, 64) && self->count == 0)
    mark_stress_errors(self, singular, peak, allowed);
  if (self->count > 0)
    mark_stress_errors(self, singular, peak, 0.75 * allowed);
  const int32_t first = greatest_but(self, 0);
  if (fabs(peak - history->peak) > 0.01 * peak)
    history->peak_rose = peak > 1.1 * history->peak;
  history->peak = peak;
  history->peak_is_open =
      history->peak_rose && !singular[first] && error_of_stress(self, first) > 1.5 * allowed;
  release(ctx, singular);
}

/* A cell that is rotated as a whole, and bends by an angle, is falsely strained by an eighth of the
 * angle's square. A linear solution overstates large angles, so this goes only so far. */
static bool is_too_wide_to_rotate(const marking *self, int32_t element) {
  const cell_error *own = &self->errors[element];
  const double width = width_of(self->space->cells[element].piece) / self->space->tree->length;
  return width > widest_rotated_cell ||
         (width > 1.5 * least_singular_width &&
          (own->turn > 0.06 ||
           (own->turn > 0.01 && own->strain > 0 && own->turn * own->turn / 8 > 0.2 * own->strain)));
}

/* A thin wall that curves far within one cell cannot bend without stretching. It is too stiff for
 * soft modes, such as a tube's turning oval, with a residual too small to show. The least variance
 * of the piece, from its moments, tells how far it lies off a plane. */
static bool is_curved_shell(const cell_space *space, const cut_piece *piece) {
  vec3 rows[3];
  for (int k = 0; k < 9; k++) {
    const int i = k / 3, j = k % 3;
    const double *m = piece->moments;
    rows[i].at[j] = piece->size.at[i] * piece->size.at[j] *
                    (m[space->shapes.product[1 + i][1 + j]] - m[1 + i] * m[1 + j] / m[0]) / m[0];
  }
  const double minors = cross3(rows[1], rows[2]).x + cross3(rows[2], rows[0]).y +
                        cross3(rows[0], rows[1]).z,
               variance = dot3(rows[0], cross3(rows[1], rows[2])) / minors,
               thickness = 2 * depth_of_piece(piece);
  return width_of(piece) > 1.5 * least_singular_width * space->tree->length &&
         12 * variance > 9 * thickness * thickness;
}

/* So is a foil that is far thinner than its cells are wide, which then lock in shear. */
static bool is_wide_foil(const cell_space *space, const cut_piece *piece) {
  return width_of(piece) > greater(1000 * space->tree->depth, space->tree->length / 12);
}

/* A load or a support on a line or a point leaves a deflection that has no limit. */
static bool has_stalled(refinement *history, int32_t cells, double estimate, double tolerance) {
  if (cells <= history->cells_at_halving || cells < 500 ||
      estimate < history->halved_estimate / 2 || estimate <= tolerance) {
    history->cells_at_halving = cells;
    history->halved_estimate = estimate;
  }
  return cells > 10 * history->cells_at_halving;
}

/* Of an eigenvalue. A frequency errs by half as much. */
static double tolerance_of_modes(const arete_elasticity_options *options) {
  return options->error_tolerance / (options->analysis == ARETE_MODAL ? 1 : 3);
}

/* A load factor also errs with the static stress, times the squared rotation of its mode. That
 * cancels between cells, but not where a support hinders the solid from widening. */
static void add_errors_of_stress(context *ctx, const marking *self, const cell_error *of_statics,
                                 double factor) {
  const double unit = self->space->base.unit;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < self->space->cell_count; element++) {
    const finite_cell *cell = &self->space->cells[element];
    cell_error *own = &self->errors[element];
    if (cell->is_clamped)
      own->of_deflection = own->of_energy += factor * of_statics[element].stress_error * unit *
                                             unit * own->rotation * own->rotation *
                                             cell->piece->volume;
  }
}

/* A mode beyond the last may be so much too stiff that it belongs before that. Those
 * that need large strains are ripples of the material, which no cells would settle. */
static double mark_for_modes(context *ctx, marking self, const elastic_model *model,
                             int64_t *count) {
  const eigenpairs *pairs = &model->eigenmodes->pairs;
  const cell_error *of_statics = self.errors;
  double estimate = 0;
  for (int i = 0;
       i < pairs->count && pairs->found > 0 && pairs->values[i] > model->eigenmodes->least_slender;
       i++) {
    const double lead =
        i < pairs->found ? 0 : pairs->values[pairs->found - 1] / pairs->values[i] - 1;
    if (!(self.errors = estimate_cell_errors(ctx, model->stiffness,
                                             &(cell_problem){.u = pairs->vectors[i].data})))
      return 0;
    if (of_statics)
      add_errors_of_stress(ctx, &self, of_statics, force_unit(model) / pairs->values[i]);
    const double own =
        mark_for_deflection(ctx, &self, tolerance_of_modes(model->options) + lead / 2);
    estimate = i < pairs->found ? greater(estimate, own) : estimate;
    release(ctx, self.errors);
  }
  *count = self.count;
  return estimate;
}

int64_t mark_cells(context *ctx, const elastic_model *model, double growth, bool *marked,
                   double *estimate) {
  const cell_space *space = finite_cells_of(model->space);
  const double tolerance = model->options->error_tolerance;
  const bool of_modes = has_modes(model->options),
             is_held = !model->modes.assemblies.bodies && !model->modes.parts.bodies;
  const cell_problem loaded = {
      model->outcome.displacement.data, 1 / force_unit(model), &model->loads.expansion,
      is_held && !of_modes ? model->solver.system.preconditioner : (linear_map){0}, !of_modes};
  /* Keeping the levels in balance adds about as many cells again. */
  marking self = {
      space, NULL,
      NULL,  NEW(ctx, uint64_t, space->cell_count),
      0,     growth < 1.2 ? 0 : (int64_t)lesser((growth - 1) * space->cell_count / 8, 1e9)};
  self.marked = marked;
  if (failed(ctx) ||
      (loaded.u && !(self.errors = estimate_cell_errors(ctx, model->stiffness, &loaded))))
    return 0;
  if (loaded.u)
    *estimate = mark_for_deflection(ctx, &self, tolerance);
  if (of_modes)
    *estimate = mark_for_modes(ctx, self, model, &self.count);
  if (has_stalled(model->refinement, space->cell_count, *estimate,
                  of_modes ? tolerance_of_modes(model->options) : tolerance)) {
    memset(marked, 0, (size_t)space->tree->cells.count);
    self.count = self.most = 0;
  }
  if (self.errors && !of_modes)
    mark_for_stress(ctx, &self, tolerance, model->refinement);
  for (int32_t element = 0; element < space->cell_count; element++)
    if (is_curved_shell(space, space->cells[element].piece) ||
        is_wide_foil(space, space->cells[element].piece) ||
        (self.errors && model->refinement->is_rotated && is_too_wide_to_rotate(&self, element)))
      mark(&self, element);
  *estimate /= model->options->analysis == ARETE_MODAL ? 2 : 1;
  RELEASE(ctx, self.errors, self.order);
  return self.count;
}
