#include "Linear/sparse_solver.h"
#include "Parameterization/flatten.h"

static int32_t number_unknowns(context *ctx, const layout *from, const triangle_mesh *mesh,
                               int32_t *unknown) {
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    unknown[vertex] = !is_settled_at(from, vertex) && is_inner(mesh, vertex);
  return number_marked(ctx, unknown, mesh->vertex_count);
}

/* The half-edges that leave an inner vertex reach each of its neighbours. Returns its load. */
static inline uv_pair fill_row(const triangle_mesh *mesh, const double *weight, bool averaged,
                               const uv_pair *values, const int32_t *unknown, int32_t vertex,
                               csr *a) {
  const int32_t row = unknown[vertex];
  int64_t entry = a->start[row] + 1;
  double diagonal = 0;
  uv_pair load = values[vertex];
  EACH_CORNER (edge, mesh, vertex) {
    const int32_t neighbour = mesh->vertex[next_corner(edge)];
    if (neighbour == vertex)
      continue;
    const double own = averaged && unknown[neighbour] >= 0
                           ? (weight[edge] + weight[mesh->twin[edge]]) / 2
                           : weight[edge];
    diagonal += own;
    if (unknown[neighbour] >= 0) {
      a->column[entry] = unknown[neighbour];
      a->value[entry++] = -own;
    } else {
      load.u += own * values[neighbour].u;
      load.v += own * values[neighbour].v;
    }
  }
  a->column[a->start[row]] = row;
  a->value[a->start[row]] = diagonal;
  return load;
}

static bool lay_out_rows(context *ctx, const triangle_mesh *mesh, const int32_t *unknown,
                         int32_t rows, csr *a) {
  if (!begin_csr(ctx, a, rows, rows))
    return false;
  a->sides = 2;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    int64_t length = 1;
    EACH_CORNER (edge, mesh, vertex) {
      const int32_t neighbour = mesh->vertex[next_corner(edge)];
      length += (unknown[neighbour] >= 0) & (neighbour != vertex);
    }
    if (unknown[vertex] >= 0)
      a->start[unknown[vertex]] = length;
  }
  return finish_csr_lengths(ctx, a);
}

bool assemble_laplace(context *ctx, const layout *from, const triangle_mesh *mesh,
                      const double *weight, bool symmetric, const uv_pair *values,
                      laplace_system *self) {
  *self = (laplace_system){.unknown = NEW(ctx, int32_t, mesh->vertex_count)};
  if (!self->unknown)
    return false;
  const int32_t rows = number_unknowns(ctx, from, mesh, self->unknown);
  self->load = new_vector(ctx, 2 * (int64_t)rows, DOUBLE);
  if (!lay_out_rows(ctx, mesh, self->unknown, rows, &self->matrix) ||
      (!symmetric && !lay_out_rows(ctx, mesh, self->unknown, rows, &self->symmetric)))
    return false;
  uv_pair *load = self->load.data;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    if (self->unknown[vertex] < 0)
      continue;
    load[self->unknown[vertex]] =
        fill_row(mesh, weight, false, values, self->unknown, vertex, &self->matrix);
    if (!symmetric)
      fill_row(mesh, weight, true, values, self->unknown, vertex, &self->symmetric);
  }
  return true;
}

bool solve_laplace(context *ctx, laplace_system *self,
                   const arete_parameterization_options *options, int32_t count, uv_pair *values,
                   arete_convergence *report) {
  static const sparse_method methods[] = {[ARETE_LAPLACE_AUTOMATIC] = ALGEBRAIC_MULTIGRID,
                                          [ARETE_LAPLACE_CG] = UNPRECONDITIONED,
                                          [ARETE_LAPLACE_JACOBI_CG] = JACOBI,
                                          [ARETE_LAPLACE_MULTIGRID_CG] = ALGEBRAIC_MULTIGRID,
                                          [ARETE_LAPLACE_DIRECT] = FACTORIZED};
  const vector solution = new_vector(ctx, self->load.size, DOUBLE);
  if (!solve_sparse(ctx, &self->matrix, self->symmetric.start ? &self->symmetric : &self->matrix,
                    methods[options->method], self->load, solution, &options->solver, report))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < count; vertex++)
    if (self->unknown[vertex] >= 0)
      values[vertex] = ((const uv_pair *)solution.data)[self->unknown[vertex]];
  release_csr(ctx, &self->matrix);
  release_csr(ctx, &self->symmetric);
  RELEASE_VECTORS(ctx, self->load, solution);
  release(ctx, self->unknown);
  return true;
}
