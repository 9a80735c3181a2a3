/* With --wrap=tests_want_the_device, Auto means the card. */
#include <stdbool.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's name */
bool __wrap_tests_want_the_device(void);
bool __wrap_tests_want_the_device(void) { return true; }
/* NOLINTEND(bugprone-reserved-identifier) */
