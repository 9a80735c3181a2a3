/* Products go through the cells' moments, and no matrix is stored. Slivers and thin walls defeat a
 * smoother, so the preconditioner is the Cholesky factor, with the anchors eliminated beforehand.
 */
#include "Fem/FiniteCells/cell_fields.h"

typedef struct cell_operator {
  fem_operator base;
  const cell_loops *loops;
  cell_law law;
  groups slots;             /* of the cells' nodes */
  vec3 *shares;             /* in those slots */
  cell_rotation *rotations; /* if corotational */
  cell_springs *springs;
  int32_t *springs_of; /* each cell, or -1 */
  frontal_factor factor;
  vector condensed;
} cell_operator;

typedef struct product {
  const cell_operator *a;
  const double *u;
  double *force;
  bool with_stiffness, with_mass;
  const force_blend *blend; /* if the rotations are to be found */
} product;

typedef void cell_step(const product *job, int32_t index, cell_field *sums);

static cell_element element_of(const cell_operator *self, int32_t index) {
  const fem_space *space = self->base.space;
  cell_element element = element_at(finite_cells_of(space), &self->law, index);
  element.inertia = self->base.mass_factor * space->unit * space->unit * space->unit;
  return element;
}

static void add_at(vec3 force, const double monomials[TERMS], cell_field *sums) {
  for (int axis = 0; axis < 3; axis++)
    for (int m = 0; m < TERMS; m++)
      sums->at[axis][m] += force.at[axis] * monomials[m];
}

/* Returns their doubled energy. */
static double add_springs(const product *job, int32_t index, const cell_field *field,
                          const cell_field *before, cell_field *sums) {
  const cell_space *space = finite_cells_of(job->a->base.space);
  const finite_cell *cell = &space->cells[index];
  const double stiffness = stiffness_of_anchors(&job->a->law, cell);
  double monomials[TERMS], energy = 0;
  for (int64_t k = cell->first_anchor; k < cell->first_anchor + cell->anchor_count; k++) {
    const int64_t node = space->cell_nodes + k;
    monomials_at(space, index, anchor_at(space, k)->position, monomials);
    vec3 stretch = sub3(value_of_field(field, monomials), node_vector(job->u, 3, node));
    if (before)
      stretch = add_scaled3(
          stretch, job->blend->old_strain,
          sub3(value_of_field(before, monomials), node_vector(job->blend->before.data, 3, node)));
    const vec3 force = scale3(stiffness * anchor_at(space, k)->area, stretch);
    to_doubles(job->force + 3 * node, scale3(-1, force));
    add_at(force, monomials, sums);
    energy += dot3(force, stretch);
  }
  return energy;
}

static void multiply_cell(const product *job, int32_t index, cell_field *sums) {
  const cell_operator *self = job->a;
  const cell_element element = element_of(self, index);
  cell_field field;
  cell_gradient gradient;
  self->loops->gather(&element, nodes_of(&self->base.space->elements, index), job->u, &field);
  if (job->with_stiffness) {
    self->loops->differentiate(&element, &field, &gradient);
    if (self->rotations)
      rotate_terms(&self->rotations[index], true, 3, gradient.at);
    self->loops->add_flux(&element, &gradient, sums);
    if (self->rotations)
      rotate_terms(&self->rotations[index], false, 1, sums->at);
    add_springs(job, index, &field, NULL, sums);
  }
  if (job->with_mass)
    self->loops->add_inertia(&element, &field, sums);
}

