#include "Fem/Meshes/read_mesh.h"
#include "Core/disjoint_sets.h"
#include "Core/morton.h"
#include "Fem/Meshes/coincidence.h"

#include <inttypes.h>
#include <stdio.h>

enum { VTK_POLYGON = 7, VTK_PIXEL = 8, VTK_VOXEL = 11 };

static int64_t size_of_cell(const arete_mesh *mesh, int64_t cell) {
  return cell_start(&mesh->cells, cell + 1) - cell_start(&mesh->cells, cell);
}

static int32_t block_of(const arete_mesh *mesh, int64_t cell) {
  return !mesh->point_block || size_of_cell(mesh, cell) == 0
             ? 0
             : mesh->point_block[cell_point(&mesh->cells, cell_start(&mesh->cells, cell))];
}

cell_name name_cell(const arete_mesh *mesh, int64_t cell) {
  cell_name name;
  int64_t within = mesh->cell_ids ? mesh->cell_ids[cell] : 0;
  for (int64_t other = 0; !mesh->cell_ids && other < cell; other++)
    within += block_of(mesh, other) == block_of(mesh, cell);
  if (mesh->point_block)
    snprintf(name.text, sizeof name.text, "Cell %" PRId64 " of block %d", within,
             block_of(mesh, cell));
  else
    snprintf(name.text, sizeof name.text, "Cell %" PRId64, within);
  return name;
}

int dimension_of_cell(const arete_mesh *mesh, int64_t cell) {
  static const uint8_t thin[] = {1, 2, 3, 4, 21, 35, 68, 75},
                       flat[] = {5, 6, 7, 8, 9, 22, 23, 28, 30, 34, 36, 69, 70, 76, 77};
  const uint8_t type = mesh->types[cell];
  if (type == 0 || (mesh->hidden && mesh->hidden[cell]))
    return 0;
  return memchr(thin, type, sizeof thin) ? 1 : memchr(flat, type, sizeof flat) ? 2 : 3;
}

int32_t point_of_cell(const arete_mesh *mesh, int64_t cell, int k) {
  const bool scanned = mesh->types[cell] == VTK_PIXEL || mesh->types[cell] == VTK_VOXEL;
  return (int32_t)cell_point(&mesh->cells,
                             cell_start(&mesh->cells, cell) + (k ^ (scanned & k >> 1)));
}

cell_kind kind_of_cell(const arete_mesh *mesh, int64_t cell) {
  const uint8_t type = mesh->types[cell];
  if (type == VTK_PIXEL || type == VTK_VOXEL)
    return type == VTK_PIXEL ? QUADRILATERAL_4 : HEXAHEDRON_8;
  if (type == VTK_POLYGON && size_of_cell(mesh, cell) <= 4)
    return size_of_cell(mesh, cell) == 4 ? QUADRILATERAL_4 : TRIANGLE_3;
  int kind = 0;
  while (kind < KIND_COUNT && cell_kinds[kind].vtk_type != type)
    kind++;
  return (cell_kind)kind;
}

static bool is_element(const arete_mesh *mesh, int64_t cell) {
  const cell_kind kind = kind_of_cell(mesh, cell);
  return kind < KIND_COUNT && size_of_cell(mesh, cell) == cell_kinds[kind].node_count;
}

static bool refuse_cell(context *ctx, const arete_mesh *mesh, int64_t cell, int dimension) {
  const cell_kind kind = kind_of_cell(mesh, cell);
  if (kind == KIND_COUNT)
    return refuse(ctx,
                  "%s has VTK's type %d and %" PRId64 " points, which is no linear or quadratic "
                  "finite element. Apply %s first.",
                  name_cell(mesh, cell).text, mesh->types[cell], size_of_cell(mesh, cell),
                  dimension == 2 ? "Triangulate" : "Tetrahedralize");
  return refuse(ctx,
                "%s has %" PRId64
                " points, and its type needs %d. The mesh is damaged: export it again.",
                name_cell(mesh, cell).text, size_of_cell(mesh, cell), cell_kinds[kind].node_count);
}

static uint64_t morton_key(vec3 position, bounds box) {
  const vec3 size = sub3(box.upper, box.lower);
  const double longest = size.at[largest_axis(size)];
  uint64_t key = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double share = (position.at[axis] - box.lower.at[axis]) / longest;
    const uint64_t place = share > 0 ? (uint64_t)(1023 * lesser(share, 1)) : 0;
    key |= spread_bits(place) << axis;
  }
  return key;
}

bool check_mesh_size(context *ctx, int64_t points, int64_t cells) {
  return (points <= INT32_MAX / 8 && cells <= INT32_MAX / MOST_ELEMENT_NODES) ||
         fail(ctx, ARETE_TOO_LARGE,
              "The mesh has more than %d cells or %d points. Use a coarser one.",
              INT32_MAX / MOST_ELEMENT_NODES, INT32_MAX / 8);
}

