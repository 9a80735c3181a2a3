/* Conditions on a mesh. A face is in a region if its corners are. */
#include "Core/disjoint_sets.h"
#include "Core/memory.h"
#include "Fem/Meshes/point_loads.h"

/* Its length is twice the face's area. */
static vec3 normal_of(const selector *where, const outer_face *face) {
  const vec3 *x = finest_level(mesh_of(where->space))->position;
  const int32_t *node = face->node, corners = face->type->corner_count;
  return corners == 2
             ? cross3(sub3(x[node[1]], x[node[0]]), make3(0, 0, 2))
             : cross3(sub3(x[node[2]], x[node[0]]), sub3(x[node[corners - 1]], x[node[1]]));
}

/* Within a degree. */
static bool lies_along_side(const selector *where, const outer_face *face) {
  const vec3 normal = normal_of(where, face);
  return fabs(normal.at[where->side_axis]) > 0.99985 * length3(normal);
}

/* A side that is slightly tilted or uneven goes on from its outermost nodes. */
static bool spread_side(context *ctx, selector *where) {
  const mesh_space *space = mesh_of(where->space);
  const int32_t count = space->base.elements.node_count;
  bool whole = false, spreads = false;
  const int64_t elements = space->base.elements.count;
#pragma omp parallel for schedule(dynamic) num_threads(span_team(ctx, elements)) \
    reduction(|                                                                  \
              : whole, spreads)
  for (int span = 0; span < span_count(elements); span++)
    for (outer_face face = {.element = (int32_t)span_start(elements, span)};
         next_outer_face_before(space, span_start(elements, span + 1), &face);) {
      const int inside = selected_corners(where, &face);
      whole |= inside == face.type->corner_count;
      spreads |= inside > 0 && inside < face.type->corner_count && lies_along_side(where, &face);
    }
  whole = on_any_rank(ctx, whole);
  spreads = on_any_rank(ctx, spreads);
  if (!whole && !spreads && where->region.condition->type != ARETE_SLIDING)
    warn(ctx,
         "A condition's Side has no flat face, so it acts along an edge or at a point, and the "
         "stress there depends on the mesh. For a slanted or round end, set Region to Face.");
  if (!spreads)
    return true;
  int32_t *set = new_sets(ctx, count);
  bool *marked = NEW(ctx, bool, count), *reached = NEW_ZEROED(ctx, bool, count);
  if (failed(ctx))
    return false;
  for (outer_face face = {0}; next_outer_face(space, &face);)
    for (int k = lies_along_side(where, &face) ? 1 : MOST_FACE_NODES; k < face.type->node_count;
         k++)
      join_sets(set, face.node[0], face.node[k]);
  number_sets(ctx, set, count);
  for (int32_t node = 0; node < count; node++)
    marked[node] = selects_node(where, node);
  /* Each round takes it on to the next ranks. */
  for (bool grows = true; grows; grows = ctx->ranks && on_any_rank(ctx, grows)) {
    grows = false;
    for (int32_t node = 0; node < count; node++) {
      grows |= marked[node] && !reached[set[node]];
      reached[set[node]] |= marked[node];
    }
    for (int32_t node = 0; node < count; node++)
      marked[node] = reached[set[node]];
    reduce_shared(ctx, nodes_in(space->base.halo), marked, ARETE_UINT8, 1, ARETE_MAXIMUM);
  }
  where->marked = marked;
  RELEASE(ctx, set, reached);
  return true;
}

static bool may_load_points(const arete_condition *load) {
  return load->type == ARETE_FORCE && load->region != ARETE_REGION_SIDE;
}

static bool prepare_selector(context *ctx, selector *where) {
  const mesh_space *space = mesh_of(where->space);
  const arete_condition *condition = where->region.condition;
  const int64_t points = where->solid->mesh->points.count;
  if (condition->region == ARETE_REGION_SIDE && where->side_axis >= space->base.components)
    return refuse(
        ctx, "A condition's Side is a face of the whole solid, which is flat, encloses nothing "
             "and deforms in its plane only. Choose a side within that plane.");
  if (has_values(condition))
    where->values = values_on_nodes(ctx, where->space, where->solid, &condition->value_array,
                                    value_count(condition));
  if (condition->region == ARETE_REGION_ARRAY)
    where->marked = marks_on_nodes(ctx, space, &condition->region_array, points);
  else if (condition->region == ARETE_REGION_FACE)
    choose_smooth_face(ctx, where);
  else if (condition->region == ARETE_REGION_SIDE)
    spread_side(ctx, where);
  if (may_load_points(condition) && !failed(ctx))
    prepare_point_loads(ctx, where);
  return !failed(ctx);
}

static void constrain_selected(const selector *where, struct constraining *constraining,
                               int32_t first, int32_t end) {
  for (int32_t node = first; node < end; node++)
    if (selects_node(where, node))
      constrain_node(constraining, node, value_at(where, node));
}

static void visit_nodes(const selector *where, struct constraining *constraining) {
  (void)where;
  constrain_in_spans(constraining, constrain_selected);
}

/* A face's nodes, and its sense: 1 if its normal points outward. */
typedef struct placed_face {
  const outer_face *face;
  vec3 x[MOST_FACE_NODES];
  double outward;
} placed_face;

