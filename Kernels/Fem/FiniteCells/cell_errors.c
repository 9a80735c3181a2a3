/* A residual estimate (Babuska and Rheinboldt, 1978): tractions that jump between cells, or differ
 * from the load on the surface, stand for an error of the stress within the cell's depth. At an odd
 * degree they outweigh the residual in the volume, which is left out. The error of the greatest
 * deflection is the product of that with the error for a load at its place (Becker and
 * Rannacher, 2001). */
#include "Fem/FiniteCells/cell_errors.h"
#include "Fem/FiniteCells/cell_fields.h"
#include "Fem/FiniteCells/cell_regions.h"

/* Fitted to the parts of the verification page, so that the estimate is rather too large. */
static const double residual_factor = 0.5;

typedef struct cell_stress {
  double at[12][TERMS]; /* two tensors */
} cell_stress;

/* For the solution, and for the load at the greatest deflection. */
typedef struct residuals {
  const cell_space *space;
  cell_law law;
  const constraints *held;
  const cell_problem *given;
  int count;
  const double *u[2];
  cell_solution *solutions[2];
  cell_stress *stress;
  const cell_loops *loops;
  double (*squares)[2]; /* for each cell: the products of the first one's error with that of each */
  double (*energies)[2]; /* of each cell, doubled */
  cell_error *errors;
} residuals;

static vec3 traction_of(tensor s, vec3 n) {
  return make3(s.at[0] * n.x + s.at[3] * n.y + s.at[5] * n.z,
               s.at[3] * n.x + s.at[1] * n.y + s.at[4] * n.z,
               s.at[5] * n.x + s.at[4] * n.y + s.at[2] * n.z);
}

typedef struct stress_batch {
  double at[12][BATCH];
} stress_batch;

/* Evaluates the stresses anew at the first point of each batch. */
static void stresses_at(const residuals *self, int32_t element, const weighted_point *points,
                        int index, int count, stress_batch *batch, tensor stress[2]) {
  if (index % BATCH == 0)
    self->loops->evaluate(&self->space->shapes, self->space->cells[element].piece, points + index,
                          (int)min64(count - index, BATCH),
                          (const double(*)[TERMS])self->stress[element].at, 12, batch->at);
  for (int k = 0; k < 12; k++)
    stress[k / 6].at[k % 6] = batch->at[k][index % BATCH];
}

/* A narrow strip lies beside others, and needs few points. */
static int sample_polygon(const vec3 *corner, int count, const cut_piece *piece,
                          weighted_point *points) {
  return place_points(
      corner, count,
      rule_for_size(piece, 1.5 * sqrt(area_of(corner, count)) + perimeter_of(corner, count) / 8,
                    ONE_POINT),
      points);
}

/* In the units in which stress times strain is the operator's energy. Returns that, doubled. */
static double find_stress(const residuals *self, int problem, int32_t element, bool with_energy) {
  static const int entry[6] = {0, 4, 8, 1, 5, 2}, of_entry[9] = {0, 3, 5, 3, 1, 4, 5, 4, 2};
  const double(*strain)[TERMS] = (const double(*)[TERMS])self->solutions[problem][element].strain,
        unit = self->space->base.unit;
  double(*stress)[TERMS] = self->stress[element].at + 6 * (int64_t)problem, energy = 0;
  memset(stress, 0, sizeof(double[6][TERMS]));
  for (int k = 0; k < 6 * 9; k++) {
    const double factor = unit * (self->law.tangent[entry[k / 9]][k % 9] +
                                  (k / 9 < 3 && k % 9 % 4 == 0 ? self->law.excess : 0));
    for (int m = 0; factor != 0 && m < TERMS; m++)
      stress[k / 9][m] += factor * strain[of_entry[k % 9]][m];
  }
  for (int m = 0; with_energy && m < TERMS; m++) {
    double row[TERMS];
    for (int k = 0; k < TERMS; k++)
      row[k] = self->space->cells[element].piece->moments[self->space->shapes.product[m][k]];
    for (int k = 0; k < 6; k++)
      energy += (k < 3 ? 1 : 2) * unit * strain[k][m] * sum_terms(row, stress[k]);
  }
  return energy;
}