static void corotate_cell(const product *job, int32_t index, cell_field *sums) {
  const cell_operator *self = job->a;
  const force_blend *blend = job->blend;
  const cell_element element = element_of(self, index);
  const int blended = blend->old_strain != 0 || blend->old_rotation != 0;
  cell_field field[2] = {0};
  cell_gradient gradient[2] = {0};
  cell_rotation r[2] = {0};
  for (int old = 0; old <= blended; old++) {
    self->loops->gather(&element, nodes_of(&self->base.space->elements, index),
                        old ? blend->before.data : job->u, &field[old]);
    self->loops->differentiate(&element, &field[old], &gradient[old]);
    r[old] = rotate_cell_back(&element, self->base.space->unit, &gradient[old]);
  }
  self->rotations[index] = r[0];
  for (int k = 0; blended && k < 9; k++) {
    r[0].at[k / 3][k % 3] += blend->old_rotation * (r[1].at[k / 3][k % 3] - r[0].at[k / 3][k % 3]);
    for (int m = 0; m < TERMS; m++)
      gradient[0].at[k][m] += blend->old_strain * gradient[1].at[k][m];
  }
  double energy = self->loops->add_flux(&element, &gradient[0], sums);
  rotate_terms(&r[0], false, 1, sums->at);
  energy += add_springs(job, index, &field[0], blended ? &field[1] : NULL, sums);
  if (blend->energies.data)
    write_entry(blend->energies, index, energy);
}

/* Every entry of a cell's matrix counts as large as those on its diagonal. */
static void bound_cell(const product *job, int32_t index, cell_field *sums) {
  const cell_space *space = finite_cells_of(job->a->base.space);
  const finite_cell *cell = &space->cells[index];
  const cell_law *law = &job->a->law;
  const double width = width_of(cell->piece), stiffness = stiffness_of_anchors(law, cell);
  double entry = ((law->bulk + law->shear) / (width * width) + element_of(job->a, index).inertia) *
                 cell->piece->volume,
         size = 0;
  for (int k = 0; k < cell->node_count; k++)
    size += length3(node_vector(job->u, 3, nodes_of(&space->base.elements, index)[k])) /
            cell->node_count;
  /* The caller has added what rotating rounds, and no spring is rotated. */
  const double moved = greater(size - (job->a->rotations ? sqrt(3) * space->base.unit : 0), 0);
  entry *= TERMS * size;
  for (int64_t k = cell->first_anchor; k < cell->first_anchor + cell->anchor_count; k++) {
    const double spring = stiffness * anchor_at(space, k)->area * moved;
    to_doubles(job->force + 3 * (space->cell_nodes + k), scale3(spring, make3(1, 1, 1)));
    entry += spring;
  }
  for (int k = 0; k < cell->node_count; k++)
    job->a->shares[(int64_t)index * space->base.elements.stride + k] =
        scale3(entry, make3(1, 1, 1));
  (void)sums;
}

static void sum_over_cells(context *ctx, const product *job, cell_step *step) {
  const cell_operator *self = job->a;
  const cell_space *space = finite_cells_of(self->base.space);
#pragma omp parallel num_threads(team_size(ctx))
  {
#pragma omp for schedule(dynamic, 2)
    for (int32_t index = 0; index < space->cell_count; index++) {
      const cell_element element = element_of(self, index);
      cell_field sums = {{{0}}};
      step(job, index, &sums);
      if (step != bound_cell)
        self->loops->scatter(&element, &sums,
                             self->shares + (int64_t)index * space->base.elements.stride);
    }
#pragma omp for
    for (int64_t node = 0; node < space->cell_nodes; node++) {
      vec3 sum = {0};
      for (int32_t at = self->slots.start[node]; at < self->slots.start[node + 1]; at++)
        sum = add3(sum, self->shares[self->slots.items[at]]);
      to_doubles(job->force + 3 * node, sum);
    }
  }
}

static void multiply(context *ctx, const fem_operator *a, vector u, vector force) {
  sum_over_cells(ctx,
                 &(product){(const cell_operator *)a, u.data, force.data, .with_stiffness = true},
                 multiply_cell);
}

static void apply_mass(context *ctx, const fem_operator *a, vector u) {
  const int64_t first = 3 * (int64_t)finite_cells_of(a->space)->cell_nodes;
  sum_over_cells(ctx, &(product){(const cell_operator *)a, u.data, u.data, .with_mass = true},
                 multiply_cell);
  memset((double *)u.data + first, 0, (size_t)(u.size - first) * sizeof(double));
}

static void corotate(context *ctx, fem_operator *a, const force_blend *blend, vector force) {
  sum_over_cells(ctx,
                 &(product){(const cell_operator *)a, blend->now.data, force.data, .blend = blend},
                 corotate_cell);
}

