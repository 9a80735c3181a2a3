#include "Elasticity/eigenmodes.h"
#include "Fem/Rigid/momentum.h"

/* The greatest displacement of a mode, over the solid's diagonal. */
static const double shown_size = 0.1;
/* Of its root mean square. At such strains the material gives way, not the shape. */
static const double greatest_buckling_strain = 0.1;

/* The pins make K definite. B sees a displacement without its momentum, so that they have no other
 * effect. */
typedef struct pencil {
  elastic_model *model;
  nodal_matrix mass, softening;
  free_motions free;
  double energy; /* of the static solution, over the modulus */
  vector moved;  /* scratch */
} pencil;

static bool buckles(const elastic_model *model) {
  return model->options->analysis == ARETE_BUCKLING;
}

static void multiply_by_b(context *ctx, const pencil *self, vector x, vector y) {
  const fem_space *space = self->model->space;
  multiply_nodal_part(ctx, buckles(self->model) ? &self->softening : &self->mass, x, y);
  add_follower_forces(ctx, space, &self->model->loads.follower, x, y);
  sum_shared(ctx, space->halo, y);
}

static void multiply_without_momentum(context *ctx, const void *given, vector x, vector y) {
  const pencil *self = given;
  if (buckles(self->model) && self->free.count > 0) {
    vector_copy(ctx, x, self->moved);
    take_out_momentum(ctx, &self->free, x = self->moved);
  }
  multiply_by_b(ctx, self, x, y);
  take_out_inertia(ctx, &self->free, y);
}

/* Only the host has free motions and follower loads. */
static void apply_b(context *ctx, const void *given, vector x, vector y) {
  const pencil *self = given;
  const linear_map b = {multiply_without_momentum, self};
  if (self->free.count > 0 || self->model->loads.follower.rows.start)
    apply_on_host(ctx, b, x, y);
  else
    apply_map(ctx, b, x, y);
  keep_free_anywhere(ctx, &self->model->solver, y);
}

static void apply_mass(context *ctx, const void *given, vector x, vector y) {
  const pencil *self = given;
  multiply_nodal(ctx, &self->mass, x, y);
  keep_free_anywhere(ctx, &self->model->solver, y);
}

static bool is_exact(context *ctx, void *owner, int applications) {
  return review_preconditioner(ctx, owner, applications);
}

static double dot(context *ctx, const elastic_model *model, vector a, vector b) {
  const number sum = new_sum(ctx, model->stiffness, a);
  const double value = read_dot(ctx, sum, a, b);
  release_number(ctx, sum);
  return value;
}

static bool prepare_softening(context *ctx, pencil *self) {
  elastic_model *model = self->model;
  if (!solve_statics(ctx, model))
    return false;
  move_to_host(ctx, &model->outcome.displacement);
  strained_solid solid = {model->space, model->materials.form,
                          .expansion = &model->loads.expansion};
  const bool is_warm = has_free_strain(solid.expansion);
  const double if_held = is_warm && !model->loads.is_mechanical ? integrate_energy(ctx, &solid) : 0;
  solid.displacement = model->outcome.displacement.data;
  self->energy = is_warm ? integrate_energy(ctx, &solid)
                         : model->outcome.strain_energy / model->materials.modulus;
  if (failed(ctx) || (if_held > 0 && self->energy < 1e-8 * if_held))
    return refuse(ctx,
                  "The solid expands freely and has no stress, so it cannot buckle. Hold it at "
                  "both ends, or add a load.");
  return assemble_initial_stress(ctx, solid, -model->materials.modulus, &self->softening);
}

static bool prepare_pencil(context *ctx, elastic_model *model, pencil *self) {
  const int count = buckles(model) ? 0 : material_count(model->options);
  double *densities = NEW(ctx, double, count);
  *self = (pencil){model, .moved = new_vector(ctx, unknown_count(model->space), DOUBLE)};
  for (int row = 0; densities && row < count; row++)
    densities[row] = model->materials.rows[row].density;
  const bool prepared =
      !failed(ctx) && (!buckles(model) || prepare_softening(ctx, self)) &&
      assemble_mass(ctx, model->space, count > 0 ? densities : NULL, &self->mass) &&
      prepare_free_motions(ctx, &model->modes, &self->mass, &self->free);
  release(ctx, densities);
  return prepared;
}

/* A field that no symmetry of a solid is likely to share. */
static void write_uneven_field(context *ctx, const fem_space *space, vector field) {
  const vec3 size = sub3(space->extent.upper, space->extent.lower),
             rates = scale3(1 / length3(size), make3(1.9, 1.3, 0.7));
  FOR_EACH_ITEM (ctx, space->elements.node_count, node) {
    const double height =
        dot3(rates, sub3(space->methods->position(space, (int32_t)node), space->extent.lower));
    for (int axis = 0; axis < space->components; axis++)
      write_entry(field, space->components * node + axis, exp(height + 0.4 * axis));
  }
}

