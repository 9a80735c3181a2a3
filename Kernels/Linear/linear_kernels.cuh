// See device_kernels.h.
#include "Parallel/Device/tables.cuh"

extern "C" {
#include "Linear/Matrices/block_relaxation.h"
#include "Linear/Matrices/device_matrix.h"
#include "Linear/Multigrid/banded_nodes.h"
#include "Linear/Vectors/vector_loops.h"
}

#include "Linear/Eigen/column_kernels.cuh"

namespace {

struct device_job {
  vector_job job;
  on_device<char> operand[5];
  on_device<double> number[JOB_NUMBERS];

  // With the operation known at compile time, the other cases and the job's copy vanish.
  template <vector_operation Operation> DEVICE double run(int64_t index) const {
    vector_job own = job;
    double values[JOB_NUMBERS];
    own.operation = Operation;
    UNROLL
    for (int k = 0; k < 5; k++)
      own.operand[k].data = operand[k].items();
    UNROLL
    for (int k = 0; k < JOB_NUMBERS; k++)
      values[k] =
          Operation >= ADVANCE && Operation <= BICGSTAB_DIRECTION && number[k] ? number[k][0] : 0;
    if (!apply_numbers(&own, values))
      return index == 0 ? values[JOB_SUM] : 0;
    return run_entries(&own, index, index + 1);
  }
};

template <vector_operation Operation> void launch_job(context *ctx, const device_job &own) {
  for_each_index(ctx, own.job.operand[0].size,
                 [=] DEVICE(int64_t index) { own.run<Operation>(index); });
}

template <vector_operation Operation> void launch_sum(context *ctx, const device_job &own) {
  sum_over_indices(ctx, own.job.operand[0].size, own.number[JOB_SUM],
                   [=] DEVICE(int64_t index) { return own.run<Operation>(index); });
}

void run_job(context *ctx, const vector_job *job) {
  static constexpr void (*launches[])(context *, const device_job &) = {
      launch_job<ZERO>,         launch_job<NOISE>,
      launch_job<COMBINE>,      launch_job<MULTIPLY>,
      launch_job<NARROW>,       launch_job<WIDEN>,
      launch_sum<DOT>,          launch_sum<ADVANCE>,
      launch_job<CG_DIRECTION>, launch_job<BICGSTAB_DIRECTION>,
      launch_job<RELAX>};
  device_job own = {*job, {}, {}};
  for (int k = 0; k < 5; k++)
    own.operand[k] = on_device<char>(job->operand[k].device);
  for (int k = 0; k < JOB_NUMBERS; k++)
    own.number[k] = on_device<double>(job->numbers[k].device);
  launches[job->operation](ctx, own);
}

template <int Width, int Sides> struct sliced_rows {
  on_device<const int64_t> start;
  on_device<const scalar> values;
  int64_t slices;

  explicit sliced_rows(const device_matrix *a)
      : start(a->pattern), values(a->values), slices(divide_up(a->rows, WARP_ROWS)) {}

  DEVICE const int32_t *columns() const {
    return reinterpret_cast<const int32_t *>(start.items() + slices + 1);
  }

  DEVICE const scalar *block(int64_t entry, int64_t row) const {
    return values.items() + entry * Width * Width * WARP_ROWS + row % WARP_ROWS;
  }

  DEVICE void multiply(int64_t row, const scalar *x, scalar sum[Width * Sides]) const {
    UNROLL
    for (int k = 0; k < Width * Sides; k++)
      sum[k] = 0;
    int64_t entry = start[row / WARP_ROWS];
    const scalar *value = block(entry, row);
    for (const int64_t end = start[row / WARP_ROWS + 1]; entry < end;
         entry++, value += int64_t(Width) * Width * WARP_ROWS) {
      const scalar *source =
          x + int64_t(Width) * Sides * columns()[entry * WARP_ROWS + row % WARP_ROWS];
      UNROLL
      for (int64_t k = 0; k < int64_t(Width) * Width * Sides; k++)
        sum[k / Width] += value[k / Sides * WARP_ROWS] * source[k % (int64_t(Width) * Sides)];
    }
  }
};

template <int Width, int Sides>
void multiply_rows(context *ctx, const device_matrix *a, vector x, vector y, bool add) {
  const sliced_rows<Width, Sides> rows(a);
  const on_device<const scalar> source(x.device);
  const on_device<scalar> target(y.device);
  for_each_index(ctx, a->rows, [=] DEVICE(int64_t row) {
    scalar sum[Width * Sides], *own = target.items() + row * Width * Sides;
    rows.multiply(row, source.items(), sum);
    UNROLL
    for (int k = 0; k < Width * Sides; k++)
      own[k] = add ? own[k] + sum[k] : sum[k];
  });
}

void multiply_matrix(context *ctx, const device_matrix *a, vector x, vector y, bool add) {
  (a->components == 3   ? multiply_rows<3, 1>
   : a->components == 2 ? multiply_rows<2, 1>
   : a->sides == 3      ? multiply_rows<1, 3>
   : a->sides == 2      ? multiply_rows<1, 2>
                        : multiply_rows<1, 1>)(ctx, a, x, y, add);
}

template <int Width>
void relax_rows(context *ctx, const device_matrix *a, vector b, vector x, bool backward,
                const device_block *list, int32_t first, int32_t end) {
  const sliced_rows<Width, 1> rows(a);
  const on_device<const int32_t> listed(list);
  const on_device<const scalar> load(b.device);
  const on_device<scalar> solution(x.device);
  for_each_index(ctx, end - first, [=] DEVICE(int64_t index) {
    const int64_t row = listed[first + index];
    scalar sum[Width];
    rows.multiply(row, solution.items(), sum);
    relax_node(rows.block(rows.start[row / WARP_ROWS], row), WARP_ROWS, Width, &load[Width * row],
               sum, backward, &solution[Width * row]);
  });
}

void relax_matrix(context *ctx, const device_matrix *a, vector b, vector x, bool backward,
                  const device_block *rows, int32_t first, int32_t end) {
  (a->components == 3 ? relax_rows<3> : relax_rows<2>)(ctx, a, b, x, backward, rows, first, end);
}

void solve_blocks(context *ctx, vector inverse_blocks, vector r, vector z) {
  const int64_t components = inverse_blocks.size / max64(z.size, 1);
  const on_device<const scalar> inverse(inverse_blocks.device), source(r.device);
  const on_device<scalar> target(z.device);
  for_each_index(ctx, z.size, [=] DEVICE(int64_t index) {
    scalar sum = 0;
    for (int64_t k = 0; k < components; k++)
      sum += inverse[components * index + k] * source[index - index % components + k];
    target[index] = sum;
  });
}

void move_listed(context *ctx, const device_block *index, int64_t count, vector v,
                 device_block *packed, bool into_v) {
  const on_device<const int64_t> listed(index);
  const on_device<scalar> entries(v.device), values(packed);
  for_each_index(ctx, count, [=] DEVICE(int64_t k) {
    if (into_v)
      entries[listed[k]] = values ? values[k] : 0;
    else
      values[k] = entries[listed[k]];
  });
}

// One level of all grids.
struct grid_level {
  on_device<scalar> bands, work;
  int64_t count, pyramid, above; // the sizes of one array on all levels, and on the finer ones
  int level;

