#include "Intersection/NarrowPhase/triangle_soup.h"
#include "Geometry/triangle_mesh.h"

#include <inttypes.h>

static int64_t face_count(const arete_mesh_block *block) {
  return block->surface.polygons.count + block->surface.strips.count;
}

static int64_t cell_of_face(const arete_mesh_block *block, int64_t face) {
  return block->cell_of_face ? block->cell_of_face[face]
                             : block->cell_count - face_count(block) + face;
}

static bool check_block(context *ctx, const arete_mesh_block *block) {
  const arete_cells lists[2] = {block->surface.polygons, block->surface.strips};
  if (!check_used_points(ctx, &block->surface.points, lists, 2) ||
      (block->parts.data && !check_values(ctx, &block->parts)))
    return false;
  const int64_t faces = face_count(block),
                checked = block->cell_of_face || block->parts.data ? faces : min64(faces, 1);
  for (int64_t face = 0; face < checked; face++) {
    const int64_t cell = cell_of_face(block, face);
    if (cell < 0 || cell >= block->cell_count)
      return refuse(ctx, "Face %" PRId64 " belongs to no cell. Fill in its arete_mesh_block.",
                    face);
    const double part = size_at(&block->parts, 0, cell);
    if (!(fabs(part) <= INT32_MAX && part == floor(part)))
      return refuse(ctx,
                    "PartArray is %.10g at cell %" PRId64
                    ". Choose an array of whole numbers between -2^31 and 2^31.",
                    part, cell);
  }
  return true;
}

/* By what is known before anything is read. */
static bool check_size(context *ctx, const triangle_soup *soup) {
  double points = 0, faces = 0;
  for (int i = 0; i < soup->block_count; i++) {
    points += (double)soup->blocks[i].surface.points.count;
    faces += (double)face_count(&soup->blocks[i]);
  }
  if (points > 2e9 || faces > 7e8 || soup->cell_start[soup->block_count] > 2000000000)
    return fail(ctx, ARETE_TOO_LARGE,
                "The meshes have %.0f faces and %.0f points; the limits are 7e8 and 2e9. Process "
                "them in parts.",
                faces, points);
  return require_memory(ctx, 60 * faces + (soup->block_count > 1 ? 24 * points : 0),
                        "Process the meshes in parts.");
}

static bool join_points(context *ctx, triangle_soup *soup) {
  arete_points *all = &soup->points;
  for (int i = 0; i < soup->block_count; i++) {
    const arete_points own = soup->blocks[i].surface.points;
    *all = (arete_points){own.xyz, own.count && own.type != ARETE_FLOAT32 ? own.type : all->type,
                          all->count + own.count};
  }
  if (soup->block_count < 2)
    return true;
  char *next = allocate(ctx, 3 * all->count, size_of_type(all->type));
  all->xyz = next;
  for (int i = 0; next && i < soup->block_count; i++) {
    const arete_points own = soup->blocks[i].surface.points;
    PARALLEL_FOR(ctx)
    for (int64_t point = 0; point < own.count; point++)
      if (all->type == ARETE_FLOAT32)
        to_floats((float *)next + 3 * point, point_at(&own, point));
      else
        to_doubles((double *)next + 3 * point, point_at(&own, point));
    next += 3 * (size_t)own.count * size_of_type(all->type);
  }
  return next != NULL;
}

/* Until the last step, a cell's mark has these bits. */
enum { HAS_FACE = 1, HAS_AREA = 2 };

static void mark_cell(const arete_mesh_block *block, uint8_t *mark, uint8_t bits) {
  if (block->cell_of_face)
    __atomic_fetch_or(mark, bits, __ATOMIC_RELAXED);
  else
    *mark = bits;
}

