#include "Fem/selector.h"

#include <stdio.h>

/* On a rotated space, its side that faces most nearly that way. */
static void find_side(selector *self, bounds extent, arete_side side) {
  vec3 outward = {0};
  outward.at[side / 2] = side % 2 ? 1 : -1;
  outward = to_space_axes(self->space, outward);
  self->side_axis = largest_axis(outward);
  self->side_plane =
      (outward.at[self->side_axis] > 0 ? extent.upper : extent.lower).at[self->side_axis];
}

bool begin_selecting(context *ctx, const selector *base, int index, selector *where) {
  const arete_condition *condition = &base->solid->conditions[index];
  *where = (selector){base->solid, base->space,
                      base->sides, base->outer,
                      index,       .region = prepare_region(condition, base->space->tolerance)};
  if (condition->region == ARETE_REGION_SIDE)
    find_side(where, base->sides, condition->side);
  return base->space->boundary->prepare(ctx, where);
}

void end_selecting(context *ctx, const selector *where) {
  RELEASE(ctx, where->chosen, where->marked, where->values, where->carriers, where->normals);
}

condition_name name_condition(int index) {
  static const char *const endings[] = {"th", "st", "nd", "rd"};
  const int place = index + 1, last = place % 100 / 10 == 1 || place % 10 > 3 ? 0 : place % 10;
  condition_name name;
  snprintf(name.text, sizeof name.text, "%d%s condition", place, endings[last]);
  return name;
}

bool check_in_plane(context *ctx, const fem_space *space, double across, double size,
                    const char *what, int index) {
  if (space->components == 3 || !(fabs(across) > 1e-5 * reduced(ctx, size, ARETE_MAXIMUM)))
    return true;
  return refuse(ctx,
                "%s%s acts across the solid, which is flat, encloses nothing and deforms in its "
                "plane only. Keep to that plane, or give the sheet a thickness with Linear "
                "Extrusion.",
                what ? what : "The ", what ? "" : name_condition(index).text);
}