static double least_slender_value(context *ctx, const pencil *self) {
  const elastic_model *model = self->model;
  const vector ones = self->moved, shares = new_vector(ctx, ones.size, DOUBLE);
  FOR_EACH_ITEM (ctx, ones.size, i)
    write_entry(ones, i, 1);
  multiply_nodal(ctx, &self->mass, ones, shares);
  const double volume = dot(ctx, model, ones, shares) / model->space->components;
  release_vector(ctx, shares);
  return force_unit(model) * sqrt(2 * self->energy / volume) / greatest_buckling_strain;
}

/* The search would never see the softest mode of a very slender solid, if the preconditioner took
 * that for a rigid motion. A static solve notices, and changes to a factorization. */
static bool check_preconditioner(context *ctx, const pencil *self) {
  elastic_model *model = self->model;
  if (!may_be_singular(ctx, &model->solver))
    return true;
  vector load = new_vector(ctx, self->moved.size, DOUBLE),
         answer = new_state(ctx, model->stiffness);
  arete_convergence report = {0};
  write_uneven_field(ctx, model->space, self->moved);
  apply_mass(ctx, self, self->moved, load);
  make_state(ctx, model->stiffness, &load);
  if (!failed(ctx) &&
      solve_linear_system(ctx, &model->solver, load, answer, &model->options->solver, &report) &&
      !report.converged && may_be_singular(ctx, &model->solver))
    warn(ctx, "The solid is too slender for this Solver, and its lowest mode may be missing. Set "
              "Solver to Automatic or Direct.");
  suspend_solver(ctx, &model->solver);
  RELEASE_VECTORS(ctx, load, answer);
  RELEASE(ctx, report.check_iterations, report.check_residuals);
  return !failed(ctx);
}

/* Gives the shapes their rigid parts, and signs that do not depend on the way to them. */
static bool finish_shapes(context *ctx, const pencil *given, eigenmodes *self) {
  const elastic_model *model = given->model;
  const int64_t size = unknown_count(model->space), count = held_count(&model->constraints);
  const vector uneven = new_vector(ctx, size, DOUBLE), load = new_vector(ctx, size, DOUBLE),
               force = given->moved;
  held_entries held = {&model->constraints, .components = model->space->components};
  if (!(self->reactions = NEW(ctx, double, self->pairs.found *count)) || failed(ctx))
    return false;
  write_uneven_field(ctx, model->space, uneven);
  for (int i = 0; i < self->pairs.count && !failed(ctx); i++) {
    const vector x = self->pairs.vectors[i];
    take_out_momentum(ctx, &given->free, x);
    if (i >= self->pairs.found)
      continue;
    multiply_by_b(ctx, given, x, load);
    const double sign = dot(ctx, model, load, uneven) < 0 ? -1 : 1;
    vector_combine(ctx, 0, load, sign, x);
    linear_forces(ctx, model->stiffness, x, force);
    vector_combine(ctx, -sign / self->pairs.values[i], load, 1, force);
    read_held(ctx, &held, force, self->reactions + i * count);
  }
  RELEASE_VECTORS(ctx, uneven, load);
  return !failed(ctx);
}

/* Loads that help a free rotation along need no factor at all. Each has a mass of 1. */
static bool check_tipping(context *ctx, const pencil *self, const eigenpairs *pairs) {
  const elastic_model *model = self->model;
  const vector load = self->free.force, turn = self->moved;
  if (self->free.count == 0)
    return true;
  multiply_nodal(ctx, &self->mass, pairs->vectors[0], load);
  const double of_first = pairs->values[0] / dot(ctx, model, pairs->vectors[0], load);
  for (int64_t index = 0; index < self->free.count && keep_going(ctx, 1); index++) {
    if (!write_free_motion(ctx, model->space, &self->free.bodies, index, turn))
      continue;
    multiply_by_b(ctx, self, turn, load);
    if (dot(ctx, model, turn, load) > 0.02 * of_first)
      warn(ctx, "No support keeps the solid from turning, and its loads would tip it over. The "
                "LoadFactors are those of a solid that cannot. Add a support, or hold more Axes.");
  }
  return !failed(ctx);
}

static bool report_count(context *ctx, const elastic_model *model, const eigenmodes *self) {
  const int wanted = model->options->mode_count, found = self->pairs.found;
  if (buckles(model) && found == 0 && self->pairs.least < 0)
    return refuse(ctx,
                  "The loads stretch the solid, and no factor of them up to %.2g buckles it. "
                  "Reversed, they would at about %.2g times their size. Check their signs.",
                  force_unit(model) / self->pairs.floor, -force_unit(model) / self->pairs.least);
  if (found == 0)
    return refuse(ctx, "%s",
                  buckles(model) ? "The loads cause no stress, so the solid cannot buckle. Move "
                                   "them away from the supports."
                                 : "The supports hold every node, so nothing can vibrate. Make "
                                   "their regions smaller.");
  if (found < wanted && buckles(model) && self->pairs.count >= wanted)
    warn(ctx, "Only %d LoadFactors are below %.2g, and NumberOfModes is %d.", found,
         force_unit(model) / self->pairs.floor, wanted);
  else if (found < wanted)
    warn(ctx, "The solid has only %d such modes, and NumberOfModes is %d.", found, wanted);
  return true;
}