static void apply_matrix(context *ctx, const void *given, vector x, vector y) {
  const cell_operator *self = given;
  sum_over_cells(ctx, &(product){self, x.data, y.data, true, self->base.mass_factor > 0, NULL},
                 multiply_cell);
  keep_free(ctx, self->base.constraints, 3, y);
}

static void apply_magnitudes(context *ctx, const void *self, vector x, vector y) {
  sum_over_cells(ctx, &(product){self, x.data, .force = y.data}, bound_cell);
}

static int held_axes(const cell_operator *self, int64_t index) {
  return self->base.constraints->axes[finite_cells_of(self->base.space)->cell_nodes + index];
}

static bool has_springs(const cell_operator *self, const finite_cell *cell) {
  const int64_t nodes = finite_cells_of(self->base.space)->cell_nodes;
  bool any = false;
  for (int64_t k = cell->first_anchor; !any && k < cell->first_anchor + cell->anchor_count; k++)
    any = held_axes(self, k) || has_slant(&self->base.constraints->slanted, nodes + k);
  return any;
}

/* Most anchors hold all three axes, and are summed once. */
static void sum_springs(const cell_operator *self, int32_t index, cell_springs *springs) {
  const cell_space *space = finite_cells_of(self->base.space);
  const finite_cell *cell = &space->cells[index];
  const double stiffness = stiffness_of_anchors(&self->law, cell);
  double of_all[TERMS][TERMS] = {{0}}, monomials[TERMS];
  springs->count = self->base.constraints->slanted.first ? 6 : 3;
  memset(springs->at, 0, (size_t)springs->count * sizeof *springs->at);
  for (int64_t k = cell->first_anchor; k < cell->first_anchor + cell->anchor_count; k++) {
    const int held = held_axes(self, k);
    monomials_at(space, index, anchor_at(space, k)->position, monomials);
    for (int i = 0; i < (held == 7 ? 1 : 3); i++)
      if (held >> i & 1)
        self->loops->add_square(stiffness * anchor_at(space, k)->area, monomials,
                                held == 7 ? of_all : springs->at[i]);
    EACH_SLANT (own, &self->base.constraints->slanted, space->cell_nodes + k) {
      for (int pair = 0; pair < 6; pair++)
        self->loops->add_square(stiffness * anchor_at(space, k)->area *
                                    own->direction.at[pair % 3] *
                                    own->direction.at[(pair + pair / 3) % 3],
                                monomials, springs->at[pair]);
    }
  }
  for (int i = 0; i < 3; i++)
    for (int m = 0; m < TERMS; m++)
      for (int n = 0; n < TERMS; n++)
        springs->at[i][m][n] += of_all[m][n];
}

/* Apart from the factorization, whose threads expect all cells to cost the same. */
static bool tabulate_springs(context *ctx, cell_operator *self) {
  const cell_space *space = finite_cells_of(self->base.space);
  if (!(self->springs_of = NEW(ctx, int32_t, space->cell_count)))
    return false;
  FOR_EACH_ITEM (ctx, space->cell_count, index)
    self->springs_of[index] = has_springs(self, &space->cells[index]);
  self->springs = NEW(ctx, cell_springs, number_marked(ctx, self->springs_of, space->cell_count));
  if (!self->springs)
    return false;
  PARALLEL_TASKS(ctx)
  for (int32_t index = 0; index < space->cell_count; index++)
    if (self->springs_of[index] >= 0)
      sum_springs(self, index, &self->springs[self->springs_of[index]]);
  return true;
}

/* R K R^T is the matrix along rotated axes, since the law is isotropic. */
static void write_matrix(const void *source, int32_t index, int stride, double *matrix) {
  const cell_operator *self = source;
  const cell_space *space = finite_cells_of(self->base.space);
  const cell_springs *springs =
      self->springs_of[index] < 0 ? NULL : &self->springs[self->springs_of[index]];
  cell_element element = element_of(self, index);
  vec3 axis[3];
  for (int k = 0; self->rotations && k < 9; k++)
    axis[k / 3].at[k % 3] =
        dot3(from_doubles(self->rotations[index].at[k % 3]), space->tree->axis[k / 3]);
  element.axis = self->rotations ? axis : element.axis;
  self->loops->find_matrix(&element, springs, stride, matrix);
}

