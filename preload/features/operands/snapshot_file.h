/* Writing a snapshot to an operand file beside the trace, within the limits for one process. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_SNAPSHOT_FILE_H
#define DIAGTRACE_FEATURES_OPERANDS_SNAPSHOT_FILE_H

#include "features/operands/snapshot.h"

/* Sets `file_text` and `threads`, or else warns, once for each cause. It computes with doubles and
 * changes errno. */
void snapshot_write(struct snapshot *snapshot);

bool snapshot_files_have_room(double size);

/* Says whether a write has failed for good, so that there is no use in copying more. */
bool snapshot_files_have_failed(void);

void snapshot_files_after_fork(void);

#endif