  DEVICE grid operator[](int64_t index) const {
    const int64_t offset = index * pyramid + above;
    return grid_at(level, bands.items() + BAND_COUNT * offset, work.items() + 3 * offset);
  }
  DEVICE grid of_place(int64_t place) const { return (*this)[place / grid_size(level)]; }
  grid_level next() const {
    return {bands, work, count, pyramid, above + grid_size(level), level - 1};
  }
};

enum class grid_step { CLEAR, JACOBI_OUT, JACOBI_BACK, COPY_BACK, RESIDUAL, PROLONG, RESTRICT };

// RESTRICT runs over the next level's nodes.
template <grid_step Step> void step_grids(context *ctx, grid_level grids) {
  const int level = grids.level - (Step == grid_step::RESTRICT);
  const int64_t side = line_length(level) - 2;
  for_each_index(ctx, grids.count * side * side, [=] DEVICE(int64_t index) {
    const grid g = grids[index / (side * side)];
    const grid coarse = Step >= grid_step::PROLONG ? coarser(&g) : g;
    const int64_t i = index % side, j = index / side % side, at = grid_place(level, i, j);
    switch (Step) {
    case grid_step::CLEAR: g.x[at] = 0; break;
    case grid_step::JACOBI_OUT: g.spare[at] = relaxed_at(&g, g.x, at); break;
    case grid_step::JACOBI_BACK: g.x[at] = relaxed_at(&g, g.spare, at); break;
    case grid_step::COPY_BACK: g.x[at] = g.spare[at]; break;
    case grid_step::RESIDUAL: g.spare[at] = residual_at(&g, g.x, at); break;
    case grid_step::PROLONG: g.x[at] += prolonged_at(&coarse, i / 2, i % 2, j); break;
    case grid_step::RESTRICT: coarse.b[at] = restricted_at(&g, i, j); break;
    }
  });
}

// The even lines at once, and then the odd ones; the CPU takes one after the other.
void sweep_lines(context *ctx, grid_level grids, bool rows) {
  for (int parity = 0; parity < 2; parity++) {
    const int64_t lines = (line_length(grids.level) - 1 - parity) / 2;
    for_each_index(ctx, grids.count * lines, [=] DEVICE(int64_t index) {
      const grid g = grids[index / lines];
      const int64_t start = g.first + (2 * (index % lines) + parity) * (rows ? g.line : 1);
      solve_line(&g, rows, start, g.spare + start, rows ? 1 : g.line);
    });
  }
}

void smooth_grids(context *ctx, grid_level grids, bool lines, int steps) {
  for (int step = 0; step < steps; step++)
    if (lines)
      sweep_lines(ctx, grids, step % 2 == 0);
    else
      (step % 2 ? step_grids<grid_step::JACOBI_BACK> : step_grids<grid_step::JACOBI_OUT>)(ctx,
                                                                                          grids);
  if (!lines && steps % 2)
    step_grids<grid_step::COPY_BACK>(ctx, grids);
}

void cycle_level(context *ctx, const banded &shape, grid_level grids) {
  step_grids<grid_step::CLEAR>(ctx, grids);
  if (grids.level == 0)
    return smooth_grids(ctx, grids, true, COARSEST_SWEEPS);
  smooth_grids(ctx, grids, shape.lines, shape.steps);
  step_grids<grid_step::RESIDUAL>(ctx, grids);
  step_grids<grid_step::RESTRICT>(ctx, grids);
  cycle_level(ctx, shape, grids.next());
  step_grids<grid_step::PROLONG>(ctx, grids);
  smooth_grids(ctx, grids, shape.lines, shape.steps);
}

void cycle_grids(context *ctx, const device_grids *given) {
  const int level = given->shape.level;
  const grid_level grids = {on_device<scalar>(given->bands),
                            on_device<scalar>(given->work),
                            given->count,
                            pyramid_size(level),
                            0,
                            level};
  const on_device<scalar> values(given->values);
  const int64_t size = grid_size(level);
  for_each_index(ctx, grids.count * size, [=] DEVICE(int64_t place) {
    grids.of_place(place).b[place % size] = values[place];
  });
  cycle_level(ctx, given->shape, grids);
  for_each_index(ctx, grids.count * size, [=] DEVICE(int64_t place) {
    values[place] = grids.of_place(place).x[place % size];
  });
}

} // namespace

const linear_kernels IN_PRECISION(linear_kernels) = {
    run_job,     multiply_matrix, relax_matrix,          solve_blocks,
    move_listed, cycle_grids,     multiply_columns_here, combine_columns_here};
