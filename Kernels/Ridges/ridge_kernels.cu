// See device_kernels.h. A thread takes one sample.
#include "Parallel/Device/algorithms.cuh"
#include "Parallel/Device/tables.cuh"

#include <cfloat>

extern "C" {
#include "Core/extents.h"
#include "Ridges/device_kernels.h"

// Without room it only counts.
struct crossing_sink {
  crossing *next;
  int count;
};

SHARED crossing *add_crossings(crossing_sink *sink, int count) {
  sink->count += count;
  return sink->next ? sink->next + sink->count - count : nullptr;
}

#include "Ridges/crossing_search.h"
}

namespace {

device_block *normalise(context *ctx, const raw_samples *samples, bool presence) {
  device_block *block = device_allocate(ctx, samples->count, sizeof(float));
  const on_device<const char> values(samples->values);
  const on_device<const uint8_t> hidden(samples->hidden);
  const on_device<float> target(block);
  const arete_type type = samples->type;
  const double offset = samples->offset, factor = presence ? 0 : samples->gain;
  for_each_index(ctx, samples->count, [=] DEVICE(int64_t index) {
    const auto value = float((number_at(values.items(), type, index) - offset) * factor + presence);
    target[index] = fabsf(value) <= FLT_MAX && !(hidden && hidden[index]) ? value : 0;
  });
  return block;
}

void bridge_holes(context *ctx, const device_block *given, int64_t count, device_block *volume) {
  const on_device<const float> presence(given);
  const on_device<float> values(volume);
  for_each_index(ctx, count, [=] DEVICE(int64_t index) {
    values[index] = bridged(values[index], presence[index]);
  });
}

void convolve(context *ctx, const convolution *job) {
  const on_device<const float> source(job->source), weight(job->weights);
  const on_device<float> target(job->target);
  const int64_t *from = job->source_size, width = job->target_size[0], height = job->target_size[1];
  const int64_t row = from[0], plane = row * from[1], last = from[job->axis] - 1,
                shift = job->shift;
  const int axis = job->axis, radius = job->radius;
  for_each_index(ctx, width * height * job->target_size[2], [=] DEVICE(int64_t index) {
    const int64_t x = index % width, y = index / width % height, z = index / width / height;
    const int64_t along = axis == 0   ? x
                          : axis == 1 ? y
                                      : z,
                  step = axis == 0   ? 1
                         : axis == 1 ? row
                                     : plane;
    const float *line = &source[x + y * row + z * plane - along * step];
    const auto at = [=](int64_t k) {
      return line[min64(max64(along + shift + k, 0), last) * step];
    };
    float sum = 0;
    for (int k = radius; k > 0; k--)
      sum += weight[k] * (at(-k) + at(k));
    target[index] = sum + weight[0] * at(0);
  });
}

// The scan is large and indexed by scale, so it lies in the device's memory and not in the
// arguments.
struct slab_view {
  on_device<const crossing_scan> scan;
  int64_t size[3], first, count, origin;

  DEVICE void place(int64_t index, int32_t sample[3]) const {
    sample[0] = int32_t(index % size[0]);
    sample[1] = int32_t(index / size[0] % size[1]);
    sample[2] = int32_t(first + index / (size[0] * size[1]));
  }

