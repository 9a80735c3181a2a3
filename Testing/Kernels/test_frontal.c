#include "Api/call.h"
#include "Linear/Direct/frontal.h"
#include "support.h"

/* Cubes of a lattice, each with a random matrix that is strongly diagonal. */
typedef struct lattice {
  frontal_elements given;
  int32_t constrained; /* a node whose rows are zero */
} lattice;

static double entry(const lattice *self, int32_t element, int row, int column) {
  const int32_t *node = nodes_of(&self->given.elements, element);
  uint64_t seed =
      hash_number((uint64_t)element << 20 | (uint64_t)(row * column * 64 + row + column));
  if (node[row % 8] == self->constrained || node[column % 8] == self->constrained)
    return 0;
  return row == column ? 13 : uniform(&seed) - 0.5;
}

static void write_matrix(const void *source, int32_t element, int stride, double *matrix) {
  for (int k = 0; k < stride * stride; k++)
    matrix[k] = entry(source, element, k / stride, k % stride);
}

static lattice make_lattice(context *ctx, const int size[3], int components) {
  const int32_t count = size[0] * size[1] * size[2];
  int32_t *node = NEW(ctx, int32_t, 8 * (int64_t)count);
  vec3 *centre = NEW(ctx, vec3, count);
  for (int32_t k = 0; k < 8 * count; k++) {
    const int32_t x = k / 8 % size[0], y = k / 8 / size[0] % size[1], z = k / 8 / size[0] / size[1];
    centre[k / 8] = make3(x, y, z);
    node[k] = x + (k & 1) + (size[0] + 1) * (y + (k >> 1 & 1) + (size[1] + 1) * (z + (k >> 2 & 1)));
  }
  /* The last node belongs to no element. */
  const int32_t nodes = (size[0] + 1) * (size[1] + 1) * (size[2] + 1) + 1;
  return (lattice){{{count, nodes, 8, node}, components, centre}, nodes / 2};
}

static double solve_for_cosines(arete_execution how, const int size[3], int components) {
  context ctx;
  arete_status status;
  frontal_factor factor;
  expect(context_begin(&ctx, &how, &status));
  const lattice cubes = make_lattice(&ctx, size, components);
  const connectivity *elements = &cubes.given.elements;
  const int64_t unknowns = (int64_t)components * elements->node_count;
  const vector b = new_vector(&ctx, unknowns, DOUBLE), x = new_vector(&ctx, unknowns, DOUBLE);
  for (int32_t element = 0; element < elements->count; element++)
    for (int i = 0; i < 8 * components; i++)
      for (int j = 0; j < 8 * components; j++) {
        const int32_t *node = nodes_of(elements, element),
                      column = components * node[j % 8] + j / 8;
        ((double *)b.data)[components * node[i % 8] + i / 8] +=
            entry(&cubes, element, i, j) * cos(column);
      }
  expect(analyse_fronts(&ctx, &cubes.given, &factor));
  for (int again = 0; again < 2; again++)
    expect(factorize_fronts(&ctx, &factor, write_matrix, &cubes));
  apply_map(&ctx, frontal_solver(&factor), b, x);
  double sum = 0;
  for (int64_t i = 0; i < unknowns; i++) {
    const bool free = i / components != cubes.constrained && i < unknowns - components;
    expect_near(read_entry(x, i), free ? cos((double)i) : 0, 1e-12);
    sum += read_entry(x, i) - (free ? cos((double)i) : 0);
  }
  expect_ok(context_end(&ctx), status);
  return sum;
}

static void it_finds_a_chosen_solution_on_any_threads(NO_STATE) {
  static const int sizes[][3] = {{1, 1, 1}, {7, 1, 1}, {3, 4, 5}, {20, 17, 1}, {9, 10, 11}};
  EACH_BACKEND (backend)
    for (int k = 0; k < 3 * COUNT_OF(sizes); k++)
      expect(solve_for_cosines((arete_execution){.backend = backend, .threads = 1}, sizes[k / 3],
                               1 + k % 3) ==
             solve_for_cosines((arete_execution){.backend = backend, .threads = 3 + k % 2 * 4},
                               sizes[k / 3], 1 + k % 3));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(it_finds_a_chosen_solution_on_any_threads)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
