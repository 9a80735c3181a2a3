/* The passes before a solve, on inputs that are large enough to be shared among threads. */
#include "Api/call.h"
#include "Core/first_uses.h"
#include "Core/joined_lists.h"
#include "Linear/Direct/cholesky.h"
#include "arete/parameterization.h"
#include "scenes.h"

static const int teams[] = {1, 2, 7};

static void begin(context *ctx, arete_status *status, int threads) {
  expect(context_begin(ctx, &(arete_execution){ARETE_BACKEND_OPENMP, .threads = threads}, status));
}

/* Keeps the first, and compares the later ones with it. */
static void expect_same(void **first, const void *data, size_t bytes) {
  if (!*first)
    *first = memcpy(zeros(1, bytes), data, bytes);
  expect(memcmp(*first, data, bytes) == 0);
}

static void keys_are_numbered_and_listed_as_by_one_loop(NO_STATE) {
  enum { COUNT = 100000, KEYS = 60000 };
  context ctx;
  arete_status status;
  begin(&ctx, &status, 7);
  int32_t *keys = NEW(&ctx, int32_t, COUNT), *wanted = NEW_UNSET(&ctx, int32_t, KEYS), next = 0,
          used = 0;
  uint64_t seed = 1;
  for (int i = 0; i < COUNT; i++) {
    keys[i] = (int32_t)max64((int64_t)((KEYS + 999) * uniform(&seed)) - 999, -1);
    if (keys[i] >= 0 && wanted[keys[i]] < 0)
      wanted[keys[i]] = next++;
  }
  assert_memory_equal(number_by_first_use(&ctx, keys, COUNT, KEYS, &used), wanted,
                      KEYS * sizeof *wanted);
  expect(used == next);
  list negative = {0};
  LIST_ITEMS_WHERE(&ctx, COUNT, i, keys[i] < 0, &negative);
  int64_t found = 0;
  for (int32_t i = 0; i < COUNT; i++)
    if (keys[i] < 0)
      expect(found < negative.count && ((const int32_t *)negative.items)[found++] == i);
  expect(found == negative.count);
  expect_ok(context_end(&ctx), status);
}

/* Its columns lie a large power of two apart, and so meet in the table of a row. */
static void a_product_keeps_far_columns_apart(NO_STATE) {
  enum { ROWS = 50, LENGTH = 6, APART = 1 << 16 };
  context ctx;
  arete_status status;
  csr a, b, product;
  begin(&ctx, &status, 2);
  expect(begin_csr(&ctx, &a, ROWS, ROWS) && begin_csr(&ctx, &b, ROWS, ROWS * APART));
  for (int row = 0; row < ROWS; row++)
    a.start[row] = b.start[row] = LENGTH;
  expect(finish_csr_lengths(&ctx, &a) && finish_csr_lengths(&ctx, &b));
  uint64_t seed = 2;
  for (int at = 0; at < ROWS * LENGTH; at++) {
    a.value[at] = 1 + (a.column[at] = (int32_t)(ROWS * uniform(&seed)));
    b.column[at] = APART * (int32_t)(ROWS * uniform(&seed));
    b.value[at] = 1 + at;
  }
  expect(multiply_csr(&ctx, &a, &b, &product));
  for (int64_t row = 0; row < ROWS; row++) {
    double dense[ROWS] = {0};
    for (int64_t i = row * LENGTH; i < (row + 1) * LENGTH; i++)
      for (int64_t j = b.start[a.column[i]]; j < b.start[a.column[i] + 1]; j++)
        dense[b.column[j] / APART] += a.value[i] * b.value[j];
    for (int64_t at = product.start[row]; at < product.start[row + 1]; at++) {
      expect(product.value[at] > 0 && product.value[at] == dense[product.column[at] / APART]);
      dense[product.column[at] / APART] = 0;
    }
    for (int column = 0; column < ROWS; column++)
      expect(dense[column] == 0);
  }
  expect_ok(context_end(&ctx), status);
}

enum { BAND_NODES = 701, EMPTY_NODE = 333 };

