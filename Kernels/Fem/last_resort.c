#include "Fem/last_resort.h"
#include "Core/memory.h"
#include "Linear/Direct/frontal.h"
#include "Linear/Matrices/gathering.h"

#include <string.h>

enum { MOST_UNKNOWNS = 4000000, USUAL_ITERATIONS = 1000, SPARE_ITERATIONS = 100 };
static const double most_operations = 2e13;

/* For each pair of an element's nodes, an iteration takes as long as so many of a factorization's
 * operations. The analysis waits until it is cheap beside the iterations so far. */
typedef struct iteration_cost {
  double operations;
  int before_analysis;
} iteration_cost;
static const iteration_cost with_matrix = {500, 40}, without_matrix = {100, 200};

struct last_resort {
  fem_operator *a;
  iteration_cost cost;
  double break_even; /* in iterations; 0 before the analysis, and infinite if it is too large */
  gathering *gathering;
  connectivity elements; /* of all ranks, and with no node twice */
  groups slots;
  frontal_factor factor;
  const block_csr *matrix; /* while it is factorized */
  linear_map solver;
};

last_resort *new_last_resort(context *ctx, fem_operator *a) {
  /* Rotations on the device are not where the assembly needs them. */
  if (!a->methods->matrices || (a->corotational && a->states_on_device) ||
      total_unknowns(a->space) > MOST_UNKNOWNS)
    return NULL;
  last_resort *self = NEW_ZEROED(ctx, last_resort, 1);
  if (self)
    *self =
        (last_resort){a, .cost = a->assembled.matrix.blocks.start ? with_matrix : without_matrix};
  return self;
}

static void release_analysis(context *ctx, last_resort *self) {
  release_frontal_factor(ctx, &self->factor);
  release_gathering(ctx, self->gathering);
  RELEASE(ctx, self->elements.node, self->slots.start, self->slots.items);
  *self = (last_resort){self->a, self->cost, .break_even = INFINITY};
}

void release_last_resort(context *ctx, last_resort *self) {
  if (self)
    release_analysis(ctx, self);
  release(ctx, self);
}

static vec3 copy_element(const last_resort *self, int32_t element, int32_t *copy) {
  const fem_space *space = self->a->space;
  vec3 sum = {0};
  int count = 0;
  memset(copy, -1, (size_t)self->elements.stride * sizeof *copy);
  for (int k = 0, size = size_of_element(&space->elements, element); k < size; k++) {
    const int32_t own = nodes_of(&space->elements, element)[k],
                  node = self->gathering ? self->gathering->whole_node[own] : own;
    int at = 0;
    while (at < count && copy[at] != node)
      at++;
    if (at == count) {
      copy[count++] = node;
      sum = add3(sum, space->methods->position(space, own));
    }
  }
  return scale3(1.0 / count, sum);
}

static bool analyse(context *ctx, last_resort *self) {
  const fem_space *space = self->a->space;
  const int64_t stride = self->elements.stride =
      (int)reduced(ctx, space->elements.stride, ARETE_MAXIMUM);
  if (space->halo && !(self->gathering = new_gathering(ctx, space->halo->nodes)))
    return false;
  list nodes = {0}, centres = {0};
  int32_t *node = APPEND(ctx, &nodes, int32_t, stride * space->elements.count);
  vec3 *centre = APPEND(ctx, &centres, vec3, space->elements.count);
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < space->elements.count; element++)
    centre[element] = copy_element(self, element, node + stride * element);
  if (space->halo &&
      !(pool_items(ctx, &nodes, sizeof *node) && pool_items(ctx, &centres, sizeof *centre)))
    return false;
  self->elements =
      (connectivity){(int32_t)centres.count, (int32_t)(total_unknowns(space) / space->components),
                     (int)stride, nodes.items};
  analyse_fronts(ctx, &(frontal_elements){self->elements, space->components, centres.items},
                 &self->factor);
  release(ctx, centres.items);
  return !failed(ctx) && group_slots(ctx, &self->elements, &self->slots);
}

