/* Making, numbering and removing sheets. */
#include "Core/grouping.h"
#include "Parallel/Ranks/team.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"
#include "Skeleton/skeleton.h"

/* From disjoint sets, in which a vertex without a quad is alone. */
static bool number_sheets(context *ctx, skeleton *self) {
  sparse_index roots;
  if (!index_create(ctx, &roots, self->vertex_count))
    return false;
  FOR_EACH_ITEM (ctx, self->vertex_count, vertex) {
    const int32_t root = settle_member(self->sheet, (int32_t)vertex);
    if (root != vertex)
      index_mark_shared(&roots, root);
  }
  self->sheet_count = (int32_t)index_finish(ctx, &roots);
  FOR_EACH_SPAN (ctx, self->vertex_count, span)
    FOR_IN_SPAN (self->vertex_count, span, vertex)
      self->sheet[vertex] = index_find(&roots, self->sheet[vertex]);
  release(ctx, roots.words);
  return true;
}

/* Quads that share a vertex are one sheet. */
bool set_quads(context *ctx, skeleton *self, const void *quads, size_t size, int64_t count) {
  if (6 * count > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "The result would have more than 700 million triangles. Crop the image with "
                "Extract Subset.");
  /* With room for the patches of holes. */
  if (!list_grow(ctx, &self->triangles, 7 * count, sizeof(int32_t)))
    return false;
  self->triangles.count = 6 * count;
  FOR_EACH_ITEM (ctx, self->vertex_count, vertex)
    self->sheet[vertex] = (int32_t)vertex;
  FOR_EACH_ITEM (ctx, count, quad) {
    static const int order[6] = {0, 1, 2, 0, 2, 3};
    const int32_t *vertex = (const int32_t *)((const char *)quads + (size_t)quad * size);
    const vec3 even = sub3(position_of(self, vertex[0]), position_of(self, vertex[2]));
    const vec3 odd = sub3(position_of(self, vertex[1]), position_of(self, vertex[3]));
    const int first = dot3(odd, odd) < 0.99 * dot3(even, even);
    for (int i = 0; i < 6; i++)
      triangle_at(self, 2 * quad)[i] = vertex[(first + order[i]) & 3];
  }
  FOR_EACH_ITEM (ctx, count, quad)
    join_four(self->sheet, (const int32_t *)((const char *)quads + (size_t)quad * size));
  return number_sheets(ctx, self);
}

bool renumber_sheets(context *ctx, skeleton *self, const int32_t *new_number, int32_t count) {
  int64_t triangles = triangle_count(self);
  bool *kept = NEW(ctx, bool, triangles);
  if (!kept)
    return false;
  FOR_EACH_ITEM (ctx, self->vertex_count, vertex)
    if (self->sheet[vertex] >= 0)
      self->sheet[vertex] = new_number[self->sheet[vertex]];
  FOR_EACH_ITEM (ctx, triangles, triangle)
    kept[triangle] = self->sheet[triangle_at(self, triangle)[0]] >= 0;
  keep_items(ctx, self->triangles.items, &triangles, 3 * sizeof(int32_t), kept);
  self->triangles.count = 3 * triangles;
  self->sheet_count = count;
  release(ctx, kept);
  return !failed(ctx);
}

bool keep_sheets(context *ctx, skeleton *self, int32_t *kept) {
  const int32_t count = number_marked(ctx, kept, self->sheet_count);
  return count == self->sheet_count || renumber_sheets(ctx, self, kept, count);
}

/* Areas are counted in these parts of the least, since integers add up alike in any order. */
static const double full_area = 0x1p32;

static void add_areas(const skeleton *self, const bool *own, double least_area, int span,
                      uint64_t *size) {
  const int64_t end = span_start(triangle_count(self), span + 1);
  for (int64_t triangle = span_start(triangle_count(self), span); triangle < end;) {
    const int32_t sheet = self->sheet[triangle_at(self, triangle)[0]];
    double area = (double)LOAD(size[sheet]) >= full_area ? INFINITY : 0;
    const bool open = area == 0;
    for (; triangle < end && self->sheet[triangle_at(self, triangle)[0]] == sheet; triangle++)
      if (area < least_area && (!own || own[highest_corner(triangle_at(self, triangle))]))
        area += length3(triangle_normal(self, triangle_at(self, triangle))) / 2;
    if (open)
      __atomic_fetch_add(&size[sheet], (uint64_t)ceil(full_area * lesser(area / least_area, 1)),
                         __ATOMIC_RELAXED);
  }
}

bool remove_small_sheets(context *ctx, skeleton *self, const skeleton *measured, const bool *own,
                         double least_area) {
  uint64_t *size = NEW_ZEROED(ctx, uint64_t, self->sheet_count);
  double *total = NEW(ctx, double, self->sheet_count);
  int32_t *kept = NEW(ctx, int32_t, self->sheet_count);
  if (!size || !total || !kept)
    return false;
  FOR_EACH_SPAN (ctx, triangle_count(measured), span)
    add_areas(measured, own, least_area, span, size);
  FOR_EACH_ITEM (ctx, self->sheet_count, sheet)
    total[sheet] = (double)size[sheet];
  if (own && !reduce_over_ranks(ctx, total, self->sheet_count, ARETE_SUM))
    return false;
  FOR_EACH_ITEM (ctx, self->sheet_count, sheet)
    kept[sheet] = total[sheet] >= full_area;
  keep_sheets(ctx, self, kept);
  RELEASE(ctx, size, total, kept);
  return !failed(ctx);
}
