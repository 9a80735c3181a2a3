#include "Parameterization/Atlas/membrane.h"
#include "Linear/Krylov/krylov.h"

/* Beyond these, multigrid is quicker. */
enum { MOST_ROWS_TO_FACTORIZE = 8000, MOST_OPERATIONS_A_ROW = 2500 };

bool create_membrane(context *ctx, patch *of, membrane *self) {
  const triangle_mesh *mesh = &of->surface.mesh;
  *self = (membrane){.patch = of};
  csr *a = &self->matrix;
  if (!begin_csr(ctx, a, mesh->vertex_count, mesh->vertex_count))
    return false;
  a->sides = 2;
  FOR_EACH_ITEM (ctx, a->rows, row)
    a->start[row] = 1 + valence_of(mesh, (int32_t)row) + !is_inner(mesh, (int32_t)row);
  if (!finish_csr_lengths(ctx, a))
    return false;
  FOR_EACH_ITEM (ctx, a->rows, row) {
    int64_t at = a->start[row];
    a->column[at++] = (int32_t)row;
    EACH_CORNER (corner, mesh, row) {
      a->column[at++] = mesh->vertex[next_corner(corner)];
      if (mesh->twin[previous_corner(corner)] < 0)
        a->column[at++] = mesh->vertex[previous_corner(corner)];
    }
  }
  if (a->rows <= MOST_ROWS_TO_FACTORIZE && !plan_factor(ctx, a, mesh->position, &self->factor))
    return false;
  if (self->factor.size > 0 && self->factor.operations <= (double)MOST_OPERATIONS_A_ROW * a->rows)
    return true;
  release_factor(ctx, &self->factor);
  self->hierarchy = NEW_ZEROED(ctx, amg, 1);
  for (int k = 0; k < 2; k++)
    self->narrow[k] = new_vector(ctx, 2 * (int64_t)a->rows, SINGLE);
  return !failed(ctx);
}

static void release_hierarchy(context *ctx, membrane *self) {
  if (self->hierarchy && self->hierarchy->multigrid.level_count > 0)
    release_amg(ctx, self->hierarchy);
}

void release_membrane(context *ctx, membrane *self) {
  if (failed(ctx))
    return;
  release_hierarchy(ctx, self);
  release(ctx, self->hierarchy);
  release_vectors(ctx, self->narrow, 2);
  release_factor(ctx, &self->factor);
  release_csr(ctx, &self->matrix);
}

static inline double weight_of(const patch *own, const float *stiffness, double along_border,
                               int32_t edge) {
  const int32_t twin = own->surface.mesh.twin[edge];
  return (stiffness ? stiffness[edge / 3] : 1) * half_cotangent(own, edge) +
         (twin < 0 ? along_border
                   : (stiffness ? stiffness[twin / 3] : 1) * half_cotangent(own, twin));
}

bool stiffen_membrane(context *ctx, membrane *self, const float *stiffness, double along_border) {
  const triangle_mesh *mesh = &self->patch->surface.mesh;
  const csr *a = &self->matrix;
  FOR_EACH_ITEM (ctx, a->rows, row) {
    int64_t at = a->start[row] + 1;
    EACH_CORNER (corner, mesh, row) {
      a->value[at++] = -weight_of(self->patch, stiffness, along_border, corner);
      if (mesh->twin[previous_corner(corner)] < 0)
        a->value[at++] = -weight_of(self->patch, stiffness, along_border, previous_corner(corner));
    }
    double diagonal = 0;
    while (--at > a->start[row]) {
      diagonal -= a->value[at];
      if (self->held && (self->held[row] || self->held[a->column[at]]))
        a->value[at] = 0;
    }
    a->value[at] = !self->held && row == 0 ? 2 * diagonal : diagonal;
  }
  if (!self->hierarchy)
    return compute_factor(ctx, a, &self->factor);
  release_hierarchy(ctx, self);
  return build_amg(ctx, a, self->hierarchy);
}

void precondition(context *ctx, const membrane *self, const uv_pair *load, uv_pair *solution) {
  if (!self->hierarchy) {
    solve_by_factor(&self->factor, load, solution);
    return;
  }
  float *in = self->narrow[0].data, *out = self->narrow[1].data;
  FOR_EACH_ITEM (ctx, self->matrix.rows, row) {
    in[2 * row] = (float)load[row].u;
    in[2 * row + 1] = (float)load[row].v;
  }
  apply_map(ctx, multigrid_cycle(&self->hierarchy->multigrid), self->narrow[0], self->narrow[1]);
  FOR_EACH_ITEM (ctx, self->matrix.rows, row)
    solution[row] =
        self->held && self->held[row] ? (uv_pair){0, 0} : (uv_pair){out[2 * row], out[2 * row + 1]};
}

/* What the iterations leave undone is only a worse start: the map is judged afterwards. */
bool solve_membrane(context *ctx, const membrane *self, double tolerance, uv_pair *values) {
  if (!self->hierarchy) {
    solve_by_factor(&self->factor, values, values);
    return true;
  }
  const linear_system system = {csr_product(&self->matrix), csr_magnitudes(&self->matrix),
                                multigrid_cycle(&self->hierarchy->multigrid), .method = CG,
                                .inner = SINGLE};
  const int64_t size = 2 * (int64_t)self->matrix.rows, bytes = size * (int64_t)sizeof(double);
  const vector load = new_vector(ctx, size, DOUBLE), solution = new_vector(ctx, size, DOUBLE);
  arete_solver_options options = solver_defaults(tolerance);
  arete_convergence report = {0};
  options.maximum_iterations = 100;
  if (failed(ctx))
    return false;
  copy_bytes(ctx, load.data, values, bytes);
  if (!solve_iteratively(ctx, &system, load, solution, FROM_ZERO, &options, &report))
    return false;
  copy_bytes(ctx, values, solution.data, bytes);
  RELEASE_VECTORS(ctx, load, solution);
  RELEASE(ctx, report.check_iterations, report.check_residuals);
  return true;
}
