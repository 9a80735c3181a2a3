/* Most overlaps are shallow: the banks of a notch or of a hole reach a little over each other. A
 * pressure on the border where it is covered is the gradient of the area that is covered twice, and
 * pushes them back for far less than a cut would cost. */
#include "Parameterization/Atlas/contacts.h"
#include "Parameterization/Atlas/membrane.h"

/* It strains the triangles beside the border by about so much in a step. */
static const double first_pressure = 0.08, most_pressure = 0.3;

static bool mark_contacts(context *ctx, const patch *own, contact *marks) {
  memset(marks, 0, (size_t)own->border.count * sizeof *marks);
  return find_contacts(ctx, &own->surface.mesh, own->place, own->border.items,
                       (int32_t)own->border.count, own->least_height / 8, marks);
}

/* For banks that coincide, as those of a slit in a flat sheet do. */
static void back_away(patch *own, const contact *marks) {
  const triangle_mesh *mesh = &own->surface.mesh;
  for (int64_t i = 0; i < own->border.count; i++) {
    const int32_t edge = ((const int32_t *)own->border.items)[i],
                  ends[2] = {mesh->vertex[edge], mesh->vertex[next_corner(edge)]};
    const uv_pair inward = left_of(unit2(sub2(own->place[ends[1]], own->place[ends[0]])));
    for (int k = 0; k < 2 && marks[i].touches; k++)
      own->place[ends[k]] = add_scaled2(own->place[ends[k]], own->least_height / 4, inward);
  }
}

static void find_pressure(context *ctx, const patch *own, const contact *marks, uv_pair *load) {
  const triangle_mesh *mesh = &own->surface.mesh;
  const int32_t *border = own->border.items;
  uv_pair total = {0, 0};
  memset(load, 0, (size_t)mesh->vertex_count * sizeof *load);
  for (int64_t loop = 0; loop < own->loop_ends.count; loop++) {
    const int32_t first = loop_start(own, loop), end = loop_start(own, loop + 1);
    int depth = 0, least = 0;
    for (int32_t i = first; i < end; i++)
      least = (int)min64(least, depth += marks[i].entered);
    depth = 0;
    for (int32_t i = first; i < end; i++) {
      if ((depth += marks[i].entered) == least && !marks[i].touches)
        continue;
      const int32_t a = mesh->vertex[border[i]], b = mesh->vertex[next_corner(border[i])];
      const uv_pair force = left_of(sub2(own->place[b], own->place[a]));
      load[a] = add_scaled2(load[a], 0.5, force);
      load[b] = add_scaled2(load[b], 0.5, force);
      total = add2(total, force);
    }
  }
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex)
    load[vertex] = add_scaled2(load[vertex], -1.0 / mesh->vertex_count, total);
}

static void shift_places(context *ctx, patch *own, double factor, const uv_pair *shift) {
  FOR_EACH_ITEM (ctx, own->surface.mesh.vertex_count, vertex)
    own->place[vertex] = add_scaled2(own->place[vertex], factor, shift[vertex]);
  measure_stretch(ctx, own);
}

/* Returns whether there still are contacts. */
static bool push_apart(context *ctx, const membrane *skin, double goal, int steps, contact *marks) {
  patch *own = skin->patch;
  const int32_t size = own->surface.mesh.vertex_count;
  uv_pair *load = NEW(ctx, uv_pair, size), *shift = NEW(ctx, uv_pair, size);
  bool touches = true;
  double pressure = first_pressure;
  for (int step = 0; step < steps && touches && keep_going(ctx, 0); step++) {
    find_pressure(ctx, own, marks, load);
    for (int32_t vertex = 0; skin->held && vertex < size; vertex++)
      load[vertex] = skin->held[vertex] ? (uv_pair){0, 0} : load[vertex];
    precondition(ctx, skin, load, shift);
    const double allowed = lesser(goal, 1.05 * own->stretch);
    shift_places(ctx, own, pressure, shift);
    for (int halvings = 0; halvings < 3 && !(own->stretch <= allowed); halvings++)
      shift_places(ctx, own, -(pressure /= 2), shift);
    if (!(own->stretch <= allowed))
      break;
    touches = mark_contacts(ctx, own, marks);
    pressure = lesser(1.5 * pressure, most_pressure);
  }
  RELEASE(ctx, load, shift);
  return touches;
}

bool remove_overlap(context *ctx, patch *own, const membrane *skin, double goal, int steps) {
  contact *marks = NEW(ctx, contact, own->border.count);
  if (marks && mark_contacts(ctx, own, marks)) {
    if (own->stretch < 1 + 1e-4 && !(skin && skin->held)) {
      back_away(own, marks);
      measure_stretch(ctx, own);
    }
    /* A pattern without distortion is cut, if it may be, and not bent. */
    const bool may_bend = skin && (own->stretch >= 1 + 1e-4 || !isfinite(goal));
    if (mark_contacts(ctx, own, marks) && (!may_bend || push_apart(ctx, skin, goal, steps, marks)))
      own->stretch = INFINITY;
  }
  release(ctx, marks);
  const int32_t *border = own->border.items;
  int outlines = 0;
  for (int64_t loop = 0; loop < own->loop_ends.count; loop++)
    outlines += enclosed_area(&own->surface.mesh, own->place, border + loop_start(own, loop),
                              loop_start(own, loop + 1) - loop_start(own, loop)) > 0;
  own->stretch = outlines == 1 ? own->stretch : INFINITY;
  return !failed(ctx);
}
