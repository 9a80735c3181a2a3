/* The tails of smooth data underflow, and each denormal costs a hundred cycles. A task flushes
 * them to zero and puts its thread's mode back when it ends. */
#ifndef ARETE_DENORMALS_H
#define ARETE_DENORMALS_H

#ifdef __x86_64__
#include <xmmintrin.h>

static inline unsigned flush_denormals(void) {
  const unsigned mode = _mm_getcsr(), flush_results = 0x8000, flush_operands = 0x40;
  _mm_setcsr(mode | flush_results | flush_operands);
  return mode;
}
static inline void restore_denormals(unsigned mode) { _mm_setcsr(mode); }
#else
static inline unsigned flush_denormals(void) { return 0; }
static inline void restore_denormals(unsigned mode) { (void)mode; }
#endif

#endif
