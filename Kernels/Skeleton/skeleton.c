#include "Skeleton/skeleton.h"
#include "Core/disjoint_sets.h"
#include "Parallel/Ranks/team.h"

#include <string.h>

frame frame_of(const arete_grid *grid) {
  frame self = {.grid = *grid, .unit = INFINITY};
  for (int axis = 0; axis < 3; axis++)
    self.dimensions += grid->size[axis] > 1;
  for (int axis = 0, extended = 0, flat = self.dimensions; axis < 3; axis++) {
    const int place = grid->size[axis] > 1 ? extended++ : flat++;
    self.grid_axis[place] = axis;
    self.grid.size[place] = grid->size[axis];
    memcpy(self.grid.step[place], grid->step[axis], sizeof grid->step[axis]);
  }
  for (int axis = 0; axis < max64(self.dimensions, 1); axis++)
    self.unit = lesser(self.unit, grid_spacing(&self.grid, axis));
  for (int axis = 0; axis < 3; axis++)
    self.spacing.at[axis] = grid_spacing(&self.grid, axis) / self.unit;
  return self;
}

bool create_skeleton(context *ctx, const frame *place, int64_t vertex_count, skeleton *self) {
  if (vertex_count > MOST_VERTICES)
    return fail(ctx, ARETE_TOO_LARGE,
                "The result would have more than %d points. Crop the image with Extract Subset.",
                MOST_VERTICES);
  *self = (skeleton){.frame = *place,
                     .vertex_count = (int32_t)vertex_count,
                     .vertices = NEW_ZEROED(ctx, skeleton_vertex, vertex_count),
                     .first_link = NEW_UNSET(ctx, int32_t, vertex_count),
                     .sheet = NEW_UNSET(ctx, int32_t, vertex_count)};
  return !failed(ctx);
}

bool add_link(context *ctx, skeleton *self, int32_t a, int32_t b) {
  half_link *halves = APPEND(ctx, &self->links, half_link, 2);
  if (!halves)
    return false;
  halves[0] = (half_link){b, self->first_link[a]};
  halves[1] = (half_link){a, self->first_link[b]};
  self->first_link[a] = (int32_t)self->links.count - 2;
  self->first_link[b] = (int32_t)self->links.count - 1;
  return true;
}

void remove_link(skeleton *self, int32_t half) {
  half_link *halves = self->links.items;
  for (int side = 0; side < 2; side++, half ^= 1) {
    int32_t *slot = &self->first_link[link_origin(self, half)];
    while (*slot != half)
      slot = &halves[*slot].next;
    *slot = halves[half].next;
  }
}

bool copy_links(context *ctx, const skeleton *from, const int32_t *new_number, skeleton *self) {
  bool *exists = NEW_ZEROED(ctx, bool, from->links.count / 2);
  for (int32_t vertex = 0; exists && vertex < from->vertex_count; vertex++)
    EACH_LINK (half, from, vertex) {
      exists[half / 2] = true;
    }
  for (int32_t half = 0; half < from->links.count && !failed(ctx); half += 2) {
    const int32_t a = new_number[link_origin(from, half)], b = new_number[link_at(from, half).to];
    if (exists[half / 2] && a >= 0 && b >= 0)
      add_link(ctx, self, a, b);
  }
  release(ctx, exists);
  return !failed(ctx);
}

/* Triangles that share a vertex are one sheet. */
static void number_sheets(context *ctx, skeleton *self) {
  int32_t *sets = self->sheet;
  memset(sets, 0xff, (size_t)self->vertex_count * sizeof *sets);
  for (int64_t triangle = 0; triangle < triangle_count(self); triangle++) {
    const int32_t *vertex = triangle_at(self, triangle);
    for (int k = 0; k < 3; k++)
      if (sets[vertex[k]] < 0)
        sets[vertex[k]] = vertex[k];
    for (int k = 1; k < 3; k++)
      if (sets[vertex[k]] != sets[vertex[0]])
        join_sets(sets, vertex[0], vertex[k]);
  }
  self->sheet_count = number_sets(ctx, sets, self->vertex_count);
}

