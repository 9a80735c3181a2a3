/* Loads that change over time, and the progress of a call that chooses finite cells. */
#include "scenes.h"

enum { STEPS = 3 };

typedef struct cantilever {
  arete_surface box;
  arete_condition ends[2];
  double values[STEPS][8][3];
  arete_values arrays[STEPS][2];
  arete_timed_loads steps[STEPS];
  arete_solid solid;
  arete_elasticity_options options;
} cantilever;

static void set_traction(cantilever *self, int step, int axis, double value) {
  for (int point = 0; point < 8; point++)
    self->values[step][point][axis] = value;
}

/* The traction on its free end is 1e-6 times the square of the time, at the times 0, 1 and 2. */
static void begin_cantilever(cantilever *self, int axis) {
  *self = (cantilever){box_surface(make3(6, 1, 0.5)),
                       {arete_condition_defaults(), arete_condition_defaults()},
                       .options = arete_elasticity_defaults()};
  for (int step = 0; step < STEPS; step++) {
    set_traction(self, step, axis, 1e-6 * step * step);
    self->arrays[step][1] = (arete_values){self->values[step], ARETE_FLOAT64, 3};
    self->steps[step] = (arete_timed_loads){step, .value_arrays = self->arrays[step]};
  }
  self->ends[1].type = ARETE_TRACTION;
  self->ends[1].side = ARETE_X_MAX;
  self->ends[1].value_array = self->arrays[1][1];
  self->solid =
      (arete_solid){.surface = &self->box, .conditions = self->ends, .condition_count = 2};
  self->options.analysis = ARETE_DYNAMIC;
  self->options.density = 1e-10;
  self->options.time_step = 0.5;
  self->options.frame = 3;
  self->options.history = (arete_load_history){self->steps, STEPS, 0};
}

/* Of the far corner, along x. */
static double stretch_of(const cantilever *self) {
  arete_elasticity_result result;
  arete_status status;
  expect_ok(arete_deform(&self->solid, &self->options, &result, &status), status);
  const double stretch = result.fields.displacement[21];
  arete_elasticity_result_free(&result);
  return stretch;
}

static void a_kept_model_notices_another_history(NO_STATE) {
  EACH_BACKEND (backend)
    for (int resolution = 0; resolution <= 12; resolution += 12) {
      cantilever bar;
      arete_solid_model *model = NULL;
      begin_cantilever(&bar, 0);
      bar.options.execution.backend = backend;
      bar.options.resolution = resolution;
      bar.options.poisson_ratio = 0;
      bar.options.solid_model = &model;
      expect_near(stretch_of(&bar) / 6e-6, 2.5, 1e-3);
      set_traction(&bar, 2, 0, 7e-6);
      expect_near(stretch_of(&bar) / 6e-6, 4, 1e-3);
      bar.steps[2].time = 4;
      expect_near(stretch_of(&bar) / 6e-6, 2, 1e-3);
      bar.options.history.count = 0;
      expect_near(stretch_of(&bar) / 6e-6, 1, 1e-3);
      arete_solid_model_free(&model);
      free_surface(&bar.box);
    }
}

static void a_faulty_history_is_refused(NO_STATE) {
  cantilever bar;
  arete_elasticity_result result;
  arete_status status;
  begin_cantilever(&bar, 0);
  bar.arrays[2][1].stride = 1;
  expect_error(arete_deform(&bar.solid, &bar.options, &result, &status), status, ARETE_BAD_INPUT,
               "other components at time 2");
  bar.steps[1].time = 0;
  expect_error(arete_deform(&bar.solid, &bar.options, &result, &status), status, ARETE_BAD_INPUT,
               "times that rise");
  free_surface(&bar.box);
}

/* The reports, and the longest run of them that stand still. */
typedef struct watch {
  double last;
  int count, run, longest_run;
} watch;

static bool watch_progress(void *user, double fraction) {
  watch *self = user;
  expect(fraction >= self->last && fraction <= 1);
  self->run = fraction > self->last ? 1 : self->run + 1;
  self->longest_run = self->run > self->longest_run ? self->run : self->longest_run;
  self->last = fraction;
  self->count++;
  return true;
}

/* Merely holding the greatest report would stand still from the first round on. */
static void progress_rises_through_all_rounds(NO_STATE) {
  for (int variant = 0; variant < 4; variant++) {
    cantilever bar;
    watch seen = {0};
    begin_cantilever(&bar, 2);
    bar.options.analysis = variant & 2 ? ARETE_DYNAMIC : ARETE_STATIC;
    bar.options.model = variant == 1 ? ARETE_COROTATIONAL : ARETE_LINEAR;
    bar.options.history.count = variant == 3 ? STEPS : 0;
    bar.options.execution =
        (arete_execution){.threads = 1, .progress = watch_progress, .user = &seen};
    stretch_of(&bar);
    expect(seen.last >= 0.9 && seen.longest_run < seen.count / 2);
    free_surface(&bar.box);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_kept_model_notices_another_history),
                                     cmocka_unit_test(a_faulty_history_is_refused),
                                     cmocka_unit_test(progress_rises_through_all_rounds)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