static bool has_room(context *ctx, double bytes) {
  return on_every_rank(ctx, ctx->bytes_held + bytes <= ctx->bytes_available);
}

static double find_break_even(context *ctx, last_resort *self) {
  const fem_space *space = self->a->space;
  const double stride = reduced(ctx, space->elements.stride, ARETE_MAXIMUM),
               elements = (double)total_count(ctx, space->elements.count),
               pairs = stride * stride * elements,
               /* A gathered matrix is held as a list of entries too. */
      matrices = space->halo ? 3 : !self->a->assembled.matrix.blocks.start;
  if (has_room(ctx, (300 + 40 * stride) * elements) && analyse(ctx, self) &&
      self->factor.operations <= most_operations &&
      has_room(ctx, 1.1 * self->factor.bytes + matrices * 50 * pairs))
    return greater(1, self->factor.operations * rank_count(ctx) / (self->cost.operations * pairs));
  release_analysis(ctx, self);
  return INFINITY;
}

/* A factorization that costs more than all iterations still beats a solve that fails. */
bool is_time_to_factorize(context *ctx, last_resort *self, int iterations, int most_iterations) {
  if (iterations < self->cost.before_analysis)
    return false;
  if (self->break_even == 0)
    self->break_even = find_break_even(ctx, self);
  return isfinite(self->break_even) &&
         (iterations >= self->break_even ||
          iterations >= max64(most_iterations, USUAL_ITERATIONS) - SPARE_ITERATIONS);
}

bool is_worth_factorizing(context *ctx, last_resort *self, bool by_rounding) {
  return is_time_to_factorize(ctx, self, by_rounding ? SPARE_ITERATIONS : USUAL_ITERATIONS,
                              USUAL_ITERATIONS);
}

/* Of those that hold both nodes. There is one. */
static int32_t first_element_with(const last_resort *self, int32_t a, int32_t b) {
  const int32_t *x = self->slots.items + self->slots.start[a],
                *y = self->slots.items + self->slots.start[b];
  for (const int stride = self->elements.stride; *x / stride != *y / stride;)
    if (*x < *y)
      x++;
    else
      y++;
  return *x / self->elements.stride;
}

/* Each block of the assembled matrix goes to one element. */
static void copy_blocks(const void *source, int32_t element, int stride, double *matrix) {
  const last_resort *self = source;
  const int32_t *node = nodes_of(&self->elements, element);
  const int64_t n = size_of_element(&self->elements, element),
                components = self->matrix->components, places = stride / components;
  memset(matrix, 0, (size_t)stride * (size_t)stride * sizeof *matrix);
  for (int64_t a = 0; a < n; a++)
    for (int64_t b = 0; b < n; b++) {
      if (first_element_with(self, node[a], node[b]) != element)
        continue;
      const double *block =
          block_at(self->matrix, entry_of(&self->matrix->blocks, node[a], node[b]));
      for (int64_t i = 0; i < components; i++)
        for (int64_t j = 0; j < components; j++)
          matrix[(i * places + a) * stride + j * places + b] = *block++;
    }
}

linear_map factorize_operator(context *ctx, last_resort *self) {
  fem_operator *a = self->a;
  block_csr whole = {0};
  if ((a->assembled.matrix.blocks.start || assemble_operator(ctx, a)) &&
      (!self->gathering || gather_blocks(ctx, self->gathering, &a->assembled.matrix, &whole))) {
    self->matrix = self->gathering ? &whole : &a->assembled.matrix;
    factorize_fronts(ctx, &self->factor, copy_blocks, self);
    self->matrix = NULL;
  }
  release_block_csr(ctx, &whole);
  const linear_map own = frontal_solver(&self->factor);
  if (!self->solver.apply)
    self->solver =
        self->gathering ? solve_gathered(ctx, self->gathering, own, a->space->components) : own;
  return self->solver;
}