static double weight_of_area(const residuals *self, double depth) {
  return residual_factor * depth / self->law.shear;
}

/* Where a shearing load ends, or any load within a face, no smooth stress matches it. Nor does
 * the stress match the mean of a load that varies. */
static double find_rough_load(const residuals *self, const finite_cell *cell) {
  double most = 0;
  for (int32_t k = 0; k < cell->piece->facet_count; k++) {
    const cut_facet *facet = &cell->piece->facets[k];
    const facet_state *state = &self->space->facets[cell->first_facet + k];
    most = greater(most, self->given->load_scale * state->variation);
    if (state->loaded_area > 0)
      most = greater(
          most, self->given->load_scale / state->loaded_area *
                    length3(state->loaded_area < 0.99 * area_of(facet->corner, facet->count)
                                ? state->force
                                : cross3(state->force, normal_of_facet(self->space->tree, facet))));
  }
  return most;
}

static vec3 load_on(const residuals *self, const finite_cell *cell, int32_t index) {
  const cut_facet *facet = &cell->piece->facets[index];
  return scale3(self->given->load_scale / greater(area_of(facet->corner, facet->count), 1e-300),
                self->space->facets[cell->first_facet + index].force);
}

static vec3 without_axes(vec3 v, int axes) {
  return make3(axes & 1 ? 0 : v.x, axes & 2 ? 0 : v.y, axes & 4 ? 0 : v.z);
}

/* A support takes any traction along what it holds. */
static vec3 unheld_part(const facet_state *state, vec3 normal, vec3 traction) {
  return without_axes(add_scaled3(traction, state->slides ? -dot3(traction, normal) : 0, normal),
                      state->held_axes);
}

static void add_facet_residuals(const residuals *self, int32_t element, int32_t index) {
  const cell_space *space = self->space;
  const finite_cell *cell = &space->cells[element];
  const cut_facet *facet = &cell->piece->facets[index];
  const vec3 normal = normal_of_facet(space->tree, facet), load = load_on(self, cell, index);
  weighted_point points[MOST_POLYGON_POINTS];
  stress_batch batch;
  for (int k = 0, count = sample_polygon(facet->corner, facet->count, cell->piece, points);
       k < count; k++) {
    tensor stress[2];
    vec3 defect[2];
    stresses_at(self, element, points, k, count, &batch, stress);
    for (int problem = 0; problem < self->count; problem++) {
      defect[problem] =
          unheld_part(&space->facets[cell->first_facet + index], normal,
                      add_scaled3(traction_of(stress[problem], normal), problem ? 0 : -1, load));
      self->squares[element][problem] += weight_of_area(self, depth_of_piece(cell->piece)) *
                                         points[k].area * dot3(defect[0], defect[problem]);
    }
  }
}

/* With the smoothed stress, and the raw one. Facets of a curved face leave a traction of half their
 * angle times the stress, which is no error. Nor is a thousandth of the pressure, which
 * may be all that there is of the von Mises stress. */
static void probe_surface(const residuals *self, int32_t element) {
  const cell_space *space = self->space;
  const finite_cell *cell = &space->cells[element];
  const double rough_load = find_rough_load(self, cell);
  cell_error *error = &self->errors[element];
  for (int32_t index = 0; index < cell->piece->facet_count; index++) {
    const cut_facet *facet = &cell->piece->facets[index];
    const vec3 normal = normal_of_facet(space->tree, facet), load = load_on(self, cell, index);
    weighted_point points[MOST_POLYGON_POINTS];
    stress_batch batch;
    for (int k = 0, count = sample_polygon(facet->corner, facet->count, cell->piece, points);
         k < count; k++) {
      tensor stress[2];
      stresses_at(self, element, points, k, count, &batch, stress);
      const double smooth = von_mises(stress[0]), raw = von_mises(stress[1]),
                   traction = length3(unheld_part(&space->facets[cell->first_facet + index], normal,
                                                  sub3(traction_of(stress[1], normal), load)));
      error->peak = greater(error->peak, smooth);
      const double defect = traction - raw * space->tree->kink[facet->triangle] / 2 - rough_load,
                   noise = 1e-3 * fabs(trace_of(stress[1])) / 3;
      error->defect = greater(error->defect, defect > noise ? defect : 0);
      error->scatter = greater(error->scatter, fabs(raw - smooth) > noise ? fabs(raw - smooth) : 0);
    }
  }
}

