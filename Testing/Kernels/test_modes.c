/* Modes, heat and sliding on each kind of solid and each backend, beside closed forms. */
#include "scenes.h"

enum { SCAN, MESH, SURFACE, KINDS };
enum { CELLS = 6 };

/* A square bar along X, with a Poisson ratio of 0. It may be turned about X. */
typedef struct bar {
  arete_image image;
  arete_mesh mesh;
  arete_surface surface;
  double length, side;
  arete_condition conditions[3];
  arete_solid solid;
  arete_elasticity_options options;
  arete_elasticity_result result;
} bar;

/* Also undoes the lattice's distortion. */
static void stretch_and_turn(const arete_points *points, double length, double angle) {
  for (vec3 *at = (vec3 *)points->xyz; at < (vec3 *)points->xyz + points->count; at++) {
    const vec3 p = scale3(1.0 / CELLS,
                          make3(round(CELLS * at->x), round(CELLS * at->y), round(CELLS * at->z)));
    *at = make3(length * p.x, cos(angle) * p.y - sin(angle) * p.z,
                sin(angle) * p.y + cos(angle) * p.z);
  }
}

static void begin_bar(bar *self, int kind, int backend, double angle) {
  *self =
      (bar){sample_image(96, 6, 6, everywhere),
            lattice_mesh(3, CELLS),
            box_surface(make3(1, 1, 1)),
            kind == SCAN ? 96 : 16,
            kind == SCAN ? 6 : 1,
            {arete_condition_defaults(), arete_condition_defaults(), arete_condition_defaults()},
            .options = arete_elasticity_defaults()};
  stretch_and_turn(&self->mesh.points, self->length, angle);
  stretch_and_turn(&self->surface.points, self->length, angle);
  self->solid = (arete_solid){.image = kind == SCAN ? &self->image : NULL,
                              .mesh = kind == MESH ? &self->mesh : NULL,
                              .surface = kind == SURFACE ? &self->surface : NULL,
                              .conditions = self->conditions,
                              .condition_count = 1};
  self->conditions[1].side = ARETE_X_MAX;
  self->options.execution.backend = (arete_backend)backend;
  self->options.threshold = 0.5;
  self->options.poisson_ratio = 0;
  self->options.mode_count = 2;
}

static void solve(bar *self) {
  arete_status status;
  expect_ok(arete_deform(&self->solid, &self->options, &self->result, &status), status);
  expect(self->result.convergence.converged);
}

static void end_bar(bar *self) {
  arete_elasticity_result_free(&self->result);
  free_image(&self->image);
  free_mesh(&self->mesh);
  free_surface(&self->surface);
}

/* The scalar loops are the same for every kind, and slow. */
#define EACH_CASE(kind, backend)                                                \
  for (int kind = SCAN; (kind) < KINDS; (kind)++)                               \
    for (int backend = (kind) == SURFACE ? ARETE_BACKEND_SERIAL : LAST_BACKEND; \
         (backend) <= LAST_BACKEND; (backend) += 2)

static void a_cantilever_vibrates_and_buckles(NO_STATE) {
  EACH_CASE (kind, backend)
    for (arete_analysis analysis = ARETE_MODAL; analysis <= ARETE_BUCKLING; analysis++) {
      bar self;
      begin_bar(&self, kind, backend, 0);
      self.conditions[1].type = ARETE_PRESSURE;
      self.conditions[1].pressure = 1;
      self.solid.condition_count = 2;
      self.options.analysis = analysis;
      solve(&self);
      const double slenderness = self.side / sqrt(12) / self.length,
                   expected = analysis == ARETE_MODAL
                                  ? 3.51602 * slenderness / (2 * PI * self.length)
                                  : PI * PI / 4 * slenderness * slenderness;
      expect(self.result.mode_count == 2);
      for (int mode = 0; mode < 2; mode++)
        expect_near(self.result.mode_values[mode], expected, 0.02 * expected);
      end_bar(&self);
    }
}

/* A pressure on all sides that follows them helps no mode along, unlike one that keeps its
 * direction.
 */
static void a_fluid_does_not_weaken_a_column(NO_STATE) {
  EACH_CASE (kind, backend) {
    bar self;
    begin_bar(&self, kind, backend, 0.4);
    self.conditions[1].type = ARETE_TRACTION;
    self.conditions[1].vector[0] = -1;
    self.conditions[2].type = ARETE_PRESSURE;
    self.conditions[2].region = ARETE_REGION_SPHERE;
    self.conditions[2].pressure = 2;
    self.conditions[2].radius = 1e3;
    self.solid.condition_count = 3;
    self.options.analysis = ARETE_BUCKLING;
    solve(&self);
    const double expected = pow(PI * self.side / self.length, 2) / 48;
    expect_near(self.result.mode_values[0], expected, 0.03 * expected);
    end_bar(&self);
  }
}

static void a_heated_bar_presses_on_all_walls(NO_STATE) {
  EACH_CASE (kind, backend) {
    bar self;
    begin_bar(&self, kind, backend, 0.4);
    const int64_t count = kind == SCAN ? INT64_C(96) * 6 * 6 : self.mesh.points.count;
    double *temperatures = zeros(count, sizeof *temperatures);
    for (int64_t i = 0; i < count; i++)
      temperatures[i] = 3;
    self.solid.temperatures = (arete_values){temperatures, ARETE_FLOAT64, 1};
    self.solid.temperatures_at_points = true;
    self.conditions[0].type = ARETE_SLIDING;
    self.conditions[0].region = ARETE_REGION_SPHERE;
    self.conditions[0].radius = 1e3;
    self.options.thermal_expansions = &(double){0.01};
    self.options.expansion_count = 1;
    solve(&self);
    const double expected = 1.5 * 0.03 * 0.03 * self.length * self.side * self.side;
    expect_near(self.result.strain_energy, expected, 1e-3 * expected);
    free(temperatures);
    end_bar(&self);
  }
}

/* It lies on a slanted face, so three of its rigid motions stay. */
static void a_bar_bends_along_the_plane_that_it_slides_on(NO_STATE) {
  EACH_CASE (kind, backend) {
    bar self;
    begin_bar(&self, kind, backend, 0.4);
    self.conditions[0].type = ARETE_SLIDING;
    self.conditions[0].region = ARETE_REGION_FACE;
    to_doubles(self.conditions[0].face_point,
               kind == SCAN ? make3(0, 0, -3) : make3(8, 0.5 * cos(0.4), 0.5 * sin(0.4)));
    self.options.analysis = ARETE_MODAL;
    self.options.mode_count = 4;
    solve(&self);
    const double expected = 22.373 * self.side / sqrt(12) / (2 * PI * self.length * self.length);
    expect(self.result.mode_values[2] == 0);
    expect_near(self.result.mode_values[3], expected, 0.03 * expected);
    end_bar(&self);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cantilever_vibrates_and_buckles),
      cmocka_unit_test(a_fluid_does_not_weaken_a_column),
      cmocka_unit_test(a_heated_bar_presses_on_all_walls),
      cmocka_unit_test(a_bar_bends_along_the_plane_that_it_slides_on)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
