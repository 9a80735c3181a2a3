/* For programs that are linked with --wrap=posix_memalign,--wrap=mmap. Include it once. */
#ifndef ARETE_FAILING_MEMORY_H
#define ARETE_FAILING_MEMORY_H

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>

static _Thread_local int allocations_until_failure = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
  return allocations_until_failure-- == 0 ? ENOMEM : __real_posix_memalign(memory, alignment, size);
}

void *__real_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset);
void *__wrap_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset);
void *__wrap_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
  if (allocations_until_failure-- == 0)
    return MAP_FAILED; /* NOLINT(performance-no-int-to-ptr) */
  return __real_mmap(at, size, protection, flags, file, offset);
}
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