/* What the springs give way is an error too. */
static void add_cell_residuals(const residuals *self, int32_t element) {
  const cell_space *space = self->space;
  const finite_cell *cell = &space->cells[element];
  for (int32_t k = 0; k < cell->piece->facet_count; k++)
    add_facet_residuals(self, element, k);
  for (int64_t k = cell->first_anchor; k < cell->first_anchor + cell->anchor_count; k++) {
    const int64_t node = space->cell_nodes + k;
    double monomials[TERMS];
    vec3 stretch[2];
    monomials_at(space, element, anchor_at(space, k)->position, monomials);
    for (int problem = 0; problem < self->count; problem++) {
      stretch[problem] = without_axes(
          sub3(value_of_field(&self->solutions[problem][element].displacement, monomials),
               node_vector(self->u[problem], 3, node)),
          has_slant(&self->held->slanted, node) ? 0 : ~self->held->axes[node]);
      self->squares[element][problem] += stiffness_of_anchors(&self->law, cell) *
                                         anchor_at(space, k)->area *
                                         dot3(stretch[0], stretch[problem]);
    }
  }
}

/* A polynomial that is 0 on a part of a face is 0 on all of it, so a support that ends within a
 * cell stiffens a part of that, or of the fullest beside it. No traction shows it. */
static void add_excess_support(const residuals *self, int32_t element) {
  const cell_space *space = self->space;
  double density[2] = {0, 0};
  for (int32_t at = space->neighbours.start[element] - 1; at < space->neighbours.start[element + 1];
       at++) {
    const int32_t other =
        at < space->neighbours.start[element] ? element : space->neighbours.items[at];
    const double volume = space->cells[other].piece->volume / space->cells[other].fullness;
    for (int problem = 0; problem < 2; problem++)
      density[problem] = greater(density[problem], self->energies[other][problem] / volume);
  }
  for (int problem = 0; problem < 2; problem++)
    self->squares[element][problem] += sqrt(density[0] * density[problem]) *
                                       space->cells[element].piece->volume /
                                       (6 * space->cells[element].fullness);
}

static void integrate_jumps(const residuals *self, int64_t link, const int32_t pair[2],
                            double squares[2]) {
  const cell_space *space = self->space;
  const listed_polygon *face = polygon_at(&space->tree->links, link);
  const vec3 *corner = corners_of(&space->tree->links, face),
             normal = from_grid_axes(space->tree, unit3(area_vector_of(corner, face->count)));
  const cut_piece *fine = space->cells[pair[0]].piece;
  const int axis = largest_axis(area_vector_of(corner, face->count));
  const bounds a = fine->box, b = space->cells[pair[1]].piece->box;
  const double weight = weight_of_area(
      self, lesser(a.upper.at[axis] - a.lower.at[axis], b.upper.at[axis] - b.lower.at[axis]) / 4.5);
  weighted_point points[MOST_POLYGON_POINTS];
  stress_batch batch[2];
  for (int k = 0,
           count = place_points(
               corner, face->count,
               rule_for_size(fine, 2 * sqrt(area_of(corner, face->count)), THREE_POINTS), points);
       k < count; k++) {
    tensor stress[2][2];
    vec3 jump[2];
    for (int side = 0; side < 2; side++)
      stresses_at(self, pair[side], points, k, count, &batch[side], stress[side]);
    for (int problem = 0; problem < self->count; problem++) {
      add_tensor(&stress[0][problem], -1, stress[1][problem]);
      jump[problem] = traction_of(stress[0][problem], normal);
      squares[problem] += weight * points[k].area * dot3(jump[0], jump[problem]);
    }
  }
}