bool set_quads(context *ctx, skeleton *self, const void *quads, size_t size, int64_t count) {
  /* With room for the patches of holes. */
  if (!list_grow(ctx, &self->triangles, 7 * count, sizeof(int32_t)))
    return false;
  self->triangles.count = 6 * count;
  PARALLEL_FOR(ctx)
  for (int64_t quad = 0; quad < count; quad++) {
    static const int order[6] = {0, 1, 2, 0, 2, 3};
    const int32_t *vertex = (const int32_t *)((const char *)quads + (size_t)quad * size);
    const vec3 even = sub3(position_of(self, vertex[0]), position_of(self, vertex[2]));
    const vec3 odd = sub3(position_of(self, vertex[1]), position_of(self, vertex[3]));
    const int first = dot3(odd, odd) < 0.99 * dot3(even, even);
    for (int i = 0; i < 6; i++)
      triangle_at(self, 2 * quad)[i] = vertex[(first + order[i]) % 4];
  }
  number_sheets(ctx, self);
  return true;
}

vec3 heading_at(const skeleton *self, int32_t end, double stretch) {
  int32_t behind = end;
  double walked = 0;
  for (int32_t half = self->first_link[end]; half >= 0 && walked < stretch;
       half = continue_branch(self, half)) {
    walked += link_length(self, half);
    behind = link_at(self, half).to;
  }
  return unit3(sub3(position_of(self, end), position_of(self, behind)));
}

int32_t *number_components(context *ctx, const skeleton *self, int32_t *count) {
  int32_t *sets = NEW(ctx, int32_t, self->vertex_count),
          *first_of_sheet = NEW_UNSET(ctx, int32_t, self->sheet_count);
  if (!sets || !first_of_sheet)
    return NULL;
  for (int32_t vertex = 0; vertex < self->vertex_count; vertex++) {
    const int32_t sheet = self->sheet[vertex];
    if (sheet >= 0 && first_of_sheet[sheet] < 0)
      first_of_sheet[sheet] = vertex;
    sets[vertex] = sheet >= 0 ? first_of_sheet[sheet] : self->first_link[vertex] >= 0 ? vertex : -1;
    EACH_LINK (half, self, vertex) {
      if (link_at(self, half).to < vertex)
        join_sets(sets, vertex, link_at(self, half).to);
    }
  }
  release(ctx, first_of_sheet);
  *count = number_sets(ctx, sets, self->vertex_count);
  return sets;
}

static void keep_triangles(context *ctx, skeleton *self, const int32_t *group_of_vertex,
                           const bool *kept) {
  int64_t count = 0;
  for (int64_t triangle = 0; triangle < triangle_count(self); triangle++)
    if (kept[group_of_vertex[triangle_at(self, triangle)[0]]] && count++ < triangle)
      memcpy(triangle_at(self, count - 1), triangle_at(self, triangle), 3 * sizeof(int32_t));
  if (count == triangle_count(self))
    return;
  self->triangles.count = 3 * count;
  number_sheets(ctx, self);
}

void keep_groups(context *ctx, skeleton *self, const int32_t *group_of_vertex, const bool *kept) {
  for (int32_t vertex = 0; vertex < self->vertex_count; vertex++)
    while (self->first_link[vertex] >= 0 && !kept[group_of_vertex[vertex]])
      remove_link(self, self->first_link[vertex]);
  keep_triangles(ctx, self, group_of_vertex, kept);
}

bool remove_small_sheets(context *ctx, skeleton *self, const skeleton *measured, const bool *own,
                         double least_area) {
  double *size = NEW_ZEROED(ctx, double, self->sheet_count);
  bool *kept = NEW(ctx, bool, self->sheet_count);
  if (!size || !kept)
    return false;
  for (int64_t triangle = 0; triangle < triangle_count(measured); triangle++) {
    const int32_t *vertex = triangle_at(measured, triangle);
    if (!own || own[highest_corner(vertex)])
      size[measured->sheet[vertex[0]]] += length3(triangle_normal(measured, vertex)) / 2;
  }
  if (own && !reduce_over_ranks(ctx, size, self->sheet_count, ARETE_SUM))
    return false;
  for (int32_t sheet = 0; sheet < self->sheet_count; sheet++)
    kept[sheet] = size[sheet] >= least_area;
  keep_triangles(ctx, self, self->sheet, kept);
  RELEASE(ctx, size, kept);
  return true;
}