static bool solve_pencil(context *ctx, const pencil *given, int wanted, eigenmodes *self) {
  elastic_model *model = given->model;
  begin_stage(ctx, buckles(model) ? 0.4 : 0.25, 0.9);
  if (!check_preconditioner(ctx, given))
    return false;
  const eigenproblem problem = {unknown_count(model->space),
                                model->space->halo,
                                matrix_of_solver(&model->solver),
                                {apply_b, given},
                                preconditioner_of_solver(&model->solver),
                                {apply_mass, given},
                                is_exact,
                                &model->solver,
                                buckles(model),
                                self->least_slender,
                                iterates_on_device(&model->solver)};
  const bool solved = find_eigenpairs(ctx, &problem, wanted, &model->options->solver, &self->pairs,
                                      &model->outcome.convergence);
  suspend_solver(ctx, &model->solver);
  return solved && finish_shapes(ctx, given, self) &&
         (!buckles(model) || self->pairs.found == 0 || check_tipping(ctx, given, &self->pairs)) &&
         report_convergence(ctx, &model->options->solver, &model->outcome.convergence,
                            "Check that the supports hold each part, and not at a point only.");
}

static void release_eigenmodes(context *ctx, eigenmodes *self) {
  if (!self)
    return;
  release_eigenpairs(ctx, &self->pairs);
  RELEASE(ctx, self->values, self->reactions, self);
}

bool find_eigenmodes(context *ctx, elastic_model *model) {
  const int wanted = model->options->mode_count;
  pencil given;
  release_eigenmodes(ctx, model->eigenmodes);
  eigenmodes *self = model->eigenmodes = NEW_ZEROED(ctx, eigenmodes, 1);
  if (!self ||
      !require_memory(ctx,
                      bytes_for_eigenpairs(unknown_count(model->space), wanted, buckles(model)),
                      "Lower NumberOfModes, or use a coarser solid.") ||
      !prepare_pencil(ctx, model, &given))
    return false;
  self->rigid_count = buckles(model) ? 0 : (int)given.free.count;
  self->least_slender = buckles(model) ? least_slender_value(ctx, &given) : 0;
  model->outcome.convergence.converged = true;
  if (!solve_pencil(ctx, &given, wanted, self))
    return false;
  self->count = self->rigid_count + self->pairs.found;
  self->values = NEW_ZEROED(ctx, double, self->count);
  for (int i = 0; self->values && i < self->pairs.found; i++) {
    const double lambda = force_unit(model) / self->pairs.values[i];
    self->values[self->rigid_count + i] = buckles(model) ? lambda : sqrt(lambda) / (2 * PI);
  }
  release_free_motions(ctx, &given.free);
  release_nodal_matrix(ctx, &given.mass);
  release_nodal_matrix(ctx, &given.softening);
  release_vector(ctx, given.moved);
  return !failed(ctx) && report_count(ctx, model, self);
}

static double greatest_length(context *ctx, const fem_space *space, const double *field) {
  double most = 0;
  if (space->methods->find_greatest)
    return space->methods->find_greatest(ctx, space, field);
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : most)
  for (int64_t node = 0; node < space->elements.node_count; node++)
    most = greater(most, length3(node_vector(field, space->components, node)));
  return reduced(ctx, most, ARETE_MAXIMUM);
}

bool show_mode(context *ctx, elastic_model *copy) {
  const fem_space *space = copy->space;
  const eigenmodes *self = copy->eigenmodes;
  const int64_t index = copy->options->mode - 1, pair = index - self->rigid_count,
                count = held_count(&copy->constraints);
  if (index >= self->count)
    return refuse(ctx,
                  "Mode is %d, and only %d modes were found. Lower Mode, or raise NumberOfModes.",
                  copy->options->mode, self->count);
  outcome *shown = &copy->outcome;
  *shown = (outcome){new_vector(ctx, unknown_count(space), DOUBLE), NEW_ZEROED(ctx, double, count),
                     .convergence = shown->convergence};
  if (failed(ctx))
    return false;
  if (pair < 0)
    write_free_motion(ctx, space, &copy->modes.assemblies, index, shown->displacement);
  else
    vector_copy(ctx, self->pairs.vectors[pair], shown->displacement);
  const double scale = copy->options->amplitude * shown_size * space->unit *
                       distance3(space->extent.lower, space->extent.upper) /
                       greatest_length(ctx, space, shown->displacement.data);
  vector_combine(ctx, 0, shown->displacement, scale, shown->displacement);
  shown->strain_energy = pair < 0 ? 0 : force_unit(copy) * scale * scale / 2;
  FOR_EACH_ITEM (ctx, pair < 0 ? 0 : count, i)
    shown->reactions[i] = force_unit(copy) * scale * self->reactions[pair * count + i];
  return !failed(ctx);
}