/* Symmetric and strongly diagonal, with a ragged band. */
static double band_entry(int64_t band, int64_t row, int64_t column) {
  const int64_t later = max64(row, column), earlier = min64(row, column);
  uint64_t seed = hash_number((uint64_t)(later << 20 | earlier));
  if (row / 3 == EMPTY_NODE || column / 3 == EMPTY_NODE ||
      later / 3 - earlier / 3 > (later / 150 % 3 == 1 ? band / 4 : band))
    return 0;
  return row == column ? 3.0 * (double)band + 3 : uniform(&seed) - 0.5;
}

static block_csr band_matrix(context *ctx, int64_t band) {
  block_csr a = {.components = 3};
  expect(begin_csr(ctx, &a.blocks, BAND_NODES, BAND_NODES));
  for (int pass = 0; pass < 2; pass++) {
    for (int64_t node = 0; node < BAND_NODES; node++) {
      int64_t at = pass ? a.blocks.start[node] : 0;
      for (int64_t k = -1; k < BAND_NODES; k++) {
        const int64_t other = k < 0 ? node : k;
        if (k == node || (k >= 0 && band_entry(band, 3 * node, 3 * other) == 0))
          continue;
        for (int i = 0; pass && i < 9; i++)
          block_at(&a, at)[i] = band_entry(band, 3 * node + i / 3, 3 * other + i % 3);
        if (pass)
          a.blocks.column[at] = (int32_t)other;
        at++;
      }
      a.blocks.start[node] = pass ? a.blocks.start[node] : at;
    }
    expect(pass || finish_block_lengths(ctx, &a));
  }
  return a;
}

static void an_envelope_finds_a_chosen_solution(NO_STATE) {
  static const int bands[] = {1, 30, 160};
  for (int k = 0; k < COUNT_OF(bands); k++) {
    void *first = NULL;
    for (int team = 0; team < COUNT_OF(teams); team++) {
      context ctx;
      arete_status status;
      cholesky factor = {0};
      begin(&ctx, &status, teams[team]);
      const block_csr a = band_matrix(&ctx, bands[k]);
      const vector b = new_vector(&ctx, 3 * (int64_t)BAND_NODES, DOUBLE),
                   x = new_vector(&ctx, b.size, DOUBLE);
      for (int64_t i = 0; i < x.size; i++)
        write_entry(x, i, cos((double)i));
      apply_map(&ctx, block_csr_product(&a), x, b);
      vector_zero(&ctx, x);
      for (int again = 0; again < 2; again++)
        expect(factorize_blocks(&ctx, &a, &factor));
      apply_map(&ctx, cholesky_solver(&factor), b, x);
      for (int64_t i = 0; i < x.size; i++)
        expect_near(read_entry(x, i), i / 3 == EMPTY_NODE ? 0 : cos((double)i), 1e-12);
      expect_same(&first, x.data, (size_t)x.size * sizeof(double));
      expect_ok(context_end(&ctx), status);
    }
    free(first);
  }
}

static const double strain = -0.01, poisson_ratio = 0.3;

/* Between plates on which it may slide, which leaves three modes free. The stress is uniaxial. */
static arete_elasticity_result press(arete_solid solid, arete_elasticity_options options,
                                     double height, int threads) {
  arete_condition plates[2] = {arete_condition_defaults(), arete_condition_defaults()};
  for (int k = 0; k < 2; k++) {
    plates[k].type = ARETE_DISPLACEMENT;
    plates[k].side = k ? ARETE_Z_MAX : ARETE_Z_MIN;
    plates[k].axes[0] = plates[k].axes[1] = false;
    plates[k].vector[2] = k * strain * height;
  }
  solid.conditions = plates;
  solid.condition_count = 2;
  options.execution = (arete_execution){ARETE_BACKEND_OPENMP, .threads = threads};
  options.youngs_modulus = 1;
  options.poisson_ratio = poisson_ratio;
  options.solver.tolerance = 1e-10;
  arete_elasticity_result result;
  arete_status status;
  expect_ok(arete_deform(&solid, &options, &result, &status), status);
  expect(result.convergence.converged);
  return result;
}

static double beside_the_gap(vec3 position) { return fabs(position.x) > 1; }

