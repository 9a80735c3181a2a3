#include "Elasticity/Meshes/element.h"
#include "Elasticity/Meshes/read_mesh.h"

/* 1, -1 if it is mirrored, or 0 if it is flat or twisted. A corner may be flat, as where a
 * hexahedron has collapsed, and quadratic cells are judged where they are integrated. */
static int8_t orientation_of(const mesh_model *model, const mesh_level *level, int32_t index) {
  const element_shape cell = element_in_level(model, level, index);
  const rule *points = rule_for(&cell);
  vec3 gradient[MOST_ELEMENT_NODES];
  double size = 0;
  for (int k = 1; k < cell.type->corner_count; k++)
    size = greater(size, distance3(cell.x[k], cell.x[0]));
  const double sign = find_gradients(&cell, &points->at[0], gradient) < 0 ? -1 : 1,
               full = size * size * (cell.type->dimension == 3 ? size : 1);
  bool sound = true;
  for (int q = 0; q < points->count; q++)
    sound &= sign * find_gradients(&cell, &points->at[q], gradient) > 1e-14 * full;
  for (int k = 0;
       cell.type == cell.type->linear && points->count > 1 && k < cell.type->corner_count; k++)
    sound &= sign * find_gradients(&cell, &cell.type->at_node[k], gradient) > -1e-5 * full;
  return (int8_t)(sound ? sign : 0);
}

/* Programs disagree on which way a wedge is wound, so wedges vote among themselves. */
static int64_t *votes_of(const mesh_model *model, const mesh_level *level, int32_t index,
                         int64_t *votes) {
  return votes + 2 * (int64_t)model->roots[level->root[index]].block +
         (cell_kinds[level->kind[index]].family == WEDGE);
}

bool check_orientation(context *ctx, const arete_mesh *mesh, const mesh_model *model,
                       const mesh_level *level) {
  const int32_t count = level->elements.count;
  int64_t blocks = 0, first_bad = INT64_MAX, bad = 0;
  for (int32_t index = 0; index < count; index++) {
    if (model->roots[level->root[index]].block < 0)
      return refuse(ctx, "A point's block is negative. Number the blocks from 0.");
    blocks = max64(blocks, (int64_t)model->roots[level->root[index]].block + 1);
  }
  blocks = (int64_t)reduced(ctx, (double)blocks, ARETE_MAXIMUM);
  int8_t *sign = NEW(ctx, int8_t, count);
  int64_t *votes = NEW_ZEROED(ctx, int64_t, 2 * blocks);
  if (!sign || !votes)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < count; index++)
    sign[index] = orientation_of(model, level, index);
  for (int32_t index = 0; index < count; index++)
    *votes_of(model, level, index, votes) += sign[index];
  if (!sum_values_over_ranks(ctx, votes, ARETE_INT64, 2 * blocks))
    return false;
  for (int32_t index = 0; index < count; index++)
    if (sign[index] != (*votes_of(model, level, index, votes) < 0 ? -1 : 1)) {
      first_bad = min64(first_bad, model->roots[level->root[index]].cell);
      bad++;
    }
  RELEASE(ctx, sign, votes);
  const long long all_bad = total_count(ctx, bad), all = total_count(ctx, count);
  return bad == 0 ? agree(ctx)
                  : refuse(ctx,
                           "%s is inverted, twisted or flat (%lld of %lld elements are). Correct "
                           "its points or "
                           "their order, or mesh again. The filter Mesh Quality shows such cells.",
                           name_cell(mesh, first_bad).text, all_bad, all);
}