/* An anchor that is free passes its force on to its cell, */
static void pass_on_forces(const product *job, int32_t index, cell_field *sums) {
  const cell_space *space = finite_cells_of(job->a->base.space);
  const finite_cell *cell = &space->cells[index];
  double monomials[TERMS];
  for (int64_t k = cell->first_anchor; k < cell->first_anchor + cell->anchor_count; k++)
    if (held_axes(job->a, k) != 7) {
      monomials_at(space, index, anchor_at(space, k)->position, monomials);
      add_at(node_vector(job->u, 3, space->cell_nodes + k), monomials, sums);
    }
}

/* and then follows that. */
static void move_anchors(const cell_operator *self, int32_t index, const double *b, double *x) {
  const cell_space *space = finite_cells_of(self->base.space);
  const finite_cell *cell = &space->cells[index];
  const cell_element element = element_of(self, index);
  double monomials[TERMS];
  cell_field field;
  self->loops->gather(&element, nodes_of(&space->base.elements, index), x, &field);
  for (int64_t k = cell->first_anchor; k < cell->first_anchor + cell->anchor_count; k++) {
    const double spring = stiffness_of_anchors(&self->law, cell) * anchor_at(space, k)->area;
    if (held_axes(self, k) == 7)
      continue;
    monomials_at(space, index, anchor_at(space, k)->position, monomials);
    for (int64_t i = 0, first = 3 * (space->cell_nodes + k); i < 3; i++)
      if (!(held_axes(self, k) >> i & 1))
        x[first + i] = sum_terms(field.at[i], monomials) + b[first + i] / spring;
  }
}

static void solve(context *ctx, const void *given, vector b, vector x) {
  const cell_operator *self = given;
  const cell_space *space = finite_cells_of(self->base.space);
  sum_over_cells(ctx, &(product){self, b.data, .force = self->condensed.data}, pass_on_forces);
  vector_combine(ctx, 1, b, 1, self->condensed);
  apply_map(ctx, frontal_solver(&self->factor), self->condensed, x);
  PARALLEL_TASKS(ctx)
  for (int32_t index = 0; index < space->cell_count; index++)
    if (space->cells[index].anchor_count > 0)
      move_anchors(self, index, b.data, x.data);
  write_slanted(ctx, &self->base.constraints->slanted, 3, NULL, x);
}

static linear_map factorize(context *ctx, fem_operator *a) {
  cell_operator *self = (cell_operator *)a;
  if (self->factor.factors ||
      (require_memory(ctx, self->factor.bytes, "Raise ErrorTolerance, or set a Resolution.") &&
       tabulate_springs(ctx, self)))
    factorize_fronts(ctx, &self->factor, write_matrix, self);
  return (linear_map){solve, self};
}

static bool prepare(context *ctx, fem_operator *a) {
  cell_operator *self = (cell_operator *)a;
  const cell_space *space = finite_cells_of(a->space);
  const frontal_elements fronts = cells_for_fronts(ctx, space, 3);
  const connectivity cells = fronts.elements;
  self->loops = space->loops;
  self->law = probe_law(&a->form);
  self->shares = NEW(ctx, vec3, (int64_t)cells.count * cells.stride);
  self->rotations = a->corotational ? NEW(ctx, cell_rotation, cells.count) : NULL;
  self->condensed = new_vector(ctx, unknown_count(a->space), DOUBLE);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, self->rotations ? cells.count : 0, index)
    self->rotations[index] = (cell_rotation){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  a->matrix = (linear_map){apply_matrix, self};
  a->magnitudes = (linear_map){apply_magnitudes, self};
  if (!group_slots(ctx, &cells, &self->slots) || !analyse_fronts(ctx, &fronts, &self->factor))
    return false;
  a->factor_bytes = self->factor.bytes;
  return true;
}

const operator_methods cell_operator_methods = {
    sizeof(cell_operator), prepare, multiply, corotate, .multiply_by_mass = apply_mass,
    .factorize = factorize};