  DEVICE int64_t in_volume(const int32_t sample[3]) const {
    return origin + sample[0] + sample[1] * scan[0].source.stride[1] +
           sample[2] * scan[0].source.stride[2];
  }
};

slab_view view_of(context *ctx, const device_slab *slab, int64_t pitch, device_block **block) {
  crossing_scan scan = slab->scan;
  scan.pitch = pitch;
  for (int scale = 0; scale < scan.source.scale_count; scale++)
    scan.source.volume[scale] = on_device<const float>(slab->volume[scale]).device_pointer();
  scan.source.thick.place_of_row = on_device<const int32_t>(slab->thick_rows).device_pointer();
  scan.source.thick.words = on_device<const int32_t>(slab->thick_words).device_pointer();
  *block = uploaded(ctx, &scan, 1, sizeof scan);
  const int64_t *size = slab->size;
  return {on_device<const crossing_scan>(*block),
          {size[0], size[1], size[2]},
          slab->first,
          size[0] * size[1] * (slab->end - slab->first),
          slab->origin};
}

// Floats that are not negative have the order of their bits.
float find_strongest(context *ctx, const device_slab *slab) {
  float strongest = 0;
  device_block *scan = nullptr, *result = uploaded(ctx, &strongest, 1, sizeof strongest);
  const slab_view view = view_of(ctx, slab, 0, &scan);
  const on_device<const float> presence(slab->presence);
  const arete_extent own_samples = slab->own;
  const int64_t shift = slab->first * slab->size[0] * slab->size[1] - slab->first_present;
  const on_device<int32_t> bits(result);
  for_each_index(ctx, view.count, [=] DEVICE(int64_t index) {
    float strength = 0;
    int32_t own = 0, sample[3];
    view.place(index, sample);
    if (!extent_has(&own_samples, sample[0], sample[1], sample[2]) ||
        (presence && presence[index + shift] == 0) ||
        !lanes_next_to_ridge(&view.scan[0].source, view.in_volume(sample), sample, 0, &strength))
      return;
    memcpy(&own, &strength, sizeof own);
    raise_atomically(&bits[0], own);
  });
  download(ctx, result, 0, sizeof strongest, &strongest);
  release(ctx, result);
  release(ctx, scan);
  return strongest;
}

void describe(context *ctx, const device_slab *slab, device_block *strengths,
              device_block *tubularities) {
  device_block *scan = nullptr;
  const slab_view view = view_of(ctx, slab, 0, &scan);
  const on_device<float> strength(strengths), tubularity(tubularities);
  for_each_index(ctx, view.count, [=] DEVICE(int64_t index) {
    int32_t sample[3];
    view.place(index, sample);
    find_response(&view.scan[0].source, view.in_volume(sample), sample, &strength[index],
                  &tubularity[index]);
  });
  release(ctx, scan);
}

// Counts each sample's crossings or, given room, writes them at its offset.
void test_samples(context *ctx, slab_view view, on_device<float> fields, on_device<int64_t> offsets,
                  on_device<crossing> found) {
  for_each_index(ctx, view.count, [=] DEVICE(int64_t index) {
    if (found && offsets[index] == offsets[index + 1])
      return;
    const int64_t step[3] = {1, view.size[0], view.size[0] * view.size[1]};
    crossing_sink sink = {found ? &found[offsets[index]] : nullptr, 0};
    int32_t sample[3];
    view.place(index, sample);
    test_vector(&view.scan[0], &sink, view.size, sample, 1, &fields[index], step);
    if (!found)
      offsets[index] = sink.count;
  });
}

device_block *find_crossings(context *ctx, const device_slab *slab, int64_t *count) {
  const int64_t described =
      slab->size[0] * slab->size[1] * (min64(slab->end + 1, slab->size[2]) - slab->first);
  device_block *scan = nullptr;
  const slab_view view = view_of(ctx, slab, described, &scan);
  device_block *field_block = device_allocate(ctx, SAMPLE_FIELDS * described, sizeof(float)),
               *offsets = device_allocate(ctx, view.count + 1, sizeof(int64_t));
  const on_device<float> fields(field_block);
  for_each_index(ctx, described, [=] DEVICE(int64_t index) {
    int32_t sample[3];
    view.place(index, sample);
    describe_for_crossings(&view.scan[0], view.in_volume(sample), sample, &fields[index]);
  });
  test_samples(ctx, view, fields, on_device<int64_t>(offsets), {});
  *count = scan_counts(ctx, offsets, view.count);
  device_block *found = device_allocate(ctx, *count, sizeof(crossing));
  test_samples(ctx, view, fields, on_device<int64_t>(offsets), on_device<crossing>(found));
  for (device_block *block : {scan, field_block, offsets})
    release(ctx, block);
  return found;
}

} // namespace

const ridge_kernels all_ridge_kernels = {normalise,      convolve, bridge_holes,
                                         find_strongest, describe, find_crossings};