static void add_block(context *ctx, const triangle_soup *soup, int index, const triangle_mesh *mesh,
                      int64_t first_triangle, int32_t first_point) {
  const arete_mesh_block *block = &soup->blocks[index];
  PARALLEL_FOR(ctx)
  for (int64_t face = 0; face < face_count(block); face++) {
    const int64_t cell = cell_of_face(block, face), overall = soup->cell_start[index] + cell;
    uint8_t bits = HAS_FACE;
    for (int64_t own = mesh->first_triangle[face]; own < mesh->first_triangle[face + 1]; own++) {
      const int64_t at = first_triangle + own;
      for (int k = 0; soup->corners != mesh->vertex && k < 3; k++)
        soup->corners[3 * at + k] = first_point + mesh->vertex[3 * own + k];
      const placed_triangle placed = triangle_at(soup, at);
      const bool proper = has_area(&placed);
      bits |= proper ? HAS_AREA : 0;
      soup->ignored[at] = !proper || (block->ignored && block->ignored[cell]);
      soup->cell[at] = (int32_t)overall;
      if (soup->in_strip)
        soup->in_strip[at] = face >= block->surface.polygons.count;
      if (soup->part)
        soup->part[at] = (int32_t)size_at(&block->parts, block->block_id, cell);
    }
    mark_cell(block, &soup->degenerate[overall], bits);
  }
}

static bool add_blocks(context *ctx, triangle_soup *soup, const triangle_mesh *meshes) {
  const int64_t cells = soup->cell_start[soup->block_count];
  const bool one_block = soup->block_count == 1;
  soup->corners = one_block ? meshes->vertex : NEW(ctx, int32_t, 3 * (int64_t)soup->count);
  soup->cell = NEW(ctx, int32_t, soup->count);
  soup->part = one_block && !soup->blocks->parts.data ? NULL : NEW(ctx, int32_t, soup->count);
  soup->ignored = NEW(ctx, uint8_t, soup->count);
  for (int i = 0; i < soup->block_count && !soup->in_strip; i++)
    if (soup->blocks[i].surface.strips.count > 0)
      soup->in_strip = NEW(ctx, uint8_t, soup->count);
  uint8_t *marks = soup->degenerate = NEW_ZEROED(ctx, uint8_t, cells);
  if (!marks || failed(ctx))
    return false;
  int64_t triangles = 0, points = 0;
  for (int i = 0; i < soup->block_count; i++) {
    add_block(ctx, soup, i, &meshes[i], triangles, (int32_t)points);
    triangles += meshes[i].triangle_count;
    points += soup->blocks[i].surface.points.count;
    RELEASE(ctx, meshes[i].first_triangle, one_block ? NULL : meshes[i].vertex);
  }
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < cells; cell++)
    marks[cell] = marks[cell] == HAS_FACE;
  return true;
}

bool make_triangle_soup(context *ctx, const arete_mesh_blocks *mesh, const arete_mesh_blocks *other,
                        triangle_soup *soup) {
  if (mesh->count < 0 || (other && other->count < 0))
    return refuse(ctx, "The number of blocks is negative. Fill in their arete_mesh_blocks.");
  const int count = mesh->count + (other ? other->count : 0);
  *soup = (triangle_soup){.blocks = NEW(ctx, arete_mesh_block, count),
                          .block_count = count,
                          .cell_start = NEW_ZEROED(ctx, int64_t, count + 1),
                          .two_meshes = other != NULL};
  triangle_mesh *meshes = NEW_ZEROED(ctx, triangle_mesh, count);
  if (!soup->blocks || !soup->cell_start || !meshes)
    return false;
  for (int i = 0; i < count; i++) {
    arete_mesh_block *block = &soup->blocks[i];
    *block = other && i >= mesh->count ? other->blocks[i - mesh->count] : mesh->blocks[i];
    block->cell_count = block->cell_count > 0 ? block->cell_count : face_count(block);
    soup->cell_start[i + 1] = soup->cell_start[i] + block->cell_count;
  }
  if (!check_size(ctx, soup))
    return false;
  for (int i = 0; i < count; i++) {
    if (!check_block(ctx, &soup->blocks[i]) ||
        !triangulate(ctx, &soup->blocks[i].surface, &meshes[i])) {
      locate_error(ctx, i >= mesh->count, soup->blocks[i].block_id);
      return false;
    }
    if (meshes[i].triangle_count > MOST_TRIANGLES - soup->count)
      return fail(ctx, ARETE_TOO_LARGE,
                  "The meshes have more than 7e8 triangles. Process them in parts.");
    if (meshes[i].triangle_count > 0)
      soup->rounding = greater(soup->rounding, rounding_of(soup->blocks[i].surface.points.type));
    soup->count += meshes[i].triangle_count;
    soup->first_other = i < mesh->count ? soup->count : soup->first_other;
  }
  soup->rounding = reduced(ctx, soup->rounding, ARETE_MAXIMUM);
  return !failed(ctx) && join_points(ctx, soup) && add_blocks(ctx, soup, meshes);
}
