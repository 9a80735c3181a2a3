#include "Core/first_uses.h"
#include "Fem/Meshes/read_mesh.h"

#include <float.h>

typedef struct measures {
  bounds box;
  double shortest_edge, edge_sum;
  vec3 normal; /* of a flat mesh, as long as twice its area */
  vec3 first_point;
  int64_t count;
} measures;

static measures measure_span(const arete_mesh *mesh, const mesh_space *space, int span) {
  const mesh_level *level = &space->levels[0];
  measures all = {.box = empty_bounds(), .shortest_edge = INFINITY};
  FOR_IN_SPAN (level->elements.count, span, element) {
    if (all.count++ == 0)
      all.first_point = point_at(&mesh->points, nodes_of(&level->elements, element)[0]);
    const cell_type *type = &space->types[level->kind[element]];
    vec3 x[8] = {0};
    for (int k = 0; k < type->corner_count; k++) {
      include_point(&all.box,
                    x[k] = point_at(&mesh->points, nodes_of(&level->elements, element)[k]));
      const double edge = k > 0 ? distance3(x[k], x[k - 1]) : 0;
      all.shortest_edge = edge > 0 ? lesser(all.shortest_edge, edge) : all.shortest_edge;
      all.edge_sum += edge / (type->corner_count - 1);
    }
    const vec3 normal = cross3(sub3(x[2], x[0]), sub3(x[type->corner_count - 1], x[1]));
    all.normal = add_scaled3(all.normal, dot3(all.normal, normal) < 0 ? -1 : 1, normal);
  }
  return all;
}

/* Of parts that are not empty. */
static measures join_measures(const measures *parts, int64_t count) {
  measures all = {.box = empty_bounds(), .shortest_edge = INFINITY};
  for (int64_t i = count - 1; i >= 0; i--) {
    const measures *part = &parts[i];
    include_point(&all.box, part->box.lower);
    include_point(&all.box, part->box.upper);
    all.shortest_edge = lesser(all.shortest_edge, part->shortest_edge);
    all.edge_sum += part->edge_sum;
    all.normal = add_scaled3(all.normal, dot3(all.normal, part->normal) < 0 ? -1 : 1, part->normal);
    all.first_point = part->first_point;
    all.count += part->count;
  }
  return all;
}

static measures measure_cells(context *ctx, const arete_mesh *mesh, const mesh_space *space) {
  const int64_t count = space->levels[0].elements.count;
  measures of_span[MOST_SPANS];
  FOR_EACH_SPAN (ctx, count, span)
    of_span[span] = measure_span(mesh, space, span);
  measures all = join_measures(of_span, count > 0 ? span_count(count) : 0);
  list of_ranks;
  if (!gather_items(ctx, &all, all.count > 0, sizeof all, &of_ranks))
    return join_measures(NULL, 0);
  all = join_measures(of_ranks.items, of_ranks.count);
  release(ctx, of_ranks.items);
  return all;
}

/* A plane along two of the world's axes takes those. */
static void choose_axes(vec3 normal, fem_space *base) {
  const int across = base->components == 2 ? largest_axis(normal) : 2;
  for (int axis = 0; axis < 3; axis++)
    base->axis[axis].at[(across + 1 + axis) % 3] = 1;
  if (base->components == 3 || !(length3(cross3(unit3(normal), base->axis[2])) > 1e-6))
    return;
  base->axis[2] = unit3(scale3(normal.at[across], normal));
  base->axis[0] = unit3(cross3(base->axis[1], base->axis[2]));
  base->axis[1] = cross3(base->axis[2], base->axis[0]);
}

