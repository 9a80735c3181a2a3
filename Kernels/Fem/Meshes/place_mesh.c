#include "Fem/Meshes/read_mesh.h"

#include <float.h>

typedef struct measures {
  bounds box;
  double shortest_edge, edge_sum;
  vec3 normal; /* of a flat mesh, as long as twice its area */
  vec3 first_point;
  int64_t count;
} measures;

static measures measure_cells(const arete_mesh *mesh, const mesh_space *space) {
  const mesh_level *level = &space->levels[0];
  measures all = {empty_bounds(), INFINITY,       0,
                  make3(0, 0, 0), make3(0, 0, 0), level->elements.count};
  if (all.count > 0)
    all.first_point = point_at(&mesh->points, level->elements.node[0]);
  for (int32_t element = 0; element < level->elements.count; element++) {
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

static measures measure_over_ranks(context *ctx, measures own) {
  measures all = {.box = empty_bounds(), .shortest_edge = INFINITY};
  list parts;
  if (!gather_items(ctx, &own, own.count > 0, sizeof own, &parts))
    return all;
  for (int64_t i = parts.count - 1; i >= 0; i--) {
    const measures *part = (const measures *)parts.items + i;
    include_point(&all.box, part->box.lower);
    include_point(&all.box, part->box.upper);
    all.shortest_edge = lesser(all.shortest_edge, part->shortest_edge);
    all.edge_sum += part->edge_sum;
    all.normal = add_scaled3(all.normal, dot3(all.normal, part->normal) < 0 ? -1 : 1, part->normal);
    all.first_point = part->first_point;
    all.count += part->count;
  }
  release(ctx, parts.items);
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
  const measures all = measure_over_ranks(ctx, measure_cells(mesh, space));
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

bool compact_input_level(context *ctx, int64_t point_count, const bool *kept, mesh_space *space) {
  mesh_level old = space->levels[0], *level = &space->levels[0];
  int64_t count = 0;
  for (int32_t element = 0; element < old.elements.count; element++)
    count += !kept || kept[space->roots[element].part];
  int32_t *number_of = NEW_UNSET(ctx, int32_t, old.elements.node_count);
  if (!number_of || !allocate_level(ctx, count, old.elements.stride, level) ||
      !(level->position = NEW(ctx, vec3, old.elements.node_count)))
    return false;
  for (int32_t element = 0, at = 0; element < old.elements.count; element++) {
    if (kept && !kept[space->roots[element].part])
      continue;
    for (int k = 0; k < old.elements.stride; k++) {
      const int32_t node = nodes_of(&old.elements, element)[k];
      if (node >= 0 && number_of[node] < 0)
        level->position[number_of[node] = level->elements.node_count++] = old.position[node];
      nodes_of(&level->elements, at)[k] = node < 0 ? -1 : number_of[node];
    }
    level->kind[at] = old.kind[element];
    space->roots[at] = space->roots[element];
    level->root[at] = at;
    at++;
  }
  for (int32_t *node = space->node_of_point; node < space->node_of_point + point_count; node++)
    *node = *node < 0 ? -1 : number_of[*node];
  release(ctx, number_of);
  release_level(ctx, &old);
  return true;
}
