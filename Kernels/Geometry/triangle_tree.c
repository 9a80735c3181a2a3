/* A complete binary tree over the triangles in the order of a Morton curve. */
#include "Geometry/triangle_tree.h"
#include "Core/memory.h"
#include "Core/morton.h"

enum { LEAF_TRIANGLES = 4 };

static bounds union_of(bounds a, bounds b) {
  for (int axis = 0; axis < 3; axis++) {
    a.lower.at[axis] = lesser(a.lower.at[axis], b.lower.at[axis]);
    a.upper.at[axis] = greater(a.upper.at[axis], b.upper.at[axis]);
  }
  return a;
}

static bool sort_triangles(context *ctx, triangle_tree *self) {
  const triangle_mesh *mesh = self->mesh;
  const bounds all =
      bounds_of_points(ctx, &(arete_points){mesh->position, ARETE_FLOAT64, mesh->vertex_count});
  const vec3 size = sub3(all.upper, all.lower);
  const double scale = 1023 / greater(size.at[largest_axis(size)], 1e-300);
  PARALLEL_FOR(ctx)
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    uint64_t code = 0;
    for (int axis = 0; axis < 3 && !is_collapsed(mesh, triangle); axis++) {
      const bounds box = bounds_of_triangle(mesh, triangle);
      const double middle = box.lower.at[axis] / 2 + box.upper.at[axis] / 2;
      code |= spread_bits((uint64_t)((middle - all.lower.at[axis]) * scale)) << axis;
    }
    self->order[triangle] = code << 32 | (uint64_t)triangle;
  }
  return radix_sort(ctx, &self->order, mesh->triangle_count, 32, 62);
}

/* Or -1. */
static int32_t triangle_in(const triangle_tree *self, int64_t leaf, int k) {
  const int64_t at = (leaf - self->first_leaf) * LEAF_TRIANGLES + k;
  const int32_t triangle =
      at < self->mesh->triangle_count ? (int32_t)(self->order[at] & INT32_MAX) : -1;
  return triangle < 0 || is_collapsed(self->mesh, triangle) ? -1 : triangle;
}

bool build_triangle_tree(context *ctx, const triangle_mesh *mesh, triangle_tree *self) {
  *self = (triangle_tree){mesh, NEW(ctx, uint64_t, mesh->triangle_count), 1, NULL};
  while (self->first_leaf * LEAF_TRIANGLES < mesh->triangle_count)
    self->first_leaf *= 2;
  if (!(self->box = NEW(ctx, bounds, 2 * self->first_leaf)) || !sort_triangles(ctx, self))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t leaf = self->first_leaf; leaf < 2 * self->first_leaf; leaf++) {
    self->box[leaf] = empty_bounds();
    for (int k = 0; k < LEAF_TRIANGLES; k++)
      if (triangle_in(self, leaf, k) >= 0)
        self->box[leaf] =
            union_of(self->box[leaf], bounds_of_triangle(mesh, triangle_in(self, leaf, k)));
  }
  for (int64_t first = self->first_leaf / 2; first > 0; first /= 2) {
#pragma omp parallel for num_threads(team_size(ctx)) if (first > 1024)
    for (int64_t node = first; node < 2 * first; node++)
      self->box[node] = union_of(self->box[2 * node], self->box[2 * node + 1]);
  }
  return true;
}

void visit_triangles(const triangle_tree *self, bounds box, triangle_visitor *visit, void *user) {
  for (int64_t node = 1; node > 0;) {
    const bounds *own = &self->box[node];
    bool meets = true;
    for (int axis = 0; axis < 3; axis++)
      meets &=
          (own->lower.at[axis] <= box.upper.at[axis]) & (own->upper.at[axis] >= box.lower.at[axis]);
    if (meets && node < self->first_leaf) {
      node *= 2;
      continue;
    }
    for (int k = 0; meets && k < LEAF_TRIANGLES; k++)
      if (triangle_in(self, node, k) >= 0)
        visit(user, triangle_in(self, node, k));
    node >>= __builtin_ctzll(~(uint64_t)node);
    node += node > 0;
  }
}
