/* Sharing the inputs of `reduce --shard` among ranks, which never talk to each other. */
#ifndef DIAGTRACE_CLI_SHARD_H
#define DIAGTRACE_CLI_SHARD_H

#include "cli/options.h"
#include "common/probe/launcher.h"

/* Replaces the operands with this rank's share of the files, and puts the rank into the output's
 * name. Gives false, after saying why, if there are no files or if the output of any rank would
 * overwrite one of them. */
bool take_share(struct options *options, const struct launched *launched);

#endif
