/* Where conditions act on a surface, for drawing them. */
#include "Api/call.h"
#include "Fem/regions.h"
#include "Geometry/inside.h"
#include "Geometry/smooth_face.h"

typedef struct patch_search {
  context *ctx;
  triangle_mesh mesh;
  const int32_t *corner_point; /* before welding */
  const int8_t *inward;        /* optional */
  bounds box;
  double size;
  const arete_condition *condition;
  int index;
  list patches;
} patch_search;

static vec3 outward_normal(const patch_search *self, int32_t triangle) {
  return scale3(self->inward && self->inward[triangle] ? -1 : 1,
                unit3(area_vector(&self->mesh, triangle)));
}

static vec3 value_on(const patch_search *self, int32_t triangle) {
  const arete_condition *c = self->condition;
  const bool is_pressure = c->type == ARETE_PRESSURE;
  vec3 value = has_values(c) || c->type == ARETE_FIXED || c->type == ARETE_SLIDING ? make3(0, 0, 0)
               : is_pressure ? make3(c->pressure, 0, 0)
                             : from_doubles(c->vector);
  for (int32_t corner = 3 * triangle; has_values(c) && corner < 3 * triangle + 3; corner++)
    value =
        add_scaled3(value, 1.0 / 3,
                    read_tuple(&c->value_array, self->corner_point[corner], is_pressure ? 1 : 3));
  return is_pressure ? scale3(-value.x, outward_normal(self, triangle)) : value;
}

static void add_patch(patch_search *self, int32_t triangle, const vec3 corners[3]) {
  arete_patch *patch = APPEND(self->ctx, &self->patches, arete_patch, 1);
  if (!patch)
    return;
  for (int k = 0; k < 3; k++)
    to_doubles(patch->corners[k], corners[k]);
  to_doubles(patch->normal, outward_normal(self, triangle));
  to_doubles(patch->value, value_on(self, triangle));
  patch->condition = self->index;
}

static vec3 middle_of(vec3 a, vec3 b) { return scale3(0.5, add3(a, b)); }

/* Halves the part until it is inside the region, which is convex, or clear of it, or small. */
static void clip_to_region(patch_search *self, const region *shape, int32_t triangle,
                           const vec3 part[3]) {
  int inside = 0, longest = 0;
  double length = 0;
  for (int k = 0; k < 3; k++) {
    inside += region_contains(shape, part[k]);
    longest = distance3(part[k], part[(k + 1) % 3]) > length ? k : longest;
    length = distance3(part[longest], part[(longest + 1) % 3]);
  }
  const vec3 a = part[longest], b = part[(longest + 1) % 3], c = part[(longest + 2) % 3],
             middle = middle_of(a, b);
  region widened = *shape;
  widened.tolerance += greater(length / 2, distance3(middle, c));
  if (inside == 3 || (length <= self->size / 500 && inside == 2)) {
    add_patch(self, triangle, part);
  } else if (length > self->size / 500 && region_contains(&widened, middle) && !failed(self->ctx)) {
    clip_to_region(self, shape, triangle, (vec3[]){a, middle, c});
    clip_to_region(self, shape, triangle, (vec3[]){middle, b, c});
  }
}

static bool is_marked(const patch_search *self, int32_t triangle) {
  bool marked = true;
  for (int32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++)
    marked &= fabs(read_tuple(&self->condition->region_array, self->corner_point[corner], 1).x) > 0;
  return marked;
}

/* A side is the half-space beyond the depth from that end of the bounds. */
static arete_condition side_as_plane(const patch_search *self, double depth) {
  const int axis = (int)self->condition->side / 2, is_upper = (int)self->condition->side % 2;
  arete_condition plane = {.region = ARETE_REGION_PLANE};
  plane.normal[axis] = is_upper ? 1 : -1;
  plane.origin[axis] =
      is_upper ? self->box.upper.at[axis] - depth : self->box.lower.at[axis] + depth;
  return plane;
}

static bool list_condition(patch_search *self, double side_depth) {
  const arete_condition *c = self->condition;
  const bool is_side = c->region == ARETE_REGION_SIDE;
  const arete_condition plane = side_as_plane(self, side_depth);
  const region shape = prepare_region(is_side ? &plane : c, 1e-6 * self->size);
  bool *face = c->region == ARETE_REGION_FACE
                   ? find_picked_face(self->ctx, &self->mesh, from_doubles(c->face_point),
                                      c->feature_angle, c->stop_at_fillets)
                   : NULL;
  for (int32_t triangle = 0; triangle < self->mesh.triangle_count && !failed(self->ctx);
       triangle++) {
    if (is_collapsed(&self->mesh, triangle) ||
        (is_side && !(dot3(outward_normal(self, triangle), shape.direction[0]) > 0.1)))
      continue;
    vec3 corners[3];
    for (int k = 0; k < 3; k++)
      corners[k] = corner_position(&self->mesh, 3 * (int64_t)triangle + k);
    if (!face && c->region != ARETE_REGION_ARRAY)
      clip_to_region(self, &shape, triangle, corners);
    else if (face ? face[triangle] : is_marked(self, triangle))
      add_patch(self, triangle, corners);
  }
  release(self->ctx, face);
  return !failed(self->ctx);
}

static bool list_patches(patch_search *self, const arete_solid *solid, bool wound_outward) {
  context *ctx = self->ctx;
  triangle_mesh plain = {0};
  if (!solid || !solid->surface)
    return refuse(ctx, "The solid has no surface. Give it one.");
  if (!build_triangle_mesh(ctx, solid->surface, &self->mesh) ||
      !triangulate(ctx, solid->surface, &plain))
    return false;
  self->corner_point = plain.vertex;
  self->inward = wound_outward ? NULL : find_inward_triangles(ctx, &self->mesh);
  self->box = bounds_of_points(ctx, &(arete_points){.xyz = self->mesh.position,
                                                    .type = ARETE_FLOAT64,
                                                    .count = self->mesh.vertex_count});
  self->size = distance3(self->box.lower, self->box.upper);
  for (; self->index < solid->condition_count && !failed(ctx); self->index++) {
    self->condition = &solid->conditions[self->index];
    const int64_t before = self->patches.count;
    /* A side that is not flat gets a cap. */
    if (check_condition(ctx, self->condition) && list_condition(self, 0) &&
        self->patches.count == before && self->condition->region == ARETE_REGION_SIDE)
      list_condition(self, self->size / 100);
  }
  return !failed(ctx);
}

arete_code arete_find_patches(const arete_solid *solid, bool wound_outward,
                              const arete_execution *execution, arete_patch **patches,
                              int64_t *count, arete_status *status) {
  context ctx;
  patch_search search = {.ctx = &ctx};
  if (context_begin(&ctx, execution, status) && list_patches(&search, solid, wound_outward))
    HAND_OVER(&ctx, search.patches.items);
  else
    search.patches = (list){0};
  *patches = search.patches.items;
  *count = search.patches.count;
  return context_end(&ctx);
}