/* The wider cell is the more to blame. */
static bool add_jumps(context *ctx, const residuals *self) {
  const cell_space *space = self->space;
  const int64_t links = space->tree->links.entries.count;
  double(*squares)[2] = allocate_filled(ctx, links, sizeof *squares, 0);
  int32_t pair[2];
  if (!squares)
    return false;
#pragma omp parallel for schedule(guided) num_threads(team_size(ctx)) private(pair)
  for (int64_t link = 0; link < links; link++)
    if (find_linked(space, link, pair))
      integrate_jumps(self, link, pair, squares[link]);
  for (int64_t link = 0; link < links; link++)
    for (int k = find_linked(space, link, pair) ? 0 : 4; k < 4; k++) {
      const bool uneven =
          width_of(space->cells[pair[0]].piece) < width_of(space->cells[pair[1]].piece);
      self->squares[pair[k / 2]][k % 2] += (!uneven ? 0.5
                                            : k / 2 ? 0.8
                                                    : 0.2) *
                                           squares[link][k % 2];
    }
  release(ctx, squares);
  return true;
}

/* Of some of a cell's facets, the corner that moves most. */
static vec3 find_furthest_corner(const residuals *self, int32_t element, vec3 *moved) {
  const cut_piece *piece = self->space->cells[element].piece;
  vec3 place = piece->centre;
  *moved = make3(0, 0, 0);
  for (int32_t index = 0; index < piece->facet_count; index += 1 + piece->facet_count / 16)
    for (int k = 0; k < piece->facets[index].count; k++) {
      const cut_facet *facet = &piece->facets[index];
      double monomials[TERMS];
      monomials_at(self->space, element, facet->corner[k], monomials);
      const vec3 own = value_of_field(&self->solutions[0][element].displacement, monomials);
      if (dot3(own, own) > dot3(*moved, *moved)) {
        *moved = own;
        place = facet->corner[k];
      }
    }
  return place;
}

/* Loads the place of the greatest deflection by a unit along that. Returns the deflection. */
static double load_furthest_place(context *ctx, const residuals *self, double *load) {
  const cell_space *space = self->space;
  vec3 *moved = NEW_ZEROED(ctx, vec3, space->cell_count);
  int32_t loaded = 0;
  if (!moved)
    return 0;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < space->cell_count; element++)
    if (space->cells[element].fullness > 0.25)
      find_furthest_corner(self, element, &moved[element]);
  for (int32_t element = 0; element < space->cell_count; element++)
    loaded = length3(moved[element]) > length3(moved[loaded]) ? element : loaded;
  release(ctx, moved);
  vec3 furthest;
  double monomials[TERMS];
  monomials_at(space, loaded, find_furthest_corner(self, loaded, &furthest), monomials);
  for (int k = 0; k < space->cells[loaded].node_count; k++)
    to_doubles(load + 3 * (int64_t)nodes_of(&space->base.elements, loaded)[k],
               scale3(sum_terms(space->shape[space->cells[loaded].first_shape + k], monomials),
                      unit3(furthest)));
  return length3(furthest);
}

static double find_turn(const residuals *self, int32_t element) {
  const groups *neighbours = &self->space->neighbours;
  double most = 0;
  for (int32_t at = neighbours->start[element]; at < neighbours->start[element + 1]; at++)
    most = greater(most, distance3(self->solutions[0][element].rotation,
                                   self->solutions[0][neighbours->items[at]].rotation));
  return most;
}

