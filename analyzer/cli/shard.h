/* Sharing the inputs of `reduce --shard` among ranks, which never talk to each other. */
#ifndef DIAGTRACE_CLI_SHARD_H
#define DIAGTRACE_CLI_SHARD_H

#include "cli/options.h"
#include "common/probe/launcher.h"

/* Leaves this rank's files as the operands, and puts the rank into the output's name. Gives false,
 * after saying why, if there are no files or any rank's result would replace one. */
bool take_share(struct options *options, const struct launched *launched);

#endif
