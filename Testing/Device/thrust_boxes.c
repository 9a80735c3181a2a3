/* Times the device's pipeline on ten million equal cubes, and compares its pairs with the CPU's. */
#include "Api/Device/self_check.h"

#include <stdio.h>

int main(void) {
  const scene *cubes = self_check_scenes;
  comparison found;
  char reason[256];
  while (cubes->feature != PARTICLES_FEATURE)
    cubes++;
  if (!compare_scene(find_device(reason, sizeof reason), cubes, 216, 0, &found)) {
    fprintf(stderr, "%s\n", found.complaint);
    return 1;
  }
  printf("seconds %g\ncpu_seconds %g\n", found.card.seconds, found.cpu.seconds);
  return 0;
}
