/* What every entry point does around its work: it chooses the backend, and cleans up. */
#ifndef ARETE_CALL_H
#define ARETE_CALL_H

#include "Parallel/Ranks/team.h"

/* Always pair with context_end, also when this returns false. */
bool context_begin(context *ctx, const arete_execution *execution, arete_status *status);
/* True if Auto has met a failure of the device. The context is then as new, but for a warning, and
 * the work must start again. */
bool start_again_on_cpu(context *ctx);
/* Frees every block that was not handed over. */
arete_code context_end(context *ctx);

#endif
