#include "Api/Device/self_check.h"

#include <stdio.h>
#include <stdlib.h>

static scene_result run_scene(const scene *own, int size, arete_backend backend, int threads) {
  scene_result result = {.status = {.code = ARETE_TOO_LARGE, .error = "Out of memory."}};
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

bool compare_scene(const scene *own, int size, int threads, comparison *result) {
  const scene_result cpu = run_scene(own, size, ARETE_BACKEND_OPENMP, threads);
  const scene_result card = run_scene(own, size, ARETE_BACKEND_CUDA, threads);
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

bool compare_with_cpu(int feature, int threads, char *complaint, size_t size) {
  comparison result = {0};
  for (const scene *own = self_check_scenes; own->name && !result.complaint[0]; own++)
    if ((int)own->feature == feature)
      compare_scene(own, SELF_CHECK_SIZE, threads, &result);
  snprintf(complaint, size, "%.300s", result.complaint);
  return !result.complaint[0];
}
