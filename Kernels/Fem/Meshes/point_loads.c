#include "Fem/Meshes/point_loads.h"
#include "Core/memory.h"

typedef struct face_edge {
  int count;
  int32_t node[3]; /* the middle comes last */
} face_edge;

/* It has no nodes unless it is in the region. The faces of a flat mesh have no edges. */
static face_edge selected_edge(const selector *where, const outer_face *face, int k) {
  const int corners = face->type->corner_count;
  face_edge edge = {0, {face->node[k], face->node[(k + 1) % corners]}};
  if (corners > 2 && edge.node[0] != edge.node[1] && selects_node(where, edge.node[0]) &&
      selects_node(where, edge.node[1]))
    edge.count = face->type == face->type->linear ? 2 : 3;
  if (edge.count == 3)
    edge.node[2] = face->node[corners + k];
  return edge;
}

/* Whether it is there only because linear cells were made quadratic. */
static bool is_added(const mesh_space *space, int32_t node) {
  const int32_t *start = finest_level(space)->from_coarser.start;
  return space->upgrade && space->input_level == 0 && start[node + 1] - start[node] > 1;
}

static bool holds_a_face(context *ctx, const selector *where) {
  bool whole = false;
  for (outer_face face = {0}; !whole && next_outer_face(mesh_of(where->space), &face);)
    whole = selected_corners(where, &face) == face.type->corner_count;
  return on_any_rank(ctx, whole);
}

static bool *mark_edges(context *ctx, const selector *where) {
  bool *on_edge = NEW_ZEROED(ctx, bool, where->space->elements.node_count);
  for (outer_face face = {0}; on_edge && next_outer_face(mesh_of(where->space), &face);)
    for (int k = 0; k < face.type->corner_count; k++) {
      const face_edge edge = selected_edge(where, &face, k);
      for (int i = 0; i < edge.count; i++)
        on_edge[edge.node[i]] = true;
    }
  return on_edge && reduce_shared(ctx, nodes_in(where->space->halo), on_edge, ARETE_UINT8, 1,
                                  ARETE_MAXIMUM)
             ? on_edge
             : NULL;
}

typedef struct carrying {
  const selector *where;
  bool with_added;
} carrying;

static void find_carriers(const void *source, void *carriers, int32_t first, int32_t end) {
  const carrying *job = source;
  const fem_space *space = job->where->space;
  for (int32_t element = first; element < end; element++)
    for (int k = 0, count = size_of_element(&space->elements, element); k < count; k++) {
      const int32_t node = nodes_of(&space->elements, element)[k];
      if (owns_node(space, node) && selects_node(job->where, node) &&
          (job->with_added || !is_added(mesh_of(space), node)))
        ((int32_t *)carriers)[node] = element;
    }
}

/* Added nodes count only where there is no other, so the force stays where the user has put it. */
bool prepare_point_loads(context *ctx, selector *where) {
  const fem_space *space = where->space;
  if (holds_a_face(ctx, where))
    return true;
  bool *on_edge = mark_edges(ctx, where), any = false, off_edges = false;
  if (!on_edge)
    return false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : any, off_edges)
  for (int32_t node = 0; node < space->elements.node_count; node++)
    if (selects_node(where, node) && !is_added(mesh_of(space), node)) {
      any = true;
      off_edges = off_edges || !on_edge[node];
    }
  release(ctx, on_edge);
  const carrying job = {where, .with_added = !on_any_rank(ctx, any)};
  if ((on_any_rank(ctx, off_edges) || job.with_added) &&
      (where->carriers = NEW_UNSET(ctx, int32_t, space->elements.node_count)))
    space->methods->for_each_run(ctx, space, find_carriers, &job, where->carriers);
  return !failed(ctx);
}

static void load_node(const selector *where, int32_t element, int32_t node, double share,
                      struct boundary_integral *integral) {
  add_boundary_point(
      integral, &(boundary_point){.element = element,
                                  .area = share,
                                  .position = where->space->methods->position(where->space, node),
                                  .value = value_at(where, node),
                                  .count = 1,
                                  .node = {node},
                                  .shape = {1}});
}

/* Each edge is met from both of its faces. */
static void load_edges(const selector *where, struct boundary_integral *integral) {
  const mesh_space *space = mesh_of(where->space);
  const vec3 *x = finest_level(space)->position;
  for (outer_face face = {0}; next_outer_face(space, &face);)
    for (int k = 0; k < face.type->corner_count; k++) {
      const face_edge edge = selected_edge(where, &face, k);
      for (int i = 0; i < edge.count; i++) {
        const double share = edge.count == 2 ? 0.5 : i < 2 ? 1.0 / 6 : 4.0 / 6;
        load_node(where, face.element, edge.node[i],
                  share * distance3(x[edge.node[0]], x[edge.node[1]]), integral);
      }
    }
}

void visit_point_loads(const selector *where, struct boundary_integral *integral) {
  if (!where->carriers)
    load_edges(where, integral);
  for (int32_t node = 0; where->carriers && node < where->space->elements.node_count; node++)
    if (where->carriers[node] >= 0)
      load_node(where, where->carriers[node], node, 1, integral);
}
