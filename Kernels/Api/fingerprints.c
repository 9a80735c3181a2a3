#include "Api/fingerprints.h"
#include "Core/grouping.h"
#include "Core/views.h"
#include "Elasticity/load_history.h"
#include "Fem/regions.h"
#include "arete/ranks.h"

#include <string.h>

typedef struct hasher {
  context *ctx;
  uint64_t hash;
} hasher;

/* A sum over the words and their places, so that the threads may take them in any order. */
static void add_bytes(hasher *self, const void *data, int64_t bytes) {
  const uint64_t seed = hash_number(self->hash);
  uint64_t sum = 0, word = 0;
  bytes = data ? bytes : 0;
#pragma omp parallel for num_threads(team_size(self->ctx)) reduction(+ : sum) private(word) if (bytes > 1 << 18)
  for (int64_t at = 0; at < bytes / 8; at++) {
    memcpy(&word, (const char *)data + 8 * at, 8);
    sum += hash_number(word + hash_number(seed + (uint64_t)at));
  }
  if (bytes % 8 > 0)
    memcpy(&word, (const char *)data + bytes / 8 * 8, (size_t)(bytes % 8));
  self->hash = sum + hash_number(seed + word) + !data;
}

#define ADD_NUMBERS(self, ...) \
  add_bytes(self, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))
#define ADD_FIELDS(self, from, last) \
  add_bytes(self, &(from), (const char *)(&(last) + 1) - (const char *)&(from))

static void add_values(hasher *self, const arete_values *values, int64_t count, int numbers,
                       bool contents) {
  ADD_NUMBERS(self, !!values->data, values->type, values->stride);
  if (contents && count > 0)
    add_bytes(self, values->data,
              ((count - 1) * max64(values->stride, 1) + numbers) *
                  (int64_t)size_of_type(values->type));
}

static void add_cells(hasher *self, const arete_cells *cells, fingerprint_part part) {
  const int64_t size = cells->type == ARETE_INT32 ? 4 : 8;
  ADD_NUMBERS(self, (double)cells->count, cells->type, !!cells->offsets, !!cells->connectivity);
  if (part == OF_ARRAYS && cells->count > 0)
    add_bytes(self, cells->offsets, (cells->count + 1) * size);
  if (part == OF_CELLS && cells->count > 0 && cells->offsets)
    add_bytes(self, cells->connectivity, cell_start(cells, cells->count) * size);
}

/* Sets how many values an array on the points has, and one on the elements. */
static void add_shape(hasher *self, const arete_solid *solid, fingerprint_part part,
                      int64_t *points, int64_t *elements) {
  const arete_image *image = solid->image;
  const arete_mesh *mesh = solid->mesh;
  const int64_t contents = part == OF_ARRAYS;
  ADD_NUMBERS(self, !!image, !!mesh, solid->fields_at_corners, solid->body_forces_at_points,
              solid->temperatures_at_points, solid->condition_count);
  if (image) {
    const int64_t *size = image->grid.size, more = solid->fields_at_corners;
    *elements = sample_count(&image->grid);
    *points = *elements > 0 ? (size[0] + more) * (size[1] + more) * (size[2] + more) : 0;
    add_bytes(self, &image->grid, sizeof image->grid);
    add_bytes(self, image->subdomain, sizeof *image->subdomain);
    add_values(self, &image->values, *elements, 1, contents);
    add_bytes(self, image->hidden, contents * *elements);
    return;
  }
  const arete_points *xyz = mesh ? &mesh->points : &solid->surface->points;
  ADD_NUMBERS(self, (double)(*points = xyz->count));
  add_values(self, &(arete_values){xyz->xyz, xyz->type, 3}, *points, 3, contents);
  add_cells(self, mesh ? &mesh->cells : &solid->surface->polygons, part);
  if (!mesh) {
    add_cells(self, &solid->surface->strips, part);
    return;
  }
  *elements = mesh->cells.count;
  add_bytes(self, mesh->types, contents * *elements);
  add_bytes(self, mesh->hidden, contents * *elements);
  add_bytes(self, mesh->point_block, contents * 4 * *points);
  add_bytes(self, mesh->point_ids, contents * 8 * *points);
}

