/* What an operand file holds of a snapshot; see diagtrace-format(5). */
#ifndef DIAGTRACE_FEATURES_OPERANDS_SNAPSHOT_MEMBERS_H
#define DIAGTRACE_FEATURES_OPERANDS_SNAPSHOT_MEMBERS_H

#include "features/operands/snapshot.h"

/* Needs the critical section, and fails with errno set. */
bool snapshot_write_members(int descriptor, const struct snapshot *snapshot);

#endif