int check_mesh(context *ctx, const arete_mesh *mesh, int *stride) {
  if (!check_mesh_size(ctx, mesh->points.count, mesh->cells.count) ||
      !check_points(ctx, &mesh->points) || !check_cells(ctx, &mesh->cells, mesh->points.count))
    return 0;
  int64_t dimension = 0, most_nodes = 0, skipped = 0;
  const int64_t count = mesh->types ? mesh->cells.count : 0;
#pragma omp parallel for num_threads(span_team(ctx, count)) reduction(max : dimension)
  for (int64_t cell = 0; cell < count; cell++)
    dimension = dimension == 3 ? 3 : max64(dimension, dimension_of_cell(mesh, cell));
  dimension = (int64_t)reduced(ctx, (double)dimension, ARETE_MAXIMUM);
  if (dimension < 2 || (!mesh->types && mesh->cells.count > 0))
    return refuse(
        ctx, "The mesh has no solid or flat cells, so it encloses nothing. Give it a body first, "
             "for example with Delaunay 3D, Tube or Glyph.");
  int64_t first_bad = count;
#pragma omp parallel for num_threads(span_team(ctx, count)) reduction(+ : skipped) \
    reduction(max : most_nodes) reduction(min : first_bad)
  for (int64_t cell = 0; cell < count; cell++) {
    const int own = dimension_of_cell(mesh, cell);
    skipped += own > 0 && own < dimension;
    if (own == dimension && !is_element(mesh, cell))
      first_bad = min64(first_bad, cell);
    most_nodes = max64(most_nodes, own == dimension ? size_of_cell(mesh, cell) : 0);
  }
  if (first_bad < count)
    return refuse_cell(ctx, mesh, first_bad, (int)dimension);
  if ((skipped = total_count(ctx, skipped)) > 0)
    warn(ctx, "%" PRId64 " cells are %s, and were skipped. Only the %s cells carry load.", skipped,
         dimension == 3 ? "points, lines or faces" : "points or lines",
         dimension == 3 ? "solid" : "flat");
  *stride = (int)reduced(ctx, (double)most_nodes, ARETE_MAXIMUM);
  return failed(ctx) ? 0 : (int)dimension;
}

/* Each word holds a cell's key above its number. */
static bool list_elements(context *ctx, const arete_mesh *mesh, int dimension, list *words) {
  const bounds box = bounds_over_ranks(ctx, bounds_of_points(ctx, &mesh->points));
  const int64_t count = mesh->cells.count;
  int64_t before[MOST_SPANS];
  FOR_EACH_SPAN (ctx, count, span) {
    int64_t elements = 0;
    FOR_IN_SPAN (count, span, cell)
      elements += dimension_of_cell(mesh, cell) == dimension;
    before[span] = elements;
  }
  uint64_t *all = APPEND(ctx, words, uint64_t, totals_before(before, count));
  if (!all)
    return false;
  FOR_EACH_SPAN (ctx, count, span) {
    uint64_t *next = all + before[span];
    FOR_IN_SPAN (count, span, cell) {
      if (dimension_of_cell(mesh, cell) != dimension)
        continue;
      const int64_t first = cell_start(&mesh->cells, cell);
      const vec3 middle =
          scale3(0.5, add3(point_at(&mesh->points, cell_point(&mesh->cells, first)),
                           point_at(&mesh->points, cell_point(&mesh->cells, first + 2))));
      *next++ = morton_key(middle, box) << 32 | (uint64_t)cell;
    }
  }
  return radix_sort(ctx, (uint64_t **)&words->items, words->count, 32, 62);
}

/* On several ranks the points' ids are the labels that the mesh got when it was spread. */
static int32_t *find_nodes(context *ctx, const arete_mesh *mesh, const cell_type *types,
                           int dimension) {
  if (ctx->ranks)
    return first_with_key(ctx, (const uint64_t *)mesh->point_ids, mesh->points.count);
  int32_t *standing_for = weld_cells(ctx, mesh, types, dimension);
  return standing_for &&
                 ((!mesh->point_block && !mesh->point_ids) || join_points(ctx, mesh, standing_for))
             ? standing_for
             : NULL;
}

bool read_cells(context *ctx, const arete_mesh *mesh, mesh_space *space) {
  int stride = 0;
  const int dimension = check_mesh(ctx, mesh, &stride);
  list words = {0};
  mesh_level *level = &space->levels[0];
  const int32_t *standing_for = space->node_of_point =
      dimension ? find_nodes(ctx, mesh, space->types, dimension) : NULL;
  if (!standing_for || !list_elements(ctx, mesh, dimension, &words) ||
      !allocate_level(ctx, words.count, stride, level) ||
      !(space->roots = NEW(ctx, root_cell, words.count)))
    return false;
  space->base.components = dimension;
  level->elements.node_count = (int32_t)mesh->points.count;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->elements.count; element++) {
    const int32_t cell = (int32_t)((const uint64_t *)words.items)[element];
    for (int k = 0; k < stride; k++)
      nodes_of(&level->elements, element)[k] =
          k < size_of_cell(mesh, cell) ? standing_for[point_of_cell(mesh, cell, k)] : -1;
    level->kind[element] = (uint8_t)kind_of_cell(mesh, cell);
    space->roots[element] =
        (root_cell){.cell = cell,
                    .block = block_of(mesh, cell),
                    .order = (int32_t)(((const uint64_t *)words.items)[element] >> 32)};
  }
  release(ctx, words.items);
  return keep_going(ctx, 0.2);
}
