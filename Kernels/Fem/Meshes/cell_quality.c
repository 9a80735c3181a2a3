/* A cell may be wound either way. What counts is whether it lies beside its neighbours. */
#include "Fem/Meshes/read_mesh.h"

/* Clip and IsoVolume cut curved surfaces with straight faces, and leave small cells that turn
 * partly or wholly over. They are thinner than this share of their length. */
static const double least_overlap = 0.004;

typedef struct cell_shape {
  double volume;   /* negative if it is mirrored */
  double reversed; /* of it that is wound against the rest */
  double area;     /* the volume that it would have if it were as thick as it is long */
  double section;
} cell_shape;

static cell_shape shape_of(const element_shape *cell) {
  const rule *points = rule_for(cell);
  cell_shape shape = {0};
  double sums[2] = {0, 0}, reference = 0;
  for (int q = 0; q < points->count; q++) {
    const jacobian map = jacobian_at(cell, &points->at[q]);
    sums[map.determinant < 0] += points->weight[q] * fabs(map.determinant);
    reference += points->weight[q];
    shape.area += points->weight[q] * sqrt(map.squared_area * map.squared_length);
    shape.section += points->weight[q] * sqrt(map.squared_area);
  }
  shape.section /= pow(reference, 1.0 / cell->type->dimension);
  shape.volume = sums[0] - sums[1];
  shape.reversed = lesser(sums[0], sums[1]);
  return shape;
}

/* Its thickness over its length. */
static double slenderness(cell_shape shape) {
  return shape.area > 0 ? (fabs(shape.volume) + 2 * shape.reversed) / shape.area : 0;
}

/* Two swapped points turn only a corner of a hexahedron over. No Clip does that to one. */
static bool is_twisted(const element_shape *cell, cell_shape shape) {
  const cell_kind kind = cell->type->kind;
  const bool boxlike =
      (kind == HEXAHEDRON_8 || kind == QUADRILATERAL_4) && slenderness(shape) > least_overlap;
  for (int k = 0; boxlike && shape.reversed > 0 && k < cell->type->corner_count; k++)
    if (jacobian_at(cell, &cell->type->at_node[k]).determinant * cell->type->corner_count /
            shape.volume <
        -1)
      return true;
  return shape.reversed > 0.25 * fabs(shape.volume) && shape.reversed > least_overlap * shape.area;
}

static int faces_with_area(const element_shape *cell) {
  int count = 0;
  for (int face = 0; face < cell->type->face_count; face++)
    count += identify_face(cell->type, cell->node, face, NULL, &(uint64_t){0}) >= 0;
  return count;
}

/* Of the cell that is most at fault, on any rank. */
static bool refuse_worst(context *ctx, const arete_mesh *mesh, const mesh_space *space,
                         const mesh_level *level, const uint8_t *faults, const char *fault) {
  int64_t worst = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : worst)
  for (int32_t index = 0; index < level->elements.count; index++)
    worst = max64(worst, (int64_t)faults[index] << 32 |
                             (INT32_MAX - space->roots[level->root[index]].cell));
  const int64_t most = (int64_t)reduced(ctx, (double)(worst >> 32), ARETE_MAXIMUM);
  if (most == 0 || worst >> 32 < most)
    return agree(ctx);
  return refuse(ctx,
                "%s %s. Correct its points, or mesh again. The filter Mesh Quality shows such "
                "cells.",
                name_cell(mesh, INT32_MAX - (worst & INT32_MAX)).text, fault);
}

static void measure_root(const element_shape *cell, cell_shape shape, root_cell *root) {
  const double thickness = slenderness(shape);
  root->thickness = (float)(thickness > FLAT_SHARE ? copysign(thickness, shape.volume) : 0);
  root->section = (float)(root->thickness == 0 ? 0 : shape.section);
  root->part = root->thickness == 0 && faces_with_area(cell) <= cell->type->dimension;
}

bool check_twists(context *ctx, const arete_mesh *mesh, const mesh_space *space,
                  const mesh_level *level, root_cell *roots) {
  uint8_t *twisted = NEW(ctx, uint8_t, level->elements.count);
  if (!twisted)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < level->elements.count; index++) {
    const element_shape cell = element_in_level(space, level, index);
    const cell_shape shape = shape_of(&cell);
    twisted[index] = is_twisted(&cell, shape);
    if (roots)
      measure_root(&cell, shape, &roots[index]);
  }
  const bool sound =
      refuse_worst(ctx, mesh, space, level, twisted, "is inverted in part, or twisted");
  release(ctx, twisted);
  return sound;
}

/* Leaves out the cells whose `part` is 1. Returns whether any rank had such. */
static bool drop_marked(context *ctx, const arete_mesh *mesh, mesh_space *space) {
  bool marked = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : marked)
  for (int32_t index = 0; index < space->levels[0].elements.count; index++)
    marked = marked || space->roots[index].part;
  return on_any_rank(ctx, marked) &&
         compact_input_level(ctx, mesh->points.count, (const bool[]){true, false}, space);
}

vec3 outward_of_face(const mesh_space *space, int32_t slot) {
  const mesh_level *level = &space->levels[0];
  const int32_t index = slot / MOST_FACES, *node = nodes_of(&level->elements, index);
  const cell_face *face = &space->types[level->kind[index]].face[slot % MOST_FACES];
  const int corners = face->type->corner_count;
  vec3 x[4];
  for (int k = 0; k < corners; k++)
    x[k] = level->position[node[face->node[k]]];
  const vec3 normal = corners == 2 ? cross3(sub3(x[1], x[0]), make3(0, 0, 1))
                                   : cross3(sub3(x[2], x[0]), sub3(x[corners - 1], x[1]));
  const float thickness = space->roots[index].thickness;
  return fabsf(thickness) < least_overlap ? make3(0, 0, 0)
                                          : scale3(thickness < 0 ? -1 : 1, unit3(normal));
}

bool check_cells_of_mesh(context *ctx, const arete_mesh *mesh, mesh_space *space) {
  const mesh_level *level = &space->levels[0];
  if (!check_twists(ctx, mesh, space, level, space->roots))
    return false;
  drop_marked(ctx, mesh, space);
  /* A flat cell between others ties their nodes. One on the boundary only hides their faces. */
  for (bool peeled = true; peeled;) {
    uint8_t *folds = NEW_ZEROED(ctx, uint8_t, level->elements.count);
    if (!folds || !connect_cells(ctx, mesh, space, folds) ||
        !refuse_worst(ctx, mesh, space, level, folds, "is inverted, and folds over its neighbours"))
      return false;
    release(ctx, folds);
    bool exposed = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : exposed)
    for (int32_t index = 0; index < level->elements.count; index++)
      exposed = exposed || (space->roots[index].thickness == 0 && level->outer_faces[index]);
    if (!on_any_rank(ctx, exposed))
      break;
    PARALLEL_FOR(ctx)
    for (int32_t index = 0; index < level->elements.count; index++)
      space->roots[index].part = space->roots[index].thickness == 0 && level->outer_faces[index];
    peeled = drop_marked(ctx, mesh, space);
  }
  return !failed(ctx) &&
         (total_count(ctx, level->elements.count) > 0 ||
          refuse(ctx, "All cells of the mesh are flat, so it encloses nothing. Use cells that have "
                      "a volume, or in a plane an area."));
}