bool place_mesh(context *ctx, const arete_mesh *mesh, mesh_space *space) {
  fem_space *base = &space->base;
  mesh_level *level = &space->levels[0];
  const measures all = measure_cells(ctx, mesh, space);
  const double size = distance3(all.box.lower, all.box.upper),
               finer = ldexp(1, -space->refinements),
               farthest = greater(length3(all.box.lower), length3(all.box.upper)),
               rounding = 2e-6 * size +
                          farthest * (mesh->points.type == ARETE_FLOAT32 ? FLT_EPSILON : 1e-15);
  if (!(all.edge_sum > 1e-100 && all.edge_sum < 1e100))
    return refuse(
        ctx, "The mesh's cells have no size, or one too large to compute with. Use other units.");
  choose_axes(all.normal, base);
  base->origin = all.first_point;
  base->unit = finer * all.edge_sum / (double)all.count;
  base->tolerance =
      lesser(greater(1e-4 * finer * all.shortest_edge, rounding), 0.1 * finer * all.shortest_edge);
  if (!(level->position = NEW(ctx, vec3, mesh->points.count)))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < mesh->points.count; point++)
    level->position[point] = scale3(
        1 / base->unit, to_space_axes(base, sub3(point_at(&mesh->points, point), base->origin)));
  for (int64_t slot = 0;
       base->components == 2 && slot < (int64_t)level->elements.count * level->elements.stride;
       slot++) {
    double *across =
        level->elements.node[slot] < 0 ? NULL : &level->position[level->elements.node[slot]].z;
    if (across && fabs(*across) * base->unit > 4 * rounding)
      return refuse(ctx,
                    "The mesh is a curved sheet, which encloses nothing. Give it a thickness with "
                    "Linear Extrusion, or use solid cells.");
    if (across)
      *across = 0;
  }
  return true;
}

/* Their nodes keep the old numbers. */
static bool copy_kept(context *ctx, const mesh_level *old, const bool *kept, mesh_space *space) {
  mesh_level *level = &space->levels[0];
  int32_t *place = NEW(ctx, int32_t, old->elements.count);
  if (!place)
    return false;
  FOR_EACH_ITEM (ctx, old->elements.count, element)
    place[element] = !kept || kept[space->roots[element].part];
  const int32_t count = number_marked(ctx, place, old->elements.count);
  root_cell *roots = kept ? NEW(ctx, root_cell, count) : space->roots;
  if (!allocate_level(ctx, count, old->elements.stride, level))
    return false;
  FOR_EACH_ITEM (ctx, old->elements.count, element) {
    const int32_t at = place[element];
    if (at < 0)
      continue;
    for (int k = 0; k < old->elements.stride; k++)
      nodes_of(&level->elements, at)[k] = nodes_of(&old->elements, element)[k];
    level->kind[at] = old->kind[element];
    level->root[at] = at;
    if (kept)
      roots[at] = space->roots[element];
  }
  RELEASE(ctx, place, kept ? space->roots : NULL);
  space->roots = roots;
  return true;
}

static void renumber(context *ctx, const int32_t *number_of, int64_t count, int32_t *nodes) {
  FOR_EACH_ITEM (ctx, count, i)
    nodes[i] = nodes[i] < 0 ? -1 : number_of[nodes[i]];
}

bool compact_input_level(context *ctx, int64_t point_count, const bool *kept, mesh_space *space) {
  mesh_level old = space->levels[0], *level = &space->levels[0];
  if (!copy_kept(ctx, &old, kept, space))
    return false;
  connectivity *elements = &level->elements;
  const int64_t slots = (int64_t)elements->count * elements->stride;
  int32_t *number_of = number_by_first_use(ctx, elements->node, slots, old.elements.node_count,
                                           &elements->node_count);
  if (!number_of || !(level->position = NEW(ctx, vec3, elements->node_count)))
    return false;
  FOR_EACH_ITEM (ctx, old.elements.node_count, node)
    if (number_of[node] >= 0)
      level->position[number_of[node]] = old.position[node];
  renumber(ctx, number_of, slots, elements->node);
  renumber(ctx, number_of, point_count, space->node_of_point);
  release(ctx, number_of);
  release_level(ctx, &old);
  return true;
}
