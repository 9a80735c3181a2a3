/* Which pressures follow the surface as it buckles. One on a flat face stands for a force, as at
 * the end of a column, and keeps its direction. Any other is a fluid's, without which a tube would
 * seem a third stronger. The fluid also reaches the flat faces that adjoin, as the sides of a duct
 * do, up to its own pressure. */
#include "Elasticity/model.h"
#include "Fem/Conditions/face_fit.h"

typedef struct pressed_face {
  face_fit face;
  double pressure, of_fluid; /* magnitudes; infinite for an array */
  bool pulls;
} pressed_face;

static double deviation_along(const face_fit *face, vec3 direction) {
  double square = 0;
  for (int i = 0; i < 3; i++)
    square += direction.at[i] * dot3(face->spread[i], direction);
  return sqrt(greater(square, 0));
}

/* A rectangle reaches 1.7 standard deviations from its centroid, and a disc 2. */
static bool adjoin(const face_fit *a, const face_fit *b) {
  const vec3 way = sub3(b->centroid, a->centroid);
  return a->area > 0 && b->area > 0 &&
         dot3(way, way) <= 2.2 * (deviation_along(a, way) + deviation_along(b, way));
}

/* Returns whether that is more than `to` had. */
static bool pass_fluid(const pressed_face *from, pressed_face *to) {
  const bool turns = fabs(dot3(from->face.direction, to->face.direction)) < 0.999;
  const double passed = lesser(turns ? from->pressure : from->of_fluid, to->pressure);
  if (passed <= to->of_fluid || from->pulls != to->pulls || !adjoin(&from->face, &to->face))
    return false;
  to->of_fluid = passed;
  return true;
}

static void measure_pressure(context *ctx, const selector *boundary, int index,
                             pressed_face *self) {
  const arete_condition *given = &boundary->solid->conditions[index];
  selector where = {0};
  if (given->type == ARETE_PRESSURE && begin_selecting(ctx, boundary, index, &where) &&
      fit_face(ctx, &where, &self->face) && self->face.area > 0) {
    self->pressure = has_values(given) ? INFINITY : fabs(given->pressure);
    self->of_fluid = self->face.shape == PLANE_FACE ? 0 : self->pressure;
    self->pulls = !has_values(given) && given->pressure < 0;
  }
  end_selecting(ctx, &where);
}

bool let_pressures_follow(context *ctx, elastic_model *model) {
  const arete_solid *solid = model->boundary.solid;
  const int count = solid->condition_count;
  pressed_face *faces = NEW_ZEROED(ctx, pressed_face, count);
  for (int index = 0; index < count && !failed(ctx); index++)
    measure_pressure(ctx, &model->boundary, index, &faces[index]);
  for (bool spreads = !failed(ctx); spreads;) {
    spreads = false;
    for (int64_t pair = 0; pair < (int64_t)count * count; pair++)
      spreads |=
          pair / count != pair % count && pass_fluid(&faces[pair / count], &faces[pair % count]);
  }
  for (int index = 0; index < count && !failed(ctx); index++) {
    selector where = {0};
    arete_condition fluid = solid->conditions[index];
    fluid.pressure = copysign(faces[index].of_fluid, fluid.pressure);
    if (faces[index].of_fluid > 0 && begin_selecting(ctx, &model->boundary, index, &where)) {
      where.region.condition = &fluid;
      add_follower(ctx, &where, &model->loads.follower);
    }
    end_selecting(ctx, &where);
  }
  release(ctx, faces);
  return !failed(ctx);
}
