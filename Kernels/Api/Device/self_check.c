#include "Api/Device/self_check.h"

#include <stdio.h>
#include <stdlib.h>

static scene_result run_scene(const scene *own, int size, const device *on, int threads) {
  const arete_backend backend = on ? ARETE_BACKEND_CUDA : ARETE_BACKEND_OPENMP;
  scene_result result = {.status = {.code = ARETE_TOO_LARGE, .error = "Out of memory."},
                         .clock = on ? on->clock : omp_get_wtime};
  own->run(own->variant, size, (arete_execution){.backend = backend, .threads = threads}, &result);
  return result;
}

static double relative_difference(const scene_result *a, const scene_result *b) {
  double largest = 0, difference = 0;
  if (a->count != b->count || a->count == 0)
    return INFINITY;
  for (int64_t i = 0; i < a->count; i++) {
    largest = greater(largest, fabs(a->numbers[i]));
    difference =
        isnan(b->numbers[i]) ? INFINITY : greater(difference, fabs(a->numbers[i] - b->numbers[i]));
  }
  return difference / largest;
}

bool compare_scene(const device *found, const scene *own, int size, int threads,
                   comparison *result) {
  const scene_result cpu = run_scene(own, size, NULL, threads);
  const scene_result card = run_scene(own, size, found, threads);
  *result = (comparison){.cpu = cpu, .card = card, .difference = relative_difference(&cpu, &card)};
  if (cpu.status.code != ARETE_OK || card.status.code != ARETE_OK)
    snprintf(result->complaint, sizeof result->complaint, "%s: %s", own->name,
             cpu.status.code != ARETE_OK ? cpu.status.error : card.status.error);
  else if (cpu.unconverged || card.unconverged)
    snprintf(result->complaint, sizeof result->complaint, "%s: the %s did not converge.", own->name,
             cpu.unconverged ? "CPU" : "card");
  /* A wrong preconditioner still gives the right solution. */
  else if (card.iterations > 1.3 * cpu.iterations + 2)
    snprintf(result->complaint, sizeof result->complaint,
             "%s: it takes %d iterations, and the CPU %d.", own->name, card.iterations,
             cpu.iterations);
  else if (!(result->difference <= own->tolerance))
    snprintf(result->complaint, sizeof result->complaint, "%s: it differs from the CPU by %.2g.",
             own->name, result->difference);
  free(cpu.numbers);
  free(card.numbers);
  return !result->complaint[0];
}

/* Large enough for sixteen cores and for a GPU to show their speed. The better of two runs counts,
 * since the first may load code or take memory from the system. */
static void time_samples(const device *found, const scene *own, feature_times *times) {
  static const int sizes[2] = {40, 100};
  comparison result = {0};
  for (int run = 0; run < 4 && compare_scene(found, own, sizes[run / 2], times->threads, &result);
       run++) {
    times->items[run / 2] = result.cpu.items;
    times->on_cpu[run / 2] =
        lesser(result.cpu.seconds, run % 2 ? times->on_cpu[run / 2] : INFINITY);
    times->on_device[run / 2] =
        lesser(result.card.seconds, run % 2 ? times->on_device[run / 2] : INFINITY);
  }
  snprintf(times->complaint, sizeof times->complaint, "%.300s", result.complaint);
}

void try_feature(const device *found, int feature, feature_times *times) {
  const scene *first = NULL;
  comparison result = {0};
  for (const scene *own = self_check_scenes; own->name && !result.complaint[0]; own++)
    if ((int)own->feature == feature) {
      first = first ? first : own;
      compare_scene(found, own, SELF_CHECK_SIZE, times->threads, &result);
    }
  snprintf(times->complaint, sizeof times->complaint, "%.300s", result.complaint);
  if (first && !result.complaint[0])
    time_samples(found, first, times);
}
