#include "Geometry/triangle_mesh.h"

/* Of the mean edge. Added to all lengths, it gives every triangle some area (Sharp and Crane,
 * 2020). */
static const double least_slack = 1e-7;

static double slack_at(const double *length, int32_t edge) {
  return length[next_corner(edge)] + length[previous_corner(edge)] - length[edge];
}

/* The tangent of half the angle opposite a half-edge. */
static double half_tangent(const double *length, int32_t edge) {
  const double own = greater(slack_at(length, edge), 1e-15 * length[edge]),
               next = greater(slack_at(length, next_corner(edge)), 1e-15 * length[edge]),
               previous = greater(slack_at(length, previous_corner(edge)), 1e-15 * length[edge]);
  return sqrt(next * previous / (own * (own + next + previous)));
}

static double half_cotangent(const double *length, int32_t edge) {
  const double t = half_tangent(length, edge);
  return (1 / t - t) / 4;
}

static void measure_edges(const triangle_mesh *mesh, double *length) {
  const int32_t count = 3 * mesh->triangle_count;
  double mean = 0, least = INFINITY;
  for (int32_t edge = 0; edge < count; edge++)
    mean += (length[edge] = edge_length(mesh, edge)) / count;
  for (int32_t edge = 0; edge < count; edge++)
    least = lesser(least, slack_at(length, edge));
  for (int32_t edge = 0; edge < count; edge++)
    length[edge] += greater(least_slack * mean - least, 0);
}

/* The four outer half-edges each move on by one place around the quadrilateral. */
static void flip(triangle_mesh *mesh, double *length, int32_t a, int32_t outer[4]) {
  const int32_t b = mesh->twin[a];
  const int32_t from[4] = {next_corner(a), previous_corner(a), next_corner(b), previous_corner(b)};
  const double angle =
      2 * (atan(half_tangent(length, from[0])) + atan(half_tangent(length, from[3])));
  const double p = length[from[1]], q = length[from[2]], sine = sin(angle / 2);
  int32_t vertex[4], twin[4];
  double kept[4];
  for (int k = 0; k < 4; k++) {
    vertex[k] = mesh->vertex[from[k]];
    twin[k] = mesh->twin[from[k]];
    kept[k] = length[from[k]];
    outer[k] = from[(k + 3) % 4];
  }
  for (int k = 0; k < 4; k++) {
    int32_t other = twin[k];
    for (int j = 0; j < 4; j++)
      other = twin[k] == from[j] ? outer[j] : other;
    mesh->vertex[outer[k]] = vertex[k];
    length[outer[k]] = kept[k];
    mesh->twin[outer[k]] = other;
    if (other >= 0)
      mesh->twin[other] = outer[k];
  }
  mesh->vertex[a] = vertex[3];
  mesh->vertex[b] = vertex[1];
  length[a] = length[b] = sqrt((p - q) * (p - q) + 4 * p * q * sine * sine);
}

static bool flip_from(context *ctx, triangle_mesh *mesh, double *length, int32_t edge,
                      list *pending, int64_t *allowed) {
  for (;; edge = ((const int32_t *)pending->items)[--pending->count]) {
    const int32_t twin = mesh->twin[edge];
    /* The two opposite angles add up to more than pi. */
    if (twin >= 0 && twin / 3 != edge / 3 &&
        half_tangent(length, edge) * half_tangent(length, twin) > 1 + 1e-10) {
      int32_t *outer = APPEND(ctx, pending, int32_t, 4);
      if (!outer || (--*allowed % 65536 == 0 && !keep_going(ctx, 0)))
        return false;
      if (*allowed < 0)
        return refuse(ctx,
                      "The triangles are too thin to make Delaunay. Set Weights to Automatic.");
      flip(mesh, length, edge, outer);
    }
    if (pending->count == 0)
      return true;
  }
}

double *flip_to_delaunay(context *ctx, triangle_mesh *mesh) {
  const int32_t count = 3 * mesh->triangle_count;
  double *length = NEW(ctx, double, count), *halves = NEW(ctx, double, count);
  int64_t allowed = 100 * (int64_t)count + 10000000;
  list pending = {0};
  if (!length || !halves)
    return NULL;
  measure_edges(mesh, length);
  for (int32_t edge = 0; edge < count; edge++)
    if (mesh->twin[edge] > edge && !flip_from(ctx, mesh, length, edge, &pending, &allowed))
      return NULL;
  PARALLEL_FOR(ctx)
  for (int32_t edge = 0; edge < count; edge++)
    halves[edge] = half_cotangent(length, edge);
  RELEASE(ctx, length, pending.items);
  return group_corners(ctx, mesh) ? halves : NULL;
}