static void two_sliding_blocks_each_keep_their_centre(NO_STATE) {
  enum { X = 62, Y = 40, Z = 20, SAMPLES = X * Y * Z };
  arete_image image = sample_image(X, Y, Z, beside_the_gap);
  arete_elasticity_options options = arete_elasticity_defaults();
  options.threshold = 0.5;
  void *first = NULL;
  for (int team = 0; team < COUNT_OF(teams); team++) {
    arete_elasticity_result result = press((arete_solid){.image = &image}, options, Z, teams[team]);
    expect_near(result.reactions[5] / (strain * (X - 2) * Y), 1, 1e-6);
    for (int64_t i = 0; i < SAMPLES; i++) {
      const double x = (double)(i % X) - (X - 1) / 2.0, y = (double)(i / X % Y) - (Y - 1) / 2.0,
                   *u = result.fields.displacement + 3 * i;
      if (fabs(x) < 1)
        continue;
      expect_near(u[0], -poisson_ratio * strain * (x - copysign(16, x)), 1e-6);
      expect_near(u[1], -poisson_ratio * strain * y, 1e-6);
    }
    expect_same(&first, result.fields.displacement, SAMPLES * sizeof(double[3]));
    arete_elasticity_result_free(&result);
  }
  free(first);
  free_image(&image);
}

static void a_refined_lattice_has_each_node_once(NO_STATE) {
  for (int quadratic = 0; quadratic < 2; quadratic++) {
    const int64_t cells = quadratic ? 11 : 13, n = quadratic ? cells : 2 * cells,
                  nodes = (n + 1) * (n + 1) * (n + 1 + 3 * n * quadratic);
    arete_mesh mesh = lattice_mesh(3, (int)cells);
    arete_elasticity_options options = arete_elasticity_defaults();
    options.element_order = quadratic ? ARETE_ORDER_QUADRATIC : ARETE_ORDER_AS_INPUT;
    options.refinements = !quadratic;
    void *first = NULL;
    for (int team = 0; team < COUNT_OF(teams); team++) {
      arete_elasticity_result result = press((arete_solid){.mesh = &mesh}, options, 1, teams[team]);
      expect(result.degrees_of_freedom == 3 * nodes);
      expect_near(result.strain_energy / (strain * strain / 2), 1, 1e-6);
      expect_same(&first, result.fields.displacement,
                  (size_t)result.fields.count * sizeof(double[3]));
      arete_elasticity_result_free(&result);
    }
    free(first);
    free_mesh(&mesh);
  }
}

/* Every triangle has points of its own. */
static void a_large_soup_is_welded_into_the_same_chart(NO_STATE) {
  arete_surface whole = hill_surface(200, 0.5), soup = whole;
  const int32_t *ids = whole.polygons.connectivity;
  const int64_t corners = 3 * whole.polygons.count;
  vec3 *points = zeros(corners, sizeof *points);
  int32_t *own_ids = zeros(corners, sizeof *own_ids);
  for (int32_t k = 0; k < corners; k++)
    points[own_ids[k] = k] = ((const vec3 *)whole.points.xyz)[ids[k]];
  soup.points = (arete_points){points, ARETE_FLOAT64, corners};
  soup.polygons.connectivity = own_ids;
  arete_parameterization_options options = arete_parameterization_defaults();
  arete_parameterization_result wanted, result;
  arete_status status;
  options.execution = (arete_execution){ARETE_BACKEND_OPENMP, .threads = 1};
  options.boundary = ARETE_BOUNDARY_CIRCLE;
  expect_ok(arete_parameterize(&whole, &options, &wanted, &status), status);
  for (int team = 0; team < COUNT_OF(teams); team++) {
    options.execution.threads = teams[team];
    expect_ok(arete_parameterize(&soup, &options, &result, &status), status);
    expect(result.chart_count == 1 && result.flipped_triangles == 0);
    for (int64_t k = 0; k < 2 * corners; k++)
      expect(result.uv[k] == wanted.uv[2 * (int64_t)ids[k / 2] + k % 2]);
    arete_parameterization_result_free(&result);
  }
  arete_parameterization_result_free(&wanted);
  free(points);
  free(own_ids);
  free_surface(&whole);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(keys_are_numbered_and_listed_as_by_one_loop),
                                     cmocka_unit_test(a_product_keeps_far_columns_apart),
                                     cmocka_unit_test(an_envelope_finds_a_chosen_solution),
                                     cmocka_unit_test(two_sliding_blocks_each_keep_their_centre),
                                     cmocka_unit_test(a_refined_lattice_has_each_node_once),
                                     cmocka_unit_test(a_large_soup_is_welded_into_the_same_chart)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