static bool add_residuals(context *ctx, const residuals *self, double deflection, double free) {
  const cell_space *space = self->space;
  double energy = 0;
  PARALLEL_TASKS(ctx)
  for (int32_t element = 0; element < space->cell_count; element++) {
    for (int problem = self->count - 1; problem >= 0; problem--)
      self->energies[element][problem] = find_stress(self, problem, element, true);
    add_cell_residuals(self, element);
  }
  if (!add_jumps(ctx, self) ||
      (self->given->with_stress && !smooth_strains(ctx, space, self->solutions[0])))
    return false;
  /* A motion without strain leaves only rounding, which no refinement would lessen. A free
   * expansion leaves the error of its temperatures. */
  const double least_strain = 1e-7 * deflection / space->tree->length + 3e-3 * free;
  for (int32_t element = 0; element < space->cell_count; element++)
    energy += self->energies[element][0] +
              self->law.shear * least_strain * least_strain * space->cells[element].piece->volume;
  PARALLEL_TASKS(ctx)
  for (int32_t element = 0; element < space->cell_count; element++) {
    if (space->cells[element].is_partly_held)
      add_excess_support(self, element);
    const double *squares = self->squares[element];
    cell_error *own = &self->errors[element];
    own->of_energy = deflection > 0 ? squares[0] / energy : 0;
    own->of_deflection =
        self->count > 1 && deflection > 0 ? squares[1] / deflection : own->of_energy;
    own->stress_error =
        sqrt(self->law.shear * squares[0] / space->cells[element].piece->volume) / space->base.unit;
    own->rotation = length3(self->solutions[0][element].rotation);
    if (!self->given->with_stress)
      continue;
    memcpy(self->stress[element].at + 6, self->stress[element].at, sizeof(double[6][TERMS]));
    find_stress(self, 0, element, false);
    probe_surface(self, element);
    own->turn = find_turn(self, element);
    own->strain = own->peak / (3 * self->law.shear * space->base.unit);
    own->defect = greater(own->defect - self->law.shear * least_strain, 0);
    own->scatter = greater(own->scatter - self->law.shear * least_strain, 0);
  }
  return true;
}

/* Roughly, and times the space's unit. */
static double greatest_free_strain(context *ctx, const cell_space *space,
                                   const free_strain *expansion) {
  double most = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : most)
  for (int32_t element = 0; element < space->cell_count; element++) {
    cell_gradient gradient = {{{0}}};
    take_out_free_strain(space, element, expansion, &gradient);
    const double *terms = gradient.at[0];
    most = greater(most, fabs(terms[0]) + (fabs(terms[1]) + fabs(terms[2]) + fabs(terms[3])) / 2);
  }
  return most;
}

cell_error *estimate_cell_errors(context *ctx, const fem_operator *a, const cell_problem *given) {
  const linear_map solve = given->solve;
  const cell_space *space = finite_cells_of(a->space);
  const vector load = new_vector(ctx, unknown_count(a->space), DOUBLE),
               dual = new_vector(ctx, load.size, DOUBLE);
  residuals self = {space,
                    probe_law(&a->form),
                    a->constraints,
                    given,
                    solve.apply ? 2 : 1,
                    {given->u, dual.data},
                    .stress = NEW_ZEROED(ctx, cell_stress, space->cell_count),
                    .loops = space->loops,
                    .squares = allocate_filled(ctx, space->cell_count, sizeof(double[2]), 0),
                    .energies = allocate_filled(ctx, space->cell_count, sizeof(double[2]), 0),
                    .errors = NEW_ZEROED(ctx, cell_error, space->cell_count)};
  if (!(self.solutions[0] =
            find_cell_solutions(ctx, space, &self.law, given->u, false, given->expansion)))
    return NULL;
  /* A solid that is held all round does not move as it warms. */
  const double free = has_free_strain(given->expansion)
                          ? greatest_free_strain(ctx, space, given->expansion)
                          : 0,
               deflection = greater(load_furthest_place(ctx, &self, load.data),
                                    0.1 * free * space->tree->length);
  if (solve.apply) {
    apply_map(ctx, solve, load, dual);
    self.solutions[1] = find_cell_solutions(ctx, space, &self.law, dual.data, false, NULL);
  }
  if (failed(ctx) || !add_residuals(ctx, &self, deflection, free))
    return NULL;
  RELEASE(ctx, load.data, dual.data, self.solutions[0], self.solutions[1], self.stress,
          self.squares, self.energies);
  return self.errors;
}

static bool is_singular(const finite_cell *cell) {
  return cell->is_clamped || cell->piece->has_sharp_corner;
}

bool *find_singular_cells(context *ctx, const cell_space *space) {
  bool *singular = NEW(ctx, bool, space->cell_count);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < (singular ? space->cell_count : 0); element++) {
    singular[element] = is_singular(&space->cells[element]);
    for (int32_t at = space->neighbours.start[element]; at < space->neighbours.start[element + 1];
         at++)
      singular[element] |= is_singular(&space->cells[space->neighbours.items[at]]);
  }
  return singular;
}
