#include "Parameterization/flatten.h"

/* A flatter triangle counts as this flat. Scaling its three weights alike keeps the matrix
 * definite. */
static const double least_height_over_length = 1e-6;
/* Of the largest at the same vertex. Wider ranges, on slivers, defeat a float preconditioner. */
static const double least_mean_value = 1e-4;
static const double least_positive_weight = 1e-2, even_weights[2] = {0.3, 3};

/* Returns twice the area. */
static inline double read_triangle(const triangle_mesh *mesh, int32_t triangle, vec3 edge[3]) {
  double longest2 = 1e-290;
  for (int k = 0; k < 3; k++) {
    edge[k] = sub3(corner_position(mesh, 3 * triangle + (k + 1) % 3),
                   corner_position(mesh, 3 * triangle + k));
    longest2 = greater(longest2, dot3(edge[k], edge[k]));
  }
  return greater(length3(cross3(edge[0], edge[1])), least_height_over_length * longest2);
}

/* An edge weighs (cot a + cot b) / 2, of the angles opposite it (Pinkall and Polthier, 1993). */
static double *half_cotangents(context *ctx, const triangle_mesh *mesh) {
  double *halves = NEW(ctx, double, 3 * (int64_t)mesh->triangle_count);
  PARALLEL_FOR(ctx)
  for (int32_t triangle = 0; triangle < (halves ? mesh->triangle_count : 0); triangle++) {
    vec3 edge[3];
    const double factor = -0.5 / read_triangle(mesh, triangle, edge);
    for (int k = 0; k < 3; k++)
      halves[3 * triangle + k] = factor * dot3(edge[(k + 1) % 3], edge[(k + 2) % 3]);
  }
  return halves;
}

static double *add_halves(context *ctx, const filled_surface *surface, double *weight) {
  const triangle_mesh *mesh = &surface->mesh;
  PARALLEL_FOR(ctx)
  for (int32_t edge = 0; edge < (weight ? 3 * mesh->triangle_count : 0); edge++) {
    const int32_t twin = mesh->twin[edge];
    if (twin < edge)
      continue;
    const int64_t concession = max64(surface->concession[edge / 3], surface->concession[twin / 3]);
    double sum = weight[edge] + weight[twin];
    if (concession >= POSITIVE)
      sum = concession == POSITIVE ? greater(sum, least_positive_weight)
                                   : lesser(greater(sum, even_weights[0]), even_weights[1]);
    weight[edge] = weight[twin] = sum;
  }
  return weight;
}

/* tan(a / 2) of the angle at a corner. Adds up twice the area. */
static double half_tangent_at(const triangle_mesh *mesh, int32_t corner, double *twice_area) {
  vec3 edge[3];
  const double sine = read_triangle(mesh, corner / 3, edge);
  const vec3 ahead = edge[corner % 3], behind = edge[(corner + 2) % 3];
  const double lengths = length3(ahead) * length3(behind), cosine = -dot3(ahead, behind);
  *twice_area += sine;
  return greater(cosine > 0 ? sine / (lengths + cosine) : (lengths - cosine) / sine,
                 least_height_over_length);
}

/* A vertex's weights may be scaled together at will. Scaled so that it gives as much as it gets,
 * the matrix comes near its symmetric part, which preconditions it. */
static bool balance(context *ctx, const triangle_mesh *mesh, double *weight) {
  enum { MOST_SWEEPS = 60 };
  double *factor = NEW(ctx, double, mesh->vertex_count);
  bool *inner = NEW(ctx, bool, mesh->vertex_count);
  if (!factor || !inner)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    inner[vertex] = is_inner(mesh, vertex);
  double worst = INFINITY;
  for (int sweep = 0; sweep < MOST_SWEEPS && worst > 1.05 && keep_going(ctx, 0); sweep++) {
    worst = 1;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : worst)
    for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
      double given = 0, received = 0;
      EACH_CORNER (edge, mesh, vertex) {
        const bool mutual = inner[vertex] && inner[mesh->vertex[next_corner(edge)]];
        given += weight[edge];
        received += mutual ? weight[mesh->twin[edge]] : lesser(weight[edge], 1);
      }
      factor[vertex] = inner[vertex] ? sqrt(received / given) : 1;
      worst = greater(worst, greater(factor[vertex], 1 / factor[vertex]));
    }
    PARALLEL_FOR(ctx)
    for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
      weight[edge] *= factor[mesh->vertex[edge]];
  }
  RELEASE(ctx, factor, inner);
  return !failed(ctx);
}

/* (tan(a / 2) + tan(b / 2)) / length, of the angles beside an edge (Floater, 2003). The weights of
 * a vertex start at the size of cotangent weights. */
static double *mean_values(context *ctx, const triangle_mesh *mesh) {
  double *weight = NEW(ctx, double, 3 * (int64_t)mesh->triangle_count);
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < (weight ? mesh->vertex_count : 0); vertex++) {
    double four_areas = 0, moment = 0, largest = 0;
    EACH_CORNER (edge, mesh, vertex) {
      const int32_t beside = mesh->twin[edge] < 0 ? edge : next_corner(mesh->twin[edge]);
      const double length = greater(edge_length(mesh, edge), 1e-140);
      weight[edge] =
          (half_tangent_at(mesh, edge, &four_areas) + half_tangent_at(mesh, beside, &four_areas)) /
          length;
      moment += weight[edge] * length * length;
      largest = greater(largest, weight[edge]);
    }
    const double size =
        lesser(greater(largest * four_areas / (3 * moment), 0.1), 1 / least_height_over_length);
    EACH_CORNER (edge, mesh, vertex) {
      weight[edge] = greater(weight[edge] / largest, least_mean_value) * size;
    }
  }
  return weight && balance(ctx, mesh, weight) ? weight : NULL;
}

static double *ones(context *ctx, int64_t count) {
  double *weight = NEW(ctx, double, count);
  if (!weight)
    return NULL;
  FOR_EACH_ITEM (ctx, count, i)
    weight[i] = 1;
  return weight;
}

double *weigh_edges(context *ctx, filled_surface *surface, arete_weights kind) {
  switch (kind) {
  case ARETE_WEIGHTS_INTRINSIC_DELAUNAY:
    return add_halves(ctx, surface, flip_to_delaunay(ctx, &surface->mesh));
  case ARETE_WEIGHTS_MEAN_VALUE: return mean_values(ctx, &surface->mesh);
  case ARETE_WEIGHTS_UNIFORM: return ones(ctx, 3 * (int64_t)surface->mesh.triangle_count);
  default: return add_halves(ctx, surface, half_cotangents(ctx, &surface->mesh));
  }
}
