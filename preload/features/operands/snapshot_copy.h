/* Copying operands into a snapshot. These functions compute with doubles and change errno. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_SNAPSHOT_COPY_H
#define DIAGTRACE_FEATURES_OPERANDS_SNAPSHOT_COPY_H

#include "features/operands/snapshot.h"

/* Fills in `numbers`. */
void snapshot_start(struct snapshot *snapshot, const struct arg_spec *spec, const uint64_t *inputs);
void snapshot_take(struct snapshot *snapshot, const struct saved_call *saved);

/* Gives back a large copy's memory. */
void snapshot_trim(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

#endif
