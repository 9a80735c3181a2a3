// The launches of Parallel/Device/launch.cuh without nvcc: on one of Thrust's host systems or, with
// ARETE_SHUFFLED, in the tests' shuffled order.
#ifndef ARETE_HOST_LAUNCHES_H
#define ARETE_HOST_LAUNCHES_H

#ifndef ARETE_SHUFFLED
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#endif

#ifdef ARETE_SHUFFLED
// As on a GPU, blocks of indices run in any order, and so do the indices of a block.
constexpr int64_t BlockIndices = 128;

// The tests' runtime may fail the launch, and picks a step that is coprime to the number of blocks.
int64_t begin_shuffled_launch(context *ctx, int64_t count);

template <typename Body> void for_each_index(context *ctx, int64_t count, Body body, CALLER) {
  if (failed(ctx) || count <= 0)
    return;
  const launch_note note(caller);
  const int64_t step = begin_shuffled_launch(ctx, count), blocks = divide_up(count, BlockIndices),
                launch = thread_meter()->launches;
  for (int64_t done = 0, block = 0; !failed(ctx) && done < blocks; done++) {
    block += step - (block + step >= blocks ? blocks : 0);
    for (int64_t k = 0; k < BlockIndices; k++)
      if (const int64_t index =
              block * BlockIndices + (k * (74 * launch + 1) + 29 * launch) % BlockIndices;
          index < count)
        body(index);
  }
}
#else
template <typename Body> void for_each_index(context *ctx, int64_t count, Body body) {
  if (!failed(ctx))
    thrust::for_each_n(thrust::device, thrust::counting_iterator<int64_t>(0), count, body);
}
#endif

template <typename Body>
void sum_over_indices(context *ctx, int64_t count, on_device<double> sum, Body body) {
  const int64_t parts = std::clamp<int64_t>(count / 256, 1, SUM_PARTS);
  for_each_index(ctx, parts, [=](int64_t part) {
    sum[1 + part] = 0;
    for (int64_t index = count * part / parts, end = count * (part + 1) / parts; index < end;
         index++)
      sum[1 + part] += body(index);
  });
  for_each_index(ctx, 1, [=](int64_t) {
    sum[0] = 0;
    for (int64_t part = 0; part < parts; part++)
      sum[0] += sum[1 + part];
  });
}

#endif
