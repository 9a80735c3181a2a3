/* Each interior vertex is the weighted mean of its neighbours, with the weight (cot a + cot b) / 2
 * of the angles opposite their edge (Pinkall and Polthier, 1993). The border lies on a circle
 * about the origin, so that the residual does not depend on where the texture's centre is. */
#include "Parameterization/harmonic_map.h"
#include "Core/memory.h"
#include "Linear/amg.h"
#include "Linear/cg.h"

/* A flatter triangle counts as this flat. Scaling its three weights alike keeps the matrix
 * definite. */
static const double least_height_over_length = 1e-6;
static const double least_positive_weight = 1e-2;

typedef struct uv_pair {
  double u, v;
} uv_pair;

typedef struct laplace_system {
  int32_t *unknown; /* of each vertex; -1 on the border */
  uv_pair *on_border;
  csr matrix;
  vector load;
} laplace_system;

static void half_cotangents(const triangle_mesh *mesh, int64_t triangle, double *opposite) {
  vec3 edge[3];
  double longest2 = 0;
  for (int k = 0; k < 3; k++) {
    edge[k] = sub3(corner_position(mesh, 3 * triangle + (k + 1) % 3),
                   corner_position(mesh, 3 * triangle + k));
    longest2 = greater(longest2, dot3(edge[k], edge[k]));
  }
  const double twice_area =
      greater(length3(cross3(edge[0], edge[1])), least_height_over_length * longest2);
  const double factor = -0.5 / twice_area;
  for (int k = 0; k < 3; k++)
    opposite[k] = factor * dot3(edge[(k + 1) % 3], edge[(k + 2) % 3]);
}

static void spread_border(const harmonic_problem *problem, laplace_system *system) {
  const vec3 *position = problem->mesh->position;
  const int32_t *loop = problem->border.vertices, length = problem->border.length;
  double total = 0, walked = 0;
  for (int32_t i = 0; i < length; i++)
    total += distance3(position[loop[i]], position[loop[(i + 1) % length]]);
  for (int32_t i = 0; i < length; i++) {
    const double angle = 2 * PI * walked / total;
    system->on_border[loop[i]] = (uv_pair){cos(angle) / 2, sin(angle) / 2};
    system->unknown[loop[i]] = -1;
    walked += distance3(position[loop[i]], position[loop[(i + 1) % length]]);
  }
}

static int32_t number_unknowns(const triangle_mesh *mesh, int32_t *unknown) {
  int32_t count = 0;
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    const bool has_triangles = mesh->corners.start[vertex + 1] > mesh->corners.start[vertex];
    unknown[vertex] = unknown[vertex] == 0 && has_triangles ? count++ : -1;
  }
  return count;
}

/* The half-edges that leave an interior vertex reach each of its neighbours once. */
static void fill_row(const harmonic_problem *problem, const double *half_weight, int32_t vertex,
                     laplace_system *system) {
  const triangle_mesh *mesh = problem->mesh;
  const int32_t row = system->unknown[vertex];
  csr *a = &system->matrix;
  int64_t entry = a->start[row] + 1;
  double diagonal = 0;
  uv_pair load = {0, 0};
  for (int32_t at = mesh->corners.start[vertex]; at < mesh->corners.start[vertex + 1]; at++) {
    const int32_t edge = mesh->corners.items[at], neighbour = mesh->vertex[next_corner(edge)];
    double weight = half_weight[edge] + half_weight[mesh->twin[edge]];
    if (problem->positive_weights)
      weight = greater(weight, least_positive_weight);
    diagonal += weight;
    if (system->unknown[neighbour] >= 0) {
      a->column[entry] = system->unknown[neighbour];
      a->value[entry++] = -weight;
    } else {
      load.u += weight * system->on_border[neighbour].u;
      load.v += weight * system->on_border[neighbour].v;
    }
  }
  a->column[a->start[row]] = row;
  a->value[a->start[row]] = diagonal;
  ((uv_pair *)system->load.data)[row] = load;
}

static bool assemble(context *ctx, const harmonic_problem *problem, laplace_system *system) {
  const triangle_mesh *mesh = problem->mesh;
  int32_t *unknown = system->unknown = NEW_ZEROED(ctx, int32_t, mesh->vertex_count);
  system->on_border = NEW_ZEROED(ctx, uv_pair, mesh->vertex_count);
  double *half_weight = NEW(ctx, double, 3 * (int64_t)mesh->triangle_count);
  if (!unknown || !system->on_border || !half_weight)
    return false;
  spread_border(problem, system);
  const int32_t rows = number_unknowns(mesh, unknown);
  system->load = new_vector(ctx, 2 * (int64_t)rows, DOUBLE);
  if (!begin_csr(ctx, &system->matrix, rows, rows))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t triangle = 0; triangle < mesh->triangle_count; triangle++)
    if (!is_collapsed(mesh, triangle))
      half_cotangents(mesh, triangle, half_weight + 3 * triangle);
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    int64_t length = 1;
    for (int32_t at = mesh->corners.start[vertex]; at < mesh->corners.start[vertex + 1]; at++)
      length += unknown[mesh->vertex[next_corner(mesh->corners.items[at])]] >= 0;
    if (unknown[vertex] >= 0)
      system->matrix.start[unknown[vertex]] = length;
  }
  if (!finish_csr_lengths(ctx, &system->matrix))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    if (unknown[vertex] >= 0)
      fill_row(problem, half_weight, vertex, system);
  release(ctx, half_weight);
  return true;
}

static float to_texture(double coordinate) {
  return (float)lesser(greater(coordinate + 0.5, 0), 1);
}

bool solve_harmonic_map(context *ctx, const harmonic_problem *problem, float *uv,
                        arete_convergence *report) {
  laplace_system system = {0};
  amg *hierarchy = NEW(ctx, amg, 1);
  begin_stage(ctx, 0.2, 0.4);
  if (!hierarchy || !assemble(ctx, problem, &system) || !build_amg(ctx, &system.matrix, hierarchy))
    return false;
  const vector solution = new_vector(ctx, system.load.size, DOUBLE);
  const linear_system equations = {csr_product(&system.matrix), csr_magnitudes(&system.matrix),
                                   multigrid_cycle(&hierarchy->multigrid)};
  begin_stage(ctx, 0.4, 0.95);
  if (!solve_by_cg(ctx, &equations, system.load, solution, &problem->solver,
                   "If the mesh has very thin triangles, remesh it.", report))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t vertex = 0; vertex < problem->mesh->vertex_count; vertex++) {
    const int32_t row = system.unknown[vertex];
    const uv_pair place =
        row < 0 ? system.on_border[vertex] : ((const uv_pair *)solution.data)[row];
    uv[2 * vertex] = to_texture(place.u);
    uv[2 * vertex + 1] = to_texture(place.v);
  }
  release_amg(ctx, hierarchy);
  release_csr(ctx, &system.matrix);
  release_vector(ctx, system.load);
  release_vector(ctx, solution);
  release(ctx, system.on_border);
  release(ctx, system.unknown);
  return true;
}