static void add_options(hasher *self, const arete_elasticity_options *o) {
  const arete_ranks *ranks = self->ctx->ranks;
  ADD_NUMBERS(self, o->execution.backend, self->ctx->threads, ranks ? ranks->count : 0,
              ranks ? ranks->rank : 0, o->youngs_modulus, o->poisson_ratio, o->density,
              o->threshold, o->resolution, o->error_tolerance, o->modulus_source, o->power_law[0],
              o->power_law[1], o->power_law[2], o->refinements, o->element_order, o->plane_model,
              o->model, o->analysis, o->integrator, o->time_step, o->rayleigh_damping[0],
              o->rayleigh_damping[1], o->method, o->cycle, o->smoother, o->smoothing_steps,
              o->precision, has_history(o));
  if (o->modulus_source == ARETE_MODULUS_TABLE)
    add_bytes(self, o->materials, o->material_count * (int64_t)sizeof *o->materials);
}

static void add_history(hasher *self, const arete_solid *solid, const arete_load_history *history,
                        int64_t points, int64_t body_forces) {
  add_bytes(self, &history->version, sizeof history->version);
  for (const arete_timed_loads *step = history->steps; step < history->steps + history->count;
       step++) {
    ADD_NUMBERS(self, step->time, !!step->value_arrays);
    if (history->version != 0)
      continue;
    add_values(self, &step->body_forces, body_forces, 3, true);
    for (int index = 0; step->value_arrays && index < solid->condition_count; index++)
      add_values(self, &step->value_arrays[index],
                 has_values(&solid->conditions[index]) ? points : 0,
                 solid->conditions[index].type == ARETE_PRESSURE ? 1 : 3, true);
  }
}

uint64_t fingerprint(context *ctx, const arete_solid *solid,
                     const arete_elasticity_options *options, fingerprint_part part) {
  if (part == OF_FRAME)
    return options->analysis == ARETE_DYNAMIC ? (uint64_t)options->frame : 0;
  hasher hash = {ctx, 0}, *self = &hash;
  int64_t points = 0, elements = 0;
  /* On several ranks the arrays of loads move with the solid, which is set-up. */
  const bool with_load_arrays = part == (ctx->ranks ? OF_ARRAYS : OF_LOADS);
  add_options(self, options);
  add_shape(self, solid, part, &points, &elements);
  add_values(self, &solid->moduli, options->modulus_source == ARETE_MODULUS_CONSTANT ? 0 : elements,
             1, part == OF_ARRAYS);
  const int64_t body_forces = solid->mesh && solid->body_forces_at_points ? points : elements;
  add_values(self, &solid->body_forces, body_forces, 3, with_load_arrays);
  add_values(self, &solid->temperatures,
             solid->surface || (solid->mesh && solid->temperatures_at_points) ? points : elements,
             1, with_load_arrays);
  if (part == OF_LOADS && has_history(options))
    add_history(self, solid, &options->history, points, body_forces);
  for (const arete_condition *c = solid->conditions; c < solid->conditions + solid->condition_count;
       c++) {
    ADD_NUMBERS(self, c->type, c->region, c->side, c->axes[0], c->axes[1], c->axes[2],
                c->stop_at_fillets);
    ADD_FIELDS(self, c->box_position, c->normal);
    ADD_FIELDS(self, c->face_point, c->feature_angle);
    add_values(self, &c->region_array, c->region == ARETE_REGION_ARRAY ? points : 0, 1,
               part == OF_ARRAYS);
    add_values(self, &c->value_array, has_values(c) ? points : 0, c->type == ARETE_PRESSURE ? 1 : 3,
               with_load_arrays);
    if (part == OF_LOADS)
      ADD_NUMBERS(self, c->vector[0], c->vector[1], c->vector[2], c->pressure);
  }
  /* Without previous_iterations, which every solve changes and which is only a hint. */
  const arete_solver_options *s = &options->solver;
  if (part == OF_LOADS)
    ADD_NUMBERS(self, options->gravity[0], options->gravity[1], options->gravity[2],
                options->load_steps, s->tolerance, s->maximum_iterations, s->residual_check,
                s->check_interval, s->check_interval_range[0], s->check_interval_range[1],
                s->skip_first_half, options->temperature_change, options->mode_count);
  if (part == OF_LOADS)
    add_bytes(self, options->thermal_expansions, 8 * max64(options->expansion_count, 0));
  return hash.hash;
}