static placed_face place_face(const selector *where, const outer_face *face) {
  const mesh_space *space = mesh_of(where->space);
  const element_shape cell = element_in_level(space, finest_level(space), face->element);
  placed_face placed = {
      face, .outward = jacobian_at(&cell, &cell.type->at_centre).determinant < 0 ? -1 : 1};
  for (int k = 0; k < face->type->node_count; k++)
    placed.x[k] = finest_level(space)->position[face->node[k]];
  return placed;
}

static void load_at(const selector *where, const placed_face *placed, const shape_values *shapes,
                    double weight, struct boundary_integral *integral) {
  const outer_face *face = placed->face;
  const double unit = where->space->unit;
  vec3 t[3];
  find_tangents(placed->x, face->type->node_count, shapes, t);
  t[1] = where->space->components == 3 ? scale3(unit, t[1]) : make3(0, 0, 1);
  const vec3 normal = cross3(t[0], t[1]);
  boundary_point at = {.element = face->element,
                       .area = weight * unit * length3(normal),
                       .normal = scale3(placed->outward, unit3(normal)),
                       .count = face->type->node_count};
  for (int k = 0; k < at.count; k++) {
    at.node[k] = face->node[k];
    at.shape[k] = shapes->value[k];
    at.value = add_scaled3(at.value, at.shape[k], value_at(where, at.node[k]));
    at.position = add_scaled3(at.position, at.shape[k], placed->x[k]);
  }
  if (where->region.condition->type == ARETE_PRESSURE && at.area > 0) {
    const vec3 dual = scale3(1 / (unit * dot3(normal, normal)), normal);
    for (int k = 0; k < at.count; k++)
      at.slope[k] = add_scaled3(scale3(shapes->slope[k].x, cross3(t[1], dual)),
                                unit * shapes->slope[k].y, cross3(dual, t[0]));
  }
  add_boundary_point(integral, &at);
}

static void load_face(const selector *where, const outer_face *face,
                      struct boundary_integral *integral) {
  const placed_face placed = place_face(where, face);
  const rule *points = &face->type->full;
  for (int q = 0; q < points->count; q++)
    load_at(where, &placed, &points->at[q], points->weight[q], integral);
}

/* Whether the region's border may pass through the face. */
static bool may_be_cut(const selector *where, const placed_face *placed) {
  region wider = where->region;
  for (int k = 1; k < placed->face->type->node_count; k++)
    wider.tolerance =
        greater(wider.tolerance, where->space->unit * distance3(placed->x[k], placed->x[0]));
  return region_contains(&wider, to_world(where->space, placed->x[0]));
}

/* By the midpoint rule on equal parts. A region that only grazes the face reaches none of them. */
static void load_part_of_face(const selector *where, const outer_face *face,
                              struct boundary_integral *integral) {
  enum { PARTS = 24 };
  const placed_face placed = place_face(where, face);
  const int count = !may_be_cut(where, &placed)  ? 0
                    : face->type->dimension == 1 ? PARTS
                                                 : PARTS * PARTS;
  for (int part = 0; part < count; part++) {
    const int i = part % PARTS, j = part / PARTS;
    const bool triangle = face->type->family == TRIANGLE, upper = i + j >= PARTS;
    const vec3 place = !triangle ? make3((2 * i + 1.0) / PARTS - 1, (2 * j + 1.0) / PARTS - 1, 0)
                       : upper   ? make3(1 - (i + 1 / 3.0) / PARTS, 1 - (j + 1 / 3.0) / PARTS, 0)
                                 : make3((i + 1 / 3.0) / PARTS, (j + 1 / 3.0) / PARTS, 0);
    shape_values shapes;
    vec3 position = {0};
    evaluate_shapes(face->type, place, &shapes);
    for (int k = 0; k < face->type->node_count; k++)
      position = add_scaled3(position, shapes.value[k], placed.x[k]);
    if (selects_position(where, position, 0))
      load_at(where, &placed, &shapes, (triangle ? 0.5 : 2.0 * face->type->dimension) / count,
              integral);
  }
}

/* A loose side is the faces that touch it. A total acts on whole faces, but a load per
 * area also needs the parts of those that its region cuts. */
static void visit_faces(const selector *where, struct boundary_integral *integral) {
  const arete_condition *load = where->region.condition;
  if (where->loose && may_load_points(load)) {
    visit_point_loads(where, integral);
    return;
  }
  for (outer_face face = {0}; next_outer_face(mesh_of(where->space), &face);) {
    int inside = 0;
    for (int k = 0; k < face.type->node_count; k++)
      inside += (k < face.type->corner_count || where->loose) && selects_node(where, face.node[k]);
    const bool on_side = load->region == ARETE_REGION_SIDE;
    if (where->chosen  ? where->chosen[face.count - 1]
        : where->loose ? on_side && inside > 0
                       : inside == face.type->corner_count)
      load_face(where, &face, integral);
    else if (!on_side && !where->marked &&
             (load->type == ARETE_TRACTION || load->type == ARETE_PRESSURE))
      load_part_of_face(where, &face, integral);
  }
}

const boundary_methods mesh_boundary = {NULL, NULL, prepare_selector, visit_nodes,
                                        .visit_faces = visit_faces};
