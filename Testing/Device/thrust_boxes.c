/* Times ParCube's pipeline on ten million boxes, and compares its pairs with the CPU's. */
#include "Api/Device/self_check.h"

#include <stdio.h>

int main(void) {
  const scene *cubes = self_check_scenes;
  comparison found;
  while (cubes->feature != BOXES_FEATURE)
    cubes++;
  if (!compare_scene(cubes, 216, 0, &found)) {
    fprintf(stderr, "%s\n", found.complaint);
    return 1;
  }
  printf("seconds %g\ncpu_seconds %g\n", found.card.seconds, found.cpu.seconds);
  return 0;
}
