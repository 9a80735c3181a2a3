#include "Fem/Conditions/tractions.h"

#include <float.h>

enum { MOST_BEARING_STEPS = 8 };

static vec3 vector_of(const selector *where) {
  return to_space_axes(where->space, from_doubles(where->region.condition->vector));
}

/* As a rigid plate on equal springs spreads it. At a beam's end that is the stress of pure bending.
 */
static bool prepare_moment(context *ctx, selector *where, traction *self) {
  const fem_space *space = where->space;
  if (!measure_face(ctx, where, &self->face) || !require_face(ctx, where, &self->face, "Moment"))
    return false;
  const vec3 moment = scale3(handedness_of(space), vector_of(where));
  principal_axes inertia = principal_axes_of(self->face.spread);
  const vec3 spread = inertia.value;
  const vec3 first = inertia.axis[0];
  inertia.value = make3(spread.x + spread.y, spread.x + spread.z, spread.y + spread.z);
  inertia.axis[0] = inertia.axis[2];
  inertia.axis[2] = first;
  if (space->components == 2 && hypot(moment.x, moment.y) > 1e-5 * length3(moment))
    return refuse(ctx,
                  "The %s would bend the solid out of its plane, but it is flat and deforms in its "
                  "plane only. Give a Vector normal to that plane, or give the sheet a thickness "
                  "with Linear Extrusion.",
                  name_condition(where->index).text);
  const double least = 1e-12 * inertia.value.x;
  if (length3(moment) > 0 && (!(least > 0) || (inertia.value.z <= least &&
                                               fabs(dot3(first, moment)) > 1e-5 * length3(moment))))
    return refuse(ctx,
                  "The region of the %s is too narrow to take its Moment. Enlarge it to two rows "
                  "of faces or more.",
                  name_condition(where->index).text);
  self->turn = scale3(1 / (self->face.area * space->unit), solve_within(&inertia, 1e-12, moment));
  return true;
}

static void add_pressed_normal(boundary_integral *integral, const boundary_point *at) {
  const traction *self = integral->source;
  const vec3 normal = fitted_normal(&self->face, at->position, at->normal);
  if (dot3(normal, self->push) < 0)
    add_outer_product(at->area, normal, integral->found.measured);
}

/* Of a hole or a slot; 0 for any other face. */
static vec3 axis_of(const face_fit *face) {
  if (tells_normals(face))
    return face->shape == ROUND_FACE ? face->direction : make3(0, 0, 0);
  const principal_axes facing = principal_axes_of(face->facing);
  return facing.value.z < 0.01 * facing.value.y ? facing.axis[2] : make3(0, 0, 0);
}

/* A pressure that falls like the cosine. On less than a whole hole, its peak must lie elsewhere
 * than the force points, which Newton's method finds. It has no part along the hole's axis. */
static bool prepare_bearing(context *ctx, selector *where, traction *self) {
  const vec3 force = vector_of(where);
  if (!fit_face(ctx, where, &self->face) || !require_face(ctx, where, &self->face, "Bearing"))
    return false;
  const vec3 along = axis_of(&self->face), across = add_scaled3(force, -dot3(force, along), along);
  vec3 total = {0}, next = across;
  for (int step = 0;
       step < MOST_BEARING_STEPS && distance3(next, self->push) > 1e-9 * length3(next); step++) {
    boundary_integral integral = {.visit = add_pressed_normal, .source = self};
    self->push = next;
    if (!integrate_over_boundary(ctx, where, &integral))
      return false;
    const principal_axes pressed = principal_axes_of(integral.found.measured);
    for (int axis = 0; axis < 3; axis++)
      total.at[axis] = dot3(integral.found.measured[axis], self->push);
    next = solve_within(&pressed, 0.02, across);
  }
  self->rest = scale3(1 / self->face.area, sub3(force, total));
  /* The axis is known to a degree or so. */
  return length3(across) <= 0.02 * length3(force) ||
         dot3(total, across) >= 0.01 * dot3(across, across) ||
         refuse(ctx,
                "The %s is a Bearing, which presses, and its Vector presses on no face of its "
                "region. Point it across the hole and towards that face, or set Type to Force.",
                name_condition(where->index).text);
}

bool prepare_traction(context *ctx, selector *where, traction *self) {
  const arete_condition_type type = where->region.condition->type;
  *self = (traction){0};
  if (!(type == ARETE_MOMENT    ? prepare_moment(ctx, where, self)
        : type == ARETE_BEARING ? prepare_bearing(ctx, where, self)
                                : find_centroid(ctx, where, &self->face)))
    return false;
  self->factor = type == ARETE_FORCE ? 1 / self->face.area : 1;
  return true;
}

/* Where a region ends on a scan is known to a voxel, and with that the total of a load per area. A
 * Side and a Face are whole flat faces. */
double doubt_of_total(const selector *where, const traction *self) {
  const arete_condition *load = where->region.condition;
  if ((load->type != ARETE_PRESSURE && load->type != ARETE_TRACTION) ||
      load->region == ARETE_REGION_SIDE || load->region == ARETE_REGION_FACE)
    return 0;
  return lesser(0.1, 2 * where->space->roughness * where->space->unit / sqrt(self->face.area));
}

/* Each edge of the face is off by up to half a step of a float, and its perimeter is about ten
 * times its radius of gyration. The face of a flat solid is a line. */
double doubt_of_rounding(context *ctx, selector *where) {
  const arete_solid *solid = where->solid;
  face_fit face;
  if (solid->image ||
      (solid->mesh ? solid->mesh->points : solid->surface->points).type != ARETE_FLOAT32 ||
      !measure_face(ctx, where, &face))
    return 0;
  const double rounding = FLT_EPSILON / 2 * length3(where->space->origin),
               radius = sqrt(face.spread[0].x + face.spread[1].y + face.spread[2].z);
  return radius > 0
             ? lesser(0.1, rounding * (where->space->components == 3 ? 10 * radius / face.area
                                                                     : 1 / radius))
             : 0;
}

vec3 traction_at(const boundary_integral *integral, const boundary_point *at) {
  const traction *self = integral->source;
  const selector *where = integral->where;
  const arete_condition *load = where->region.condition;
  if (load->type == ARETE_PRESSURE)
    return scale3(-pressure_at(load, at), at->normal);
  if (load->type == ARETE_MOMENT)
    return cross3(self->turn, sub3(at->position, self->face.centroid));
  if (load->type == ARETE_BEARING) {
    const vec3 normal = fitted_normal(&self->face, at->position, at->normal);
    return add_scaled3(self->rest, lesser(dot3(normal, self->push), 0), normal);
  }
  return scale3(self->factor,
                has_values(load) ? to_space_axes(where->space, at->value) : vector_of(where));
}
